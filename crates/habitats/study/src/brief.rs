//! What an author of one arm may look at.

use std::path::Path;

use crewlab_habitat::Habitat;

use crate::directory::{Directory, OpenCase};
use crate::{Error, check};

/// One arm's task, for a program that writes submissions. Making it reads no transfer case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Brief {
    /// The arm.
    pub arm: String,
    /// The roles that make up a submission, in order.
    pub roles: Vec<String>,
    /// Those of them that this arm may change.
    pub editable: Vec<String>,
    /// The training cases by name, holding the reference programs.
    pub training: Vec<(String, Habitat)>,
}

impl Brief {
    /// Reads the protocol and the training cases. `arm` may be left out if there is only one.
    ///
    /// # Errors
    /// When either is invalid, or there is no such arm.
    pub fn open(
        directory: impl AsRef<Path>,
        arm: Option<&str>,
        open: OpenCase<'_>,
    ) -> Result<Self, Error> {
        let directory = Directory(directory.as_ref().to_owned());
        let protocol = check::protocol(&directory.protocol()?)?;
        let arm = protocol.arm(arm)?;
        let case = |name: &String| Ok((name.clone(), directory.case(&protocol, name, open)?));
        let training = protocol.training.iter().map(case).collect::<Result<_, Error>>()?;
        Ok(Self {
            arm: arm.name.clone(),
            roles: protocol.roles.clone(),
            editable: arm.editable.clone(),
            training,
        })
    }
}
