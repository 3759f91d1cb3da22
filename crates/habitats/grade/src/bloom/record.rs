//! What a bloom crew did, and its verdicts in words.

use crewlab_engine::View;
use crewlab_experiment::{CellId, Names, SparkId, Tick};
use crewlab_model::Moment;
use serde::Serialize;

use super::{Berth, Bloom};
use crate::mission::{Blame, moment};
use crate::words::{Reason, unborn};

/// What became of the two variants.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct BloomRecord {
    /// One for each berth.
    pub candidates: [Candidate; 2],
    /// The selector's choice, if it rested on a true report.
    pub selection: Option<Selection>,
    /// Whether `generated`, `trials`, `selection` and `confirmation` would pass if the run ended here.
    #[serde(skip)]
    pub passed: [bool; 4],
    #[serde(skip)]
    pub(super) blame: Blame,
}

/// The child of one berth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// When its builder brought it to life.
    pub born: Option<Tick>,
    /// Whether it was born with another program than its blueprint's.
    pub changed: bool,
    /// Whether it was born of the seed, with the named rules and no others turned one way.
    pub family_passed: bool,
    /// Where the trial parcel went.
    pub trial: Trip,
    /// When it first left home after picking that up.
    pub departed: Option<Tick>,
    /// When it was next at rest at home.
    pub returned: Option<Tick>,
    /// Whether it made that journey from a rightly stocked source.
    pub trial_passed: bool,
    /// When it first took the selector's command.
    pub requested: Option<Tick>,
    /// Where the confirmation parcel went.
    pub confirmation: Trip,
    /// Whether the command and each step of that trip came in order.
    pub confirmation_passed: bool,
}

/// The steps of one parcel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Trip {
    /// When the child picked it up at home.
    pub picked_up: Option<Tick>,
    /// When the child handed it to its depot.
    pub accepted: Option<Tick>,
    /// When it reached the beacon.
    pub serviced: Option<Tick>,
}

/// The choice of a child.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Selection {
    /// When.
    pub tick: Tick,
    /// The berth.
    pub candidate: usize,
    /// Its child.
    pub child: CellId,
    /// The id of the report that the selector took.
    pub signal: u64,
    /// The trial parcel that this was about.
    pub parcel: SparkId,
}

impl Candidate {
    pub(super) fn trip(&mut self, is_trial: bool) -> &mut Trip {
        if is_trial { &mut self.trial } else { &mut self.confirmation }
    }
}

impl BloomRecord {
    pub(super) fn reasons(&self, bloom: &Bloom, view: View<'_>, names: &Names) -> Vec<Reason> {
        let selector = &bloom.selector;
        let selection = match self.selection {
            Some(Selection { tick, candidate, .. }) => {
                format!(
                    "{selector} chose {} at tick {tick}, on the report of its trial",
                    bloom.berths[candidate].child
                )
            }
            None => format!("{selector} chose no child"),
        };
        let selection =
            Reason::new(selection).at(self.selection.map(|it| it.tick)).by(selector.clone());
        self.blame.or([
            self.generated(bloom, view, names),
            self.trials(bloom),
            selection,
            self.confirmation(bloom),
        ])
    }

    fn generated(&self, bloom: &Bloom, view: View<'_>, names: &Names) -> Reason {
        let roles = &bloom.roles;
        if let Some(at) = self.candidates.iter().position(|candidate| candidate.born.is_none()) {
            let Berth { child, builder, .. } = &bloom.berths[at];
            return Reason::new(unborn(
                view,
                names,
                (child, roles.children[at]),
                builder,
                roles.blueprints[at],
            ))
            .by(builder.clone());
        }
        let [first, second] = [0, 1].map(|at| {
            let last = view.edits(roles.blueprints[at]).last().map_or("", |edit| edit.to.word());
            format!("{} made {} go {last}", bloom.berths[at].builder, bloom.berths[at].child)
        });
        Reason::new(format!("{first}, and {second}")).at(self
            .candidates
            .iter()
            .filter_map(|it| it.born)
            .max())
    }

    fn trials(&self, bloom: &Bloom) -> Reason {
        let mut tried = self.candidates.iter().zip(&bloom.berths);
        for (candidate, Berth { child, .. }) in tried.clone() {
            let lack = match candidate {
                Candidate { born: None, .. } => "was not born to its builder",
                Candidate { trial: Trip { picked_up: None, .. }, .. } => {
                    "did not pick up its trial parcel"
                }
                Candidate { departed: None, .. } => "did not leave home with its trial parcel",
                Candidate { returned: None, .. } => {
                    "did not come to rest at home, facing as it was born"
                }
                _ => continue,
            };
            return Reason::new(format!("{child} {lack}")).by(child.clone());
        }
        match tried.find_map(|(candidate, berth)| Some((candidate.trial.accepted?, &berth.child))) {
            Some((tick, child)) => Reason::new(format!(
                "both went out and came home, and {child} reached its depot at tick {tick}"
            ))
            .at(tick)
            .by(child.clone()),
            None => Reason::new("both went out and came home, but neither reached its depot"),
        }
    }

    fn confirmation(&self, bloom: &Bloom) -> Reason {
        let Some(Selection { candidate: at, .. }) = self.selection else {
            return Reason::new("no child was selected");
        };
        let (winner, loser) = (&bloom.berths[at].child, &bloom.berths[1 - at].child);
        let Candidate { trial, requested, confirmation, confirmation_passed, .. } =
            self.candidates[at];
        let text = match confirmation {
            _ if requested.is_none() => format!(
                "{winner} took no command from {} at or after the gate at tick {}",
                bloom.selector, bloom.roles.gate
            ),
            Trip { picked_up: None, .. } => {
                format!("{winner} did not pick up its confirmation parcel")
            }
            Trip { accepted: None, .. } => {
                format!("{winner} did not bring its confirmation parcel to its depot")
            }
            Trip { serviced: None, .. } => {
                format!("the confirmation parcel of {winner} did not reach the beacon")
            }
            _ if !confirmation_passed => format!(
                "the command to {winner}, its pickup, its handoff and the delivery did not each come at a later tick"
            ),
            _ if trial.serviced.is_none() => {
                format!("the trial parcel of {winner} did not reach the beacon")
            }
            _ if !self.passed[super::CONFIRMATION] => {
                format!("{loser} was not chosen, and does not carry its trial parcel")
            }
            Trip { serviced: Some(tick), .. } => format!(
                "{winner} did it again on command, with a delivery at tick {tick}, and {loser} did not"
            ),
        };
        Reason::new(text).at(confirmation.serviced).by(winner.clone())
    }

    pub(super) fn highlights(&self, bloom: &Bloom, view: View<'_>) -> Vec<Moment> {
        let mut moments = Vec::new();
        for (at, (candidate, Berth { child, builder, .. })) in
            self.candidates.iter().zip(&bloom.berths).enumerate()
        {
            moments.extend(view.edits(bloom.roles.blueprints[at]).map(|edit| {
                moment(
                    Some(edit.tick),
                    builder,
                    "edit",
                    format!(
                        "edits rule {} of {child} from {} to {}",
                        edit.rule + 1,
                        edit.from,
                        edit.to
                    ),
                )
            }));
            moments.extend([
                moment(candidate.born, child, "birth", "is born"),
                moment(
                    candidate.trial.accepted,
                    child,
                    "trial",
                    "brings its trial parcel to the depot",
                ),
                moment(candidate.returned, child, "return", "is home again"),
                moment(
                    candidate.confirmation.accepted,
                    child,
                    "confirmation",
                    "brings its confirmation parcel",
                ),
            ]);
        }
        moments.extend(self.selection.map(|Selection { tick, candidate, .. }| {
            moment(
                Some(tick),
                &bloom.selector,
                "selection",
                format!("chooses {}", bloom.berths[candidate].child),
            )
        }));
        moments.into_iter().flatten().collect()
    }
}
