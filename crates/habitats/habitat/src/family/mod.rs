//! Habitats behind the commands that serve every model.

mod replay;
mod still;

pub use self::replay::{check_size, replay};
pub use self::still::still;
