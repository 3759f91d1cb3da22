//! Faults in words.

use crewlab_experiment::{Edge, Fault, LinkId, Names, ValidExperiment};

/// What makes two faults the same trouble: their kind and their target, but not their time or size.
pub(super) fn cause(names: &Names, fault: &Fault) -> String {
    let target = match (fault, fault.link()) {
        (_, Some(link)) => names.of(link),
        (Fault::Block { edge, .. }, _) => between(*edge),
        (_, None) => fault.cell().map_or(String::new(), |cell| names.of(cell)),
    };
    format!("{} {target}", fault.kind())
}

/// One sentence for a story.
pub(super) fn sentence(experiment: &ValidExperiment, names: &Names, fault: &Fault) -> String {
    let route = |id: LinkId| match experiment.link(id) {
        Some(link) => {
            format!("{} ({} to {})", names.of(id), names.sender(link.from), names.of(link.to_cell))
        }
        None => names.of(id),
    };
    #[deny(clippy::wildcard_enum_match_arm)]
    let happening = match *fault {
        Fault::Drop { link, .. } => format!("{} loses its message", route(link)),
        Fault::Delay { link, by, .. } => {
            format!("{} holds its message back {}", route(link), ticks(by))
        }
        Fault::Duplicate { link, after, .. } => {
            format!("{} repeats its message {} later", route(link), ticks(after))
        }
        Fault::Flip { link, .. } => format!("{} flips its message's bit", route(link)),
        Fault::Outage { link, ticks: span, .. } => {
            format!("{} goes down for {}", route(link), ticks(span))
        }
        Fault::Crash { cell, .. } => {
            let keeps = experiment.cell(cell).is_some_and(|it| !it.program.durable().is_empty());
            let lost = if keeps { "all but its durable slots" } else { "its memory" };
            format!("{} crashes and loses {lost}", names.of(cell))
        }
        Fault::Pause { cell, ticks: span, .. } => {
            format!("{} pauses for {}", names.of(cell), ticks(span))
        }
        Fault::Stop { cell, .. } => format!("{} stops for good", names.of(cell)),
        Fault::Yield { cell, tick } => {
            return format!(
                "in tick {}, {} lets the others go first",
                tick.saturating_add(1),
                names.of(cell)
            );
        }
        Fault::Block { edge, ticks: span, .. } => {
            format!("the way {} is blocked for {}", between(edge), ticks(span))
        }
    };
    format!("at tick {}, {happening}", fault.tick())
}

pub(super) fn ticks(count: u32) -> String {
    crewlab_source::counted(count.into(), "tick")
}

fn between(Edge { a, b }: Edge) -> String {
    format!("between {a} and {b}")
}
