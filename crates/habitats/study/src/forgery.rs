//! The edits that integrity probes make to a Platonik trace. The caller recomputes the hashes.

use crewlab_experiment::{
    BeaconId, CellId, Endpoint, Experiment, Kind, LinkId, Program, Spark, SparkId, Tick,
    canonical_bytes,
};
use crewlab_habitat::Habitat;
use crewlab_rules::Action;
use crewlab_trace::{
    Assembly, CellState, ConstructionState, Frame, Signal, SignalOutcome, Snapshot,
};
use serde::Deserialize;

use crate::edit::takes;
use crate::roles::Roles;

/// One edit. Roles mean the first lane unless they name another.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Forgery {
    /// Changes the first signal on `link` that has `outcome`.
    Signal {
        link: String,
        outcome: SignalOutcome,
        /// Passes over signals that have none.
        #[serde(default)]
        with_provenance: bool,
        #[serde(default)]
        flip: bool,
        sender: Option<String>,
        provenance: Option<String>,
        sent_tick: Option<Tick>,
    },
    /// Marks the cell's first successful `action` as failed.
    FailAction {
        cell: String,
        action: String,
    },

    // These edit the last frame.
    RepeatDelivery {},
    RemoveSpark {
        spark: String,
    },
    Misdeliver {
        spark: String,
        beacon: String,
    },

    // These edit the first frame that has a partly copied assembly.
    RepeatMaterial {},
    ChangeCopiedByte {},
    CopyUnpaidByte {},
    StealAssembly {
        cell: String,
    },
    WireEarly {},
    RefundCopying {},

    // These edit the first frame that has a birth.
    AdvanceBirth {},
    IdleChild {},
    ActAtBirth {},

    // These edit the newest checkpoint of an export.
    AddFuel {},
    FlipMemory {
        cell: String,
        slot: usize,
    },
    GiveCargo {
        cell: String,
    },
    GiveMaterial {
        cell: String,
    },
}

const NOTHING_TO_EDIT: &str = "the trace has nothing for this forgery to edit";

impl Forgery {
    pub(crate) fn is_of_export(&self) -> bool {
        matches!(
            self,
            Self::AddFuel {}
                | Self::FlipMemory { .. }
                | Self::GiveCargo { .. }
                | Self::GiveMaterial { .. }
        )
    }

    /// Whether its roles mean something in a case. With no frames, that is all that can go wrong.
    pub(crate) fn check_roles(&self, case: &Habitat) -> Result<(), String> {
        let mut experiment = Experiment::clone(case.experiment());
        self.apply(&Roles::of(case), &mut experiment, &mut [])
            .or_else(|why| if why == NOTHING_TO_EDIT { Ok(()) } else { Err(why) })
    }

    pub(crate) fn apply(
        &self,
        roles: &Roles<'_>,
        experiment: &mut Experiment,
        frames: &mut [Frame],
    ) -> Result<(), String> {
        let cell = |role| roles.first(Kind::Cell, role).map(CellId);
        let spark = |role| roles.sparks(role).map(|sparks| sparks[0]);
        let edited = match self {
            Self::Signal {
                link,
                outcome,
                with_provenance,
                flip,
                sender,
                provenance,
                sent_tick,
            } => {
                let link = LinkId(roles.first(Kind::Link, link)?);
                let sender = sender.as_deref().map(cell).transpose()?;
                let provenance = provenance.as_deref().map(spark).transpose()?;
                let entries = frames.iter_mut().flat_map(|frame| &mut frame.signals);
                let mut signals =
                    entries.filter(|it| it.outcome == *outcome).map(|it| &mut it.signal);
                let fits = |it: &Signal| {
                    it.link == link && (!with_provenance || it.receipt_spark.is_some())
                };
                signals.find(|signal| fits(signal)).map(|signal| {
                    signal.bit ^= flip;
                    signal.receipt_spark = provenance.or(signal.receipt_spark);
                    signal.sent_tick = sent_tick.unwrap_or(signal.sent_tick);
                    if let Endpoint::Cell { id, .. } = &mut signal.from {
                        *id = sender.unwrap_or(*id);
                    }
                })
            }
            Self::FailAction { cell: role, action } => {
                let (cell, mut turns) =
                    (cell(role)?, frames.iter_mut().flat_map(|frame| &mut frame.activations));
                turns
                    .find(|turn| turn.cell == cell && turn.success && takes(turn.action, action))
                    .map(|turn| turn.success = false)
            }
            Self::RepeatDelivery {} => last(frames).and_then(|state| {
                state.delivered.first().copied().map(|first| state.delivered.push(first))
            }),
            Self::RemoveSpark { spark: role } => {
                let id = spark(role)?;
                let sources = last(frames).map(|state| state.sources.iter_mut());
                sources.map(|all| all.for_each(|source| source.sparks.retain(|it| it.id != id)))
            }
            Self::Misdeliver { spark: role, beacon } => {
                let (id, beacon) = (spark(role)?, BeaconId(roles.first(Kind::Beacon, beacon)?));
                let mut delivered = last(frames).into_iter().flat_map(|state| &mut state.delivered);
                delivered.find(|it| it.spark.id == id).map(|it| it.beacon = beacon)
            }
            Self::StealAssembly { cell: role } => {
                let thief = cell(role)?;
                copying(frames).and_then(assembly).map(|assembly| assembly.parent = thief)
            }
            Self::RepeatMaterial {}
            | Self::ChangeCopiedByte {}
            | Self::CopyUnpaidByte {}
            | Self::WireEarly {}
            | Self::RefundCopying {} => {
                copying(frames).and_then(|frame| self.edit_assembly(experiment, frame))
            }
            Self::AdvanceBirth {} | Self::IdleChild {} | Self::ActAtBirth {} => {
                self.edit_birth(frames)
            }
            Self::AddFuel {} => experiment.fuel.checked_add(1).map(|fuel| experiment.fuel = fuel),
            Self::FlipMemory { cell: role, slot } => {
                let id = cell(role)?;
                let cell = experiment.all_cells_mut().find(|cell| cell.id == id);
                cell.and_then(|cell| cell.memory.get_mut(*slot)).map(|byte| *byte ^= 1)
            }
            Self::GiveCargo { cell: role } => {
                let cargo = Spark { id: SparkId(999), bit: false };
                last_of(frames, cell(role)?).map(|cell| cell.cargo = Some(cargo))
            }
            Self::GiveMaterial { cell: role } => {
                let token = experiment.stocks().iter().flat_map(|stock| &stock.units).next();
                last_of(frames, cell(role)?).map(|cell| cell.material = token.copied())
            }
        };
        edited.ok_or_else(|| NOTHING_TO_EDIT.to_owned())
    }

    fn edit_assembly(&self, experiment: &Experiment, frame: &mut Frame) -> Option<()> {
        let ConstructionState { stocks, assemblies, .. } = frame.state.construction.as_mut()?;
        let assembly = assemblies.first_mut()?;
        let body = &experiment.blueprints().iter().find(|it| it.id == assembly.blueprint)?.body;
        match self {
            Self::RepeatMaterial {} => stocks.first_mut()?.units.push(assembly.material),
            Self::ChangeCopiedByte {} => *assembly.copied.first_mut()? ^= 1,
            Self::CopyUnpaidByte {} => {
                assembly.copied.push(*canonical_bytes(body).get(assembly.copied.len())?)
            }
            Self::WireEarly {} => assembly.wired.push(*body.links.first()?),
            _ => {
                frame.costs.copying = frame.costs.copying.checked_sub(1)?;
                let builds = |action| matches!(action, Action::Build { .. });
                let mut turns = frame.activations.iter_mut();
                turns.find(|it| it.cell == assembly.parent && builds(it.action))?.work_after -= 1;
            }
        }
        Some(())
    }

    fn edit_birth(&self, frames: &mut [Frame]) -> Option<()> {
        let born = frames.iter().position(|frame| {
            frame.state.construction.as_ref().is_some_and(|built| !built.births.is_empty())
        })?;
        let (frame, later) = frames[born..].split_first_mut()?;
        let birth = frame.state.construction.as_mut()?.births.first_mut()?;
        match self {
            Self::AdvanceBirth {} => birth.tick -= 1,
            Self::IdleChild {} => birth.body.cell.program = Program::idle(),
            _ => {
                let mut turns = later.iter().flat_map(|frame| &frame.activations);
                frame.activations.push(*turns.find(|turn| turn.cell == birth.body.cell.id)?);
            }
        }
        Some(())
    }
}

fn last(frames: &mut [Frame]) -> Option<&mut Snapshot> {
    Some(&mut frames.last_mut()?.state)
}

fn last_of(frames: &mut [Frame], cell: CellId) -> Option<&mut CellState> {
    last(frames)?.cells.iter_mut().find(|it| it.id == cell)
}

/// The first frame with an assembly. A body is longer than one step copies, so it is partly copied.
fn copying(frames: &mut [Frame]) -> Option<&mut Frame> {
    frames.iter_mut().find(|frame| {
        frame.state.construction.as_ref().is_some_and(|built| !built.assemblies.is_empty())
    })
}

fn assembly(frame: &mut Frame) -> Option<&mut Assembly> {
    frame.state.construction.as_mut()?.assemblies.first_mut()
}
