//! Small colonies, and all that their runs show.

use crewlab_colony::{Colony, Decider, Fault, Scene, Simulation, Summary, Trip};
use crewlab_model::{Moment, Outcome};
use crewlab_source::Source;

pub(crate) fn colony(text: &str) -> Colony {
    Colony::parse(&Source::new("colony.toml", text)).unwrap_or_else(|problem| panic!("{problem}"))
}

pub(crate) fn fixture(name: &str) -> Colony {
    let path = format!("{}/../../../fixtures/colonies/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    colony(&std::fs::read_to_string(path).unwrap())
}

/// Ada, with `traits`, is offered two trips of ten. If she accepts, she picks up at ticks 6 and 17,
/// and delivers at ticks 11 and 22.
pub(crate) fn yard(traits: &str, more: &str) -> Colony {
    colony(&format!(
        r#"
        size = [8, 1]
        pawns = [{{ name = "Ada", at = [0, 0], {traits} }}]
        stacks = [{{ name = "steel", at = [2, 0], quantity = 75 }}]
        stockpiles = [{{ name = "shelf", item = "steel", at = [6, 0], capacity = 50 }}]
        offers = [{{ pawn = "Ada", stack = "steel", quantity = 10, trips = 2, time_limit = 60 }}]
        {more}"#
    ))
}

pub(crate) fn faults(json: &str) -> Vec<Fault> {
    serde_json::from_str(json).unwrap()
}

pub(crate) struct Played {
    pub(crate) moments: Vec<Moment>,
    pub(crate) trips: Vec<Trip>,
    pub(crate) scenes: Vec<Scene>,
    pub(crate) summary: Summary,
    pub(crate) colony: Colony,
}

pub(crate) fn play(colony: &Colony) -> Played {
    play_with(colony, &[], None)
}

/// Runs to the end, where every verdict must pass.
#[track_caller]
pub(crate) fn play_with(
    colony: &Colony,
    schedule: &[Fault],
    mut decider: Option<&mut dyn Decider>,
) -> Played {
    let mut simulation = Simulation::new(colony, schedule).unwrap();
    let (mut moments, mut trips, mut scenes) = (Vec::new(), Vec::new(), Vec::new());
    loop {
        moments.extend(simulation.moments());
        trips.extend(simulation.trips_ended());
        scenes.push(simulation.scene());
        if simulation.is_over() {
            break;
        }
        simulation.step(decider.as_deref_mut().map(|decider| decider as _));
    }
    let report = simulation.report();
    assert_eq!(report.outcome(), Outcome::Pass, "{report:#?}");
    let (summary, colony) = (simulation.summary().clone(), simulation.colony().clone());
    Played { moments, trips, scenes, summary, colony }
}

impl Played {
    pub(crate) fn log(&self) -> String {
        let line = |it: &Moment| format!("{:3} {} {}\n", it.at, it.who, it.detail);
        self.moments.iter().map(line).collect()
    }

    /// The tick and words of each moment of this kind.
    pub(crate) fn all(&self, event: &str) -> Vec<String> {
        let moments = self.moments.iter().filter(|moment| moment.event == event);
        moments.map(|moment| format!("{} {}", moment.at, moment.detail)).collect()
    }

    pub(crate) fn states(&self) -> Vec<&str> {
        self.trips.iter().map(|trip| trip.state).collect()
    }

    /// What lies where at the end, empty places left out.
    pub(crate) fn piles(&self) -> Vec<(&str, u32)> {
        let piles = self.scenes.last().unwrap().piles.iter().filter(|pile| pile.quantity > 0);
        piles.map(|pile| (pile.name.as_str(), pile.quantity)).collect()
    }
}
