//! Why a search has to be given up.

use crate::Error;

pub(super) enum Halt {
    Error(Error),
    /// The nodes that were declared interchangeable are not, for this reason, so the search must start
    /// again without that.
    Asymmetry(String),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}
