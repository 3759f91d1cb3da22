//! `crewlab verify`.

use std::any::Any;
use std::path::{Path, PathBuf};

use crewlab::{Crewlab, Options, Proof, Result, Verified};
use crewlab_colony::family::Save as ColonySave;
use crewlab_habitat::family::platonik;
use crewlab_habitat::family::saves::VerifiedSave;
use serde::Serialize;
use serde_json::Value;

use super::explore;
use crate::Exit;
use crate::inputs::InputArgs;
use crate::page::word;
use crate::saves::{colony, habitat};
use crate::ui::{Format, Ui};

const UNCOMPARED: &str = "To check that a program gives those steps, name it after --against.";

/// Replay a receipt, a save or a proof from anyone, then audit and grade the replay
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  crewlab verify r.bin
  crewlab verify harbour.bundle
  crewlab verify bank.proof --against bank.py
  crewlab verify platonik-receipt.json --contract ports")]
pub(crate) struct Args {
    /// A receipt (ours or Platonik's), a save, a bundle, a proof, or - for standard input
    receipt: PathBuf,

    #[command(flatten)]
    input: InputArgs,
}

#[derive(Serialize)]
struct Json<T> {
    verified: bool,
    /// The program that gave every stored step again.
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<String>,
    #[serde(flatten)]
    found: T,
}

impl Args {
    pub(crate) fn execute(self, lab: &Crewlab, ui: &Ui) -> Result<Exit> {
        if ui.format() == Format::Platonik {
            ui.json(
                &platonik::verify(&self.receipt, &self.input.habitat_options(lab)?)?.verification(),
            )?;
            return Ok(Exit::Worked);
        }
        let next = self.input.words("inspect", &self.receipt, &[]);
        show(lab, ui, &self.receipt, &self.input.options(lab), next)
    }
}

/// Verifies and prints, and suggests the command `next`.
pub(super) fn show(
    lab: &Crewlab,
    ui: &Ui,
    receipt: &Path,
    options: &Options,
    next: Vec<String>,
) -> Result<Exit> {
    let against = options.text("against");
    let case = match lab.verify(receipt, options)? {
        Verified::Receipt(case) => *case,
        Verified::Proof(proof) => return show_proof(ui, receipt, &proof, against),
        Verified::Save(save) => match &*save as &dyn Any {
            any if let Some(saved) = any.downcast_ref::<VerifiedSave>() => {
                return habitat::verified(ui, receipt, &saved.status);
            }
            any if let Some(saved) = any.downcast_ref::<ColonySave>() => {
                return colony::status(ui, receipt, &saved.status(), &[]);
            }
            _ => save.case()?,
        },
    };
    let json = Json { verified: true, against, found: &case.run };
    ui.show("crewlab-verification-v1", &json, |page| {
        page.run(receipt, case.subject.kind(), &case.run);
        page.blank();
        match case.run.facts.get("corrected").and_then(Value::as_array) {
            None => page.line("The receipt is true: a fresh replay gave everything that it claims."),
            Some(corrected) => {
                page.line("The receipt is true by the rules of the release that issued it. Since corrected:");
                page.table(corrected.iter().map(|verdict| {
                    let [id, recorded, today] = ["id", "recorded", "today"].map(|key| verdict[key].as_str().unwrap_or_default());
                    [id.to_owned(), format!("recorded as {recorded}; today it is {today}")]
                }));
            }
        }
        json.against.iter().for_each(|program| page.line(agrees(program)));
        page.next(next);
    })?;
    Ok(case.run.outcome().into())
}

fn agrees(program: &str) -> String {
    format!("It is about {program}, which gives the same steps.")
}

fn show_proof(ui: &Ui, file: &Path, proof: &Proof, against: Option<String>) -> Result<Exit> {
    let Proof { subject, exploration, .. } = proof;
    let found = explore::Json::new(&**subject, exploration, &[]);
    let json = Json { verified: true, against, found };
    ui.show("crewlab-verification-v1", &json, |page| {
        explore::report::tell(page, &word(file), &**subject, exploration, |_| None);
        page.blank();
        page.line("The proof is true: a fresh search of its steps gave everything that it claims.");
        page.line(json.against.as_deref().map_or(UNCOMPARED.to_owned(), agrees));
    })?;
    Ok(exploration.outcome().into())
}
