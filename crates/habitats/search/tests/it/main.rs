//! Searches and sweeps of a small world.

mod checkpoints;
mod searches;
mod sweeps;

use crewlab_habitat::{Habitat, Submission};
use crewlab_search::{Budget, Checkpoint, Plan, Row, Search, Task};
use crewlab_source::Source;
use crewlab_worldfile::World;

/// The asker asks in every tick, though one question would do if none were lost.
const ASKING: &str = r#"
ticks = 12
map = "A B"

[cells.asker]
at = "A"
program = """
slot state: asking, happy
port peer

when carrying do drop
when message from peer do set state to happy
when state is asking do send 1 to peer
"""

[cells.helper]
at = "B"
program = """
port peer

when message from peer do send 1 to peer
"""

[links]
question = { from = "asker.peer", to = "helper.peer" }
answer = { from = "helper.peer", to = "asker.peer" }

[promises]
answered = "eventually asker.state is happy"
heard-first = "helper receives from peer before asker.state is happy"
"#;

fn habitat(text: &str) -> Habitat {
    let world = World::parse(&Source::new("asking.toml", text)).unwrap();
    Habitat::new(world.experiment, world.contract, world.names).unwrap()
}

fn task(text: &str) -> Task {
    Task::new(vec![("asking".to_owned(), habitat(text))], &["asker", "helper"]).unwrap()
}

fn run(mut search: Search, budget: Budget) -> Checkpoint {
    search.run(&budget, |_| {}).unwrap();
    search.checkpoint()
}

fn search(text: &str, plan: &Plan, evaluations: u64) -> Checkpoint {
    let search = Search::new(task(text), plan.clone(), None).unwrap();
    run(search, Budget::default().evaluations(evaluations))
}

fn with_crew(text: &str, row: &Row) -> Habitat {
    let programs = row.programs.iter().map(|found| (found.role.clone(), found.program.clone()));
    habitat(text).with_submission(&Submission::new(programs)).unwrap()
}
