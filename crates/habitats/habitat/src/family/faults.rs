//! A habitat's schedule as people write it, with links and cells by id or by name.

use crewlab_experiment::{Edge, Fault, FaultKind, Named, Names, Tick};
use crewlab_family::{Error, Result, Schedule};
use crewlab_source::Diagnostic;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Habitat;

/// The faults of `schedule`, checked against the world of `habitat`.
///
/// # Errors
/// When they do not fit it.
pub fn faults_of(schedule: &Schedule, habitat: &Habitat) -> Result<Vec<Fault>> {
    match read(schedule)? {
        (written, None) => checked(written, schedule, habitat),
        (_, Some(_)) => Err(Diagnostic::error("invalid_fault", "only a run can be extended")
            .with_hint("remove the `extend`, and raise the world's `ticks`")
            .in_file(schedule.source.name())
            .into()),
    }
}

/// The habitat that `schedule` runs, which is a longer one if it ends with an `extend`; and its faults.
pub(super) fn under(schedule: &Schedule, habitat: &Habitat) -> Result<(Habitat, Vec<Fault>)> {
    let (written, last) = read(schedule)?;
    let habitat = match last.map(|last| habitat.extended(last)) {
        Some(longer) => {
            longer.map_err(|error| Error::from(error).in_file(schedule.source.name()))?
        }
        None => habitat.clone(),
    };
    checked(written, schedule, &habitat).map(|faults| (habitat, faults))
}

/// The entry that has a run go on to tick `last`.
pub(super) fn extension(last: impl Into<Value>) -> Value {
    json!({"kind": EXTEND, "tick": last.into()})
}

const EXTEND: &str = "extend";

/// The faults as written, and the tick of an `extend` after them.
fn read(schedule: &Schedule) -> Result<(Vec<Written>, Option<Tick>)> {
    let entries = schedule.parse::<Value>()?;
    let tick = entries.last().and_then(|last| Tick::deserialize(last.get("tick")?).ok());
    match (entries.split_last(), tick) {
        (Some((last, faults)), Some(tick)) if *last == extension(tick) => {
            Ok((schedule.replaced_by(faults)?.parse()?, Some(tick)))
        }
        _ => Ok((schedule.parse()?, None)),
    }
}

fn checked(written: Vec<Written>, schedule: &Schedule, habitat: &Habitat) -> Result<Vec<Fault>> {
    let locate = |problem| schedule.source.locate_json(problem);
    let mut faults = Vec::with_capacity(written.len());
    for (index, written) in written.into_iter().enumerate() {
        faults.push(written.fault(index, habitat.names()).map_err(locate)?);
    }
    let checked = habitat.experiment().check_schedule(&faults);
    checked.map_err(|problems| schedule.source.locate_each_json(problems))?;
    Ok(faults)
}

/// The keys of every kind of fault.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a fault, as an object with a `kind`")]
struct Written {
    kind: FaultKind,
    tick: Tick,
    link: Option<Value>,
    cell: Option<Value>,
    edge: Option<Edge>,
    by: Option<u32>,
    after: Option<u32>,
    ticks: Option<u32>,
}

impl Written {
    /// Each kind takes the keys that it needs, and none may be left over.
    fn fault(mut self, index: usize, names: &Names) -> Result<Fault, Diagnostic> {
        let (kind, tick) = (self.kind, self.tick);
        let keys = Keys { index, kind, names };
        let mut link = || keys.id(&mut self.link);
        #[deny(clippy::wildcard_enum_match_arm)]
        let fault = match kind {
            FaultKind::Drop => Fault::Drop { link: link()?, tick },
            FaultKind::Flip => Fault::Flip { link: link()?, tick },
            FaultKind::Delay => {
                Fault::Delay { link: link()?, tick, by: keys.take("by", &mut self.by)? }
            }
            FaultKind::Duplicate => Fault::Duplicate {
                link: link()?,
                tick,
                after: keys.take("after", &mut self.after)?,
            },
            FaultKind::Outage => {
                Fault::Outage { link: link()?, tick, ticks: keys.take("ticks", &mut self.ticks)? }
            }
            FaultKind::Crash => Fault::Crash { cell: keys.id(&mut self.cell)?, tick },
            FaultKind::Pause => Fault::Pause {
                cell: keys.id(&mut self.cell)?,
                tick,
                ticks: keys.take("ticks", &mut self.ticks)?,
            },
            FaultKind::Stop => Fault::Stop { cell: keys.id(&mut self.cell)?, tick },
            FaultKind::Yield => Fault::Yield { cell: keys.id(&mut self.cell)?, tick },
            FaultKind::Block => Fault::Block {
                edge: keys.take("edge", &mut self.edge)?,
                tick,
                ticks: keys.take("ticks", &mut self.ticks)?,
            },
        };
        self.left_over().map_or(Ok(fault), |key| {
            let message = format!("`{kind}` has no key `{key}`");
            Err(keys.refuse("invalid_json", key, message).with_hint("remove it"))
        })
    }

    fn left_over(&self) -> Option<&'static str> {
        let keys = [
            ("link", self.link.is_some()),
            ("cell", self.cell.is_some()),
            ("edge", self.edge.is_some()),
            ("by", self.by.is_some()),
            ("after", self.after.is_some()),
            ("ticks", self.ticks.is_some()),
        ];
        keys.into_iter().find_map(|(key, is_left)| is_left.then_some(key))
    }
}

/// Reads the keys of the fault at `index`.
struct Keys<'a> {
    index: usize,
    kind: FaultKind,
    names: &'a Names,
}

impl Keys<'_> {
    fn take<T>(&self, key: &str, value: &mut Option<T>) -> Result<T, Diagnostic> {
        value.take().ok_or_else(|| {
            let message = format!("`{}` needs the key `{key}`", self.kind);
            self.refuse("invalid_json", key, message).with_hint("add it")
        })
    }

    fn id<I: Named>(&self, value: &mut Option<Value>) -> Result<I, Diagnostic> {
        let noun = I::KIND.noun();
        match self.take(noun, value)? {
            Value::String(name) => self.names.resolve(&name).map_err(|hint| {
                self.refuse("unknown_name", noun, format!("there is no {noun} `{name}`"))
                    .with_hint(hint)
            }),
            other => serde_json::from_value(other).map(I::from_number).map_err(|_| {
                self.refuse("invalid_json", noun, format!("this is not a {noun}"))
                    .with_hint("give its name, or its id from 0 to 65535")
            }),
        }
    }

    fn refuse(&self, code: &'static str, key: &str, message: String) -> Diagnostic {
        Diagnostic::error(code, message).at_path(format!("[{}].{key}", self.index))
    }
}
