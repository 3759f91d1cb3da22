//! Habitats behind the commands that serve every model, and the commands that only they have.

pub mod cases;
mod convert;
mod driving;
mod experiments;
mod faults;
mod gate;
mod picture;
pub mod platonik;
mod receipts;
mod replay;
mod report;
pub mod saves;
mod search;
mod subject;
mod worlds;

use std::sync::Arc;

use crewlab_experiment::Limits;
use crewlab_family::{
    Case, Error, Exploration, Family, FileKind, Flag, Input, Kind, Options, Receipt, Result, Save,
    Subject, Takes,
};

pub use self::convert::{Converted, convert};
pub use self::driving::finish;
pub use self::faults::faults_of;
pub use self::picture::picture;
pub use self::search::bounds;
pub use self::subject::HabitatSubject;
use crate::Habitat;
use crate::save::Saves;

/// The kind of a habitat.
pub const KIND: Kind = Kind {
    flags: &[
        Flag::input("contract", Takes::Path("C")).help(
            "Habitats: a contract file, or ports, strict-ports, first-answer, construction, ark or bloom",
        ),
        Flag::input("programs", Takes::Path("FILE"))
            .help("Habitats: a submission whose programs replace the world's"),
        Flag::search("links", Takes::List("L,…"))
            .help("Habitats: only these links fail, by id or name"),
        Flag::search("cells", Takes::List("C,…"))
            .help("Habitats: only these cells crash, pause, stop or are blocked, by id or name"),
        Flag::search("per-message", Takes::Number("N", 1)).help(
            "Habitats: the most times that one message is delayed, or duplicated \
             [default: --max-faults, or 1 if that is any]",
        ),
        Flag::search("any-order", Takes::Nothing)
            .help("Habitats: cover every order of turns, even if the world states a seed"),
        Flag::search("forever", Takes::Nothing)
            .help("Habitats: go on past the last tick until states repeat, in every order of turns"),
    ],
    bounds: &["kinds", "max-delay", "reliable-after", "tolerance"],
    save: Some(crate::save::KIND),
    telling_key: Some("activation_fuel"),
    ..Kind::new(Habitat::MODEL)
};

/// The family of habitats: world files and Platonik's experiments. It claims every TOML and JSON
/// file, so register it first.
#[derive(Clone, Copy, Debug)]
pub struct Habitats;

impl Family for Habitats {
    fn kind(&self) -> Kind {
        KIND
    }

    fn claims(&self, input: &Input) -> bool {
        matches!(input.extension().as_str(), "toml" | "json" | "rules")
    }

    fn open(&self, input: &Input, options: &Options) -> Result<Arc<dyn Subject>> {
        if receipts::is_platonik_receipt(&input.source) {
            return Err(FileKind::Receipt.in_place_of("a file to run", "invalid_input").into());
        }
        Ok(Arc::new(HabitatSubject::new(worlds::open(input, options, Limits::CREWLAB)?)?))
    }

    fn replay(&self, receipt: &Receipt, options: &Options) -> Result<Case> {
        if options.has("programs") {
            return Err(Error::fixed_by_record("--programs"));
        }
        let mut case =
            receipts::case(&receipts::ours(receipt, options, &mut ())?, receipt.clone())?;
        if !options.has("contract") {
            receipts::note_corrections(&mut case.run);
        }
        Ok(case)
    }

    fn replay_foreign(&self, input: &Input, options: &Options) -> Option<Result<Case>> {
        receipts::is_platonik_receipt(&input.source).then(|| {
            let receipt = crewlab_platonik::Receipt::from_json(&input.source)?;
            let run = receipts::theirs(&receipt, options, Limits::CREWLAB)?;
            receipts::case(&run, report::receipt_of(&run))
        })
    }

    fn replay_save(&self, bundle: &[u8], options: &Options) -> Result<Box<dyn Save>> {
        let saves = Saves { allow_long_run: options.allow_long_run, ..Saves::default() };
        let (status, run) = saves.verify_bundle(bundle)?;
        Ok(Box::new(saves::VerifiedSave { status, run }))
    }

    fn reconsider(&self, receipt: &Receipt, stored: Exploration) -> Exploration {
        match Habitat::of_receipt(receipt) {
            // One that is too long to run is refused when it is opened.
            Ok(habitat) if habitat.check_length().is_ok() => habitat.reconsider(stored),
            _ => stored.reconsider(),
        }
    }

    fn standalone(&self, input: &Input, options: &Options) -> Result<String> {
        worlds::standalone(input, options)
    }
}
