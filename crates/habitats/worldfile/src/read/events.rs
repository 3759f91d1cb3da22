//! Events, written one to a line or as the outages of a link or valve.

use crewlab_experiment::{Edge, Event, EventBody, Limits, Tick};
use crewlab_source::{Diagnostic, Words};

use super::Scope;
use super::origin::Origins;
use crate::document::{Item, Value};

/// An event, and the outage that it belongs to.
pub(super) type Placed<'a> = (Event, Item<'a>);

/// The listed events in their own order, then those of `outages` by tick.
pub(super) fn read<'a>(
    root: Item<'a>,
    scope: &Scope,
    mut outages: Vec<Placed<'a>>,
    origins: &mut Origins<'a>,
) -> Vec<Event> {
    let listed = |words: Words| {
        let lines = words.lines().take(Limits::CREWLAB.events as usize + 1);
        let lines = lines.take_while(|_| !root.reader.is_full());
        Ok(lines.filter_map(|line| root.reader.noting(event(line, scope))).collect())
    };
    let mut events: Vec<Event> = root
        .get("events")
        .and_then(|text| text.words(super::EVENT_CODE, listed))
        .unwrap_or_default();
    outages.sort_by_key(|(event, _)| event.tick);
    origins.set_outages(events.len(), outages.iter().map(|&(_, window)| window).collect());
    events.extend(outages.iter().map(|&(event, _)| event));
    events
}

#[derive(Clone, Copy)]
enum Verb {
    Switch(bool),
    Block(bool),
    Clear,
}

const VERBS: [(&str, Verb); 5] = [
    ("disable", Verb::Switch(false)),
    ("enable", Verb::Switch(true)),
    ("close", Verb::Block(true)),
    ("open", Verb::Block(false)),
    ("clear", Verb::Clear),
];

/// `TICK: disable link NAME`, `TICK: clear CELL` or `TICK: close PLACE PLACE`.
fn event(mut line: Words, scope: &Scope) -> Result<Event, Diagnostic> {
    let tick = line.number("a tick", Tick::MAX)?;
    line.expect(":", "12: disable link ask")?;
    let event = match line.one_of("an event", &VERBS)? {
        Verb::Switch(enabled)
            if line.one_of("what to switch", &[("link", true), ("valve", false)])? =>
        {
            EventBody::LinkEnabled { id: scope.read(&mut line)?, enabled }
        }
        Verb::Switch(enabled) => EventBody::ValveEnabled { id: scope.read(&mut line)?, enabled },
        Verb::Clear => EventBody::ClearMemory { cell: scope.read(&mut line)? },
        Verb::Block(blocked) => {
            let edge = Edge::between(scope.place(&mut line)?, scope.place(&mut line)?);
            EventBody::EdgeBlocked { edge, blocked }
        }
    };
    line.finish()?;
    Ok(Event { tick, event })
}

/// The events of `down = [[first, last], …]`, less any that fall after the last tick of the run.
pub(super) fn outages<'a>(
    thing: Item<'a>,
    ticks: Tick,
    switch: impl Fn(bool) -> EventBody,
) -> Vec<Placed<'a>> {
    let Some(down) = thing.get("down") else { return Vec::new() };
    if matches!(thing.get("enabled").map(|flag| &flag.node.value), Some(Value::Flag(false)))
        && down.list().is_some_and(|windows| windows.len() > 0)
    {
        let hint = "it would come on when the outage ends; set `enabled = true`, or `down = []`";
        return down
            .refuse("something that is switched off cannot have an outage", hint)
            .unwrap_or_default();
    }
    let (mut events, mut previous_last) = (Vec::new(), 0);
    for window in down.list().into_iter().flatten() {
        let Some((first, last)) = span(window, previous_last) else { break };
        previous_last = last;
        for (tick, enabled) in [(first, false), (last.saturating_add(1), true)] {
            events
                .extend((tick <= ticks).then(|| (Event { tick, event: switch(enabled) }, window)));
        }
    }
    events
}

fn span(window: Item, previous_last: Tick) -> Option<(Tick, Tick)> {
    let [first, last] = window.array("a first and a last tick for each outage, as in [[5, 20]]")?;
    let (first, last) = (first.number()?, last.number()?);
    if first <= previous_last || last < first {
        let hint = "ticks count from 1; list outages in order, with no overlap";
        return window.refuse(format!("an outage cannot run from {first} to {last} here"), hint);
    }
    Some((first, last))
}
