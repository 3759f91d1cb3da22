//! Colonies behind the commands that serve every model, with deciders outside the process, and live
//! colonies kept in a save.

mod account;
mod outside;
mod replay;
mod save;
mod subject;

use std::sync::Arc;

use crewlab_family::{Case, Family, Input, Kind, Options, Receipt, Result, Schedule, Subject};

pub use self::outside::Outside;
pub use self::save::{Answering, Save, Status, Until};
pub use self::subject::ColonySubject;
use crate::Colony;

/// The kind of a colony.
pub const KIND: Kind = Kind {
    flags: outside::FLAGS,
    bounds: &["kinds", "max-delay", "reliable-after"],
    save: Some(save::JOURNAL_KIND),
    ..Kind::new("colony")
};

/// The family of colonies.
#[derive(Clone, Copy, Debug)]
pub struct Colonies;

impl Family for Colonies {
    fn kind(&self) -> Kind {
        KIND
    }

    /// By lines, so that a colony with a slip in its TOML is still refused as a colony.
    fn claims(&self, input: &Input) -> bool {
        let is_telling = |line: &str| {
            let bare = line.chars().filter(|c| !c.is_whitespace() && !matches!(c, '"' | '\''));
            let start = bare.take(16).collect::<String>().to_lowercase();
            ["kind=colony", "[[pawns]]", "pawns=["].iter().any(|mark| start.starts_with(mark))
        };
        input.extension() == "toml" && input.source.text().split(['\n', '\r']).any(is_telling)
    }

    fn open(&self, input: &Input, options: &Options) -> Result<Arc<dyn Subject>> {
        Ok(Arc::new(ColonySubject::new(Colony::parse(&input.source)?, Outside::of(options)?)))
    }

    fn replay(&self, receipt: &Receipt, options: &Options) -> Result<Case> {
        if !options.flags.is_empty() {
            return Err(subject::without_decider(
                "a receipt holds every reply, so its replay asks nobody",
            ));
        }
        let colony = Colony::from_bytes(receipt.input())?;
        if !options.allow_long_run {
            colony.check_length()?;
        }
        let mut case = subject::case(colony, Schedule::of_receipt(receipt)?)?;
        receipt.confirm(&case.run.report, case.run.receipt.points())?;
        case.run.receipt = receipt.clone();
        Ok(case)
    }

    fn replay_save(
        &self,
        bundle: &[u8],
        options: &Options,
    ) -> Result<Box<dyn crewlab_family::Save>> {
        Ok(Box::new(Save::verify(bundle, options.allow_long_run)?))
    }
}
