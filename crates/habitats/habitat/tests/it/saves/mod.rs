//! Habitat saves, through their public interface.

mod advancing;
mod forgery;
mod past;
mod platonik;
mod stored;

use std::path::{Path, PathBuf};

use crewlab_experiment::{Experiment, Limits, Names, Tick};
use crewlab_grade::Contract;
use crewlab_habitat::Habitat;
use crewlab_habitat::save::{Error, Guard, KIND, SaveStatus, Saves};
use crewlab_save::{History, Journal};
use crewlab_testkit::crews;
use serde_json::{Value, json};
use tempfile::TempDir;

/// A directory to make saves in.
struct Shelf(TempDir);

impl Shelf {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A save of `habitat`, advanced to each cut by a request called `leg-CUT`.
    fn played(&self, name: &str, habitat: &Habitat, cuts: &[Tick]) -> PathBuf {
        let directory = self.at(name);
        ours().init(&directory, habitat, &[]).unwrap();
        for (&cut, revision) in cuts.iter().zip((0..).step_by(2)) {
            ours().advance(&directory, cut, &guard(&format!("leg-{cut}"), revision)).unwrap();
        }
        directory
    }
}

fn ours() -> Saves {
    Saves::default()
}

fn theirs() -> Saves {
    let mut saves = Saves::default();
    saves.platonik = true;
    saves
}

fn habitat_of(experiment: Experiment) -> Habitat {
    let experiment = experiment.validate(Limits::CREWLAB).unwrap();
    Habitat::new(experiment, Contract::default(), Names::default()).unwrap()
}

/// Forty ticks of carrying, signalling and building.
fn workshop() -> Habitat {
    habitat_of(Experiment { ticks: 40, ..crews::workshop() })
}

fn own_contract(habitat: &Habitat) -> Result<Contract, Error> {
    Ok(habitat.contract().clone())
}

fn guard(id: &str, revision: u64) -> Guard {
    Guard::new(Some(id.parse().unwrap()), Some(revision))
}

fn history(directory: &Path) -> History {
    Journal::open(directory, KIND).unwrap().history().clone()
}

/// Leaves the save as a process does that is killed after its intent. `until` is below 128.
fn interrupt(directory: &Path, id: &str, until: u8) {
    Journal::open(directory, KIND).unwrap().begin(id.parse().unwrap(), vec![until]).unwrap();
}

fn code<T>(result: Result<T, Error>) -> &'static str {
    result.map_or_else(|error| error.code(), |_| "accepted")
}

/// A standing, apart from which request it answers.
fn facts(saved: &SaveStatus) -> Value {
    let mut facts = json!(saved);
    facts["request_id"].take();
    facts
}
