//! What exploring finds in Platonik's ports worlds, against the published findings and plain runs.

use std::path::{Path, PathBuf};

use crewlab_experiment::{Fault, FaultKind, LinkId, Names, ValidExperiment};
use crewlab_explore::{Conclusion, Exploration, Limits};
use crewlab_grade::{Contract, Lane, Mission};
use crewlab_habitat::{Bounds, Habitat, Submission};
use crewlab_model::{Model, Outcome};
use crewlab_source::Source;

use super::Tally;
use crate::Result;

pub(crate) const CLEAR: &str = "ports-clear-zero-one";
pub(crate) const REFERENCE: &str = "reference";
pub(crate) const REQUEST_ONCE: &str = "request-once";
pub(crate) const SUBMISSIONS: [&str; 6] =
    ["keep-1", "keep-2", "keep-3", "frugal-1", "frugal-2", "frugal-3"];

/// Each link and tick at which one lost depot report breaks the reference crew.
const REPORTS: [(u16, u32); 5] = [(44, 11), (46, 12), (54, 11), (55, 12), (56, 12)];

pub(super) fn check(shared: &Path, tally: &mut Tally) -> Result<()> {
    let ports = Ports::new(shared);
    check_single_drops(&ports, tally)?;
    let reference = ports.habitat(REFERENCE, CLEAR)?;
    let triples = all(&reference, &Bounds::new([FaultKind::Drop], 3))?;
    tally.field("three drops", "schedules", &"22111238", &triples.schedules);

    for crew in [REFERENCE].into_iter().chain(SUBMISSIONS) {
        for world in ports.worlds()? {
            let (habitat, row) = (ports.habitat(crew, &world)?, format!("{crew} in {world}"));
            let bounds = three_drops();
            let found = habitat.prove(&bounds, &Limits::default())?;
            tally.field(&row, "settled", &true, &(found.result != Conclusion::Undecided));
            let least = found.counterexamples.first().map(|found| found.schedule.len());
            let by_running = match fails(&habitat, &[])? {
                true => Some(0),
                false => (!failing_singles(&habitat, &bounds)?.is_empty()).then_some(1),
            };
            tally.field(&row, "least, up to 1", &by_running, &least.filter(|&least| least <= 1));
        }
    }
    Ok(())
}

fn check_single_drops(ports: &Ports, tally: &mut Tally) -> Result<()> {
    let bounds = Bounds::new([FaultKind::Drop], 1);
    let reports = REPORTS.map(|(link, tick)| Fault::Drop { link: LinkId(link), tick });
    for (crew, breaking) in [(REFERENCE, 5), (REQUEST_ONCE, 9)] {
        let (habitat, row) = (ports.habitat(crew, CLEAR)?, format!("{crew}, one drop"));
        let found = all(&habitat, &bounds)?;
        let mut ours: Vec<Fault> =
            found.counterexamples.iter().flat_map(|found| found.schedule.clone()).collect();
        ours.sort();
        tally.field(&row, "breaking", &breaking, &ours.len());
        tally.field(&row, "by running each", &failing_singles(&habitat, &bounds)?, &ours);
        tally.field(&row, "reports", &true, &reports.iter().all(|report| ours.contains(report)));
        if crew == REFERENCE {
            tally.field(&row, "511 signals, or none", &"512", &found.schedules);
        }
    }
    Ok(())
}

fn all(habitat: &Habitat, bounds: &Bounds) -> Result<Exploration<Fault>> {
    let bounded = habitat.within(bounds)?;
    Ok(bounded.search(&bounded.explorer().all(true))?)
}

fn fails(habitat: &Habitat, schedule: &[Fault]) -> Result<bool> {
    Ok(habitat.judge(schedule)?.contains(&Outcome::Fail))
}

fn failing_singles(habitat: &Habitat, bounds: &Bounds) -> Result<Vec<Fault>> {
    let mut failing = Vec::new();
    for fault in habitat.within(bounds)?.faults(&[]) {
        failing.extend(fails(habitat, &[fault])?.then_some(fault));
    }
    failing.sort();
    Ok(failing)
}

/// Up to three drops on the request and reply links of both lanes.
pub(crate) fn three_drops() -> Bounds {
    let mut bounds = Bounds::new([FaultKind::Drop], 3);
    bounds.links = Lane::standard().iter().flat_map(request_and_reply_links).collect();
    bounds
}

fn request_and_reply_links(lane: &Lane) -> Vec<LinkId> {
    let echoes = lane.duplicate_request.iter().chain(&lane.duplicate_ack);
    lane.request_links.iter().chain(&lane.ack_links).chain(echoes).copied().collect()
}

/// Platonik's ports study.
pub(crate) struct Ports(PathBuf);

impl Ports {
    pub(crate) fn new(shared: &Path) -> Self {
        Self(shared.join("platonik/ports"))
    }

    pub(crate) fn worlds(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in std::fs::read_dir(self.0.join("worlds"))? {
            names.extend(entry?.path().file_stem().map(|stem| stem.to_string_lossy().into_owned()));
        }
        names.sort();
        Ok(names)
    }

    pub(crate) fn habitat(&self, crew: &str, world: &str) -> Result<Habitat> {
        let read = |name: String| Source::read(&self.0.join(name));
        let file = match crew {
            REQUEST_ONCE => format!("controls/{crew}--{world}.json"),
            _ => format!("worlds/{world}.json"),
        };
        let world = ValidExperiment::from_json(&read(file)?, crewlab_experiment::Limits::PLATONIK)?;
        let contract = Contract::new(Mission::Ports(Lane::standard().into()));
        let habitat = Habitat::new(world, contract, Names::default())?;
        if !SUBMISSIONS.contains(&crew) {
            return Ok(habitat);
        }
        Ok(habitat
            .with_submission(&Submission::from_json(&read(format!("submissions/{crew}.json"))?)?)?)
    }
}
