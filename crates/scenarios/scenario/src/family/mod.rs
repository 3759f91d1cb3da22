//! Scenarios behind the commands that serve every model.

mod replay;

pub use self::replay::replay;
