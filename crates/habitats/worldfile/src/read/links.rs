//! Links, their echoes and their outages.

use std::collections::BTreeMap;

use crewlab_experiment::{
    CellId, Endpoint, EventBody, Experiment, Kind, Link, LinkId, Names, Port,
};
use crewlab_source::suggest;

use super::cells::Crew;
use super::events::{self, Placed};
use super::ids::{id_of, known, reference, unknown};
use super::origin::Origins;
use crate::document::Item;

const KEYS: [&str; 7] = ["from", "to", "delay", "fifo", "enabled", "down", "id"];
const ECHO_KEYS: [&str; 5] = ["echo_of", "after", "enabled", "down", "id"];

/// Adds each link to the experiment or, if a child is at one end, to that child's blueprint.
/// Gives the events of their outages.
pub(super) fn read<'a>(
    root: Item<'a>,
    names: &Names,
    crew: &mut Crew,
    experiment: &mut Experiment,
    origins: &mut Origins<'a>,
) -> Vec<Placed<'a>> {
    let is_echo = |item: &Item| item.get("echo_of").is_some();
    let plain = root.section("links").filter(|item| !is_echo(item));
    let plain: BTreeMap<LinkId, Option<Link>> =
        plain.map(|item| (id_of(names, item.key), link(item, names, crew))).collect();
    let children: BTreeMap<CellId, usize> = crew
        .blueprints
        .iter()
        .enumerate()
        .map(|(at, blueprint)| (blueprint.body.cell.id, at))
        .collect();
    let mut outages = Vec::new();
    for item in root.section("links") {
        let id = id_of(names, item.key);
        let link = if is_echo(&item) { echo(item, id, names, &plain) } else { plain[&id] };
        let Some(link) = link else { continue };
        let sender = match link.from {
            Endpoint::Cell { id, .. } => children.get(&id),
            Endpoint::Depot { .. } => None,
        };
        let blueprint = children.get(&link.to_cell).or(sender).copied();
        blueprint
            .map_or(&mut experiment.links, |at| &mut crew.blueprints[at].body.links)
            .push(link);
        origins.add_link(blueprint, item);
        let switch = |enabled| EventBody::LinkEnabled { id, enabled };
        outages.extend(events::outages(item, experiment.ticks, switch));
    }
    outages
}

fn link(item: Item, names: &Names, crew: &Crew) -> Option<Link> {
    let from =
        item.with_keys(&KEYS).need("from").and_then(|from| match known(names, from.text()?) {
            Some(id) => Some(Endpoint::Depot { id }),
            None => {
                end(from, End::Output, names, crew).map(|(id, port)| Endpoint::Cell { id, port })
            }
        });
    let to = item.need("to").and_then(|to| end(to, End::Input, names, crew));
    let (delay, enabled) = (item.number_or("delay", 1), item.flag_or("enabled", true));
    let fifo = item.flag_or("fifo", false);
    let (to_cell, to_port) = to?;
    Some(Link { id: id_of(names, item.key), from: from?, to_cell, to_port, delay, enabled, fifo })
}

/// A second link between the same ports, on which every message arrives again.
fn echo(
    item: Item,
    id: LinkId,
    names: &Names,
    plain: &BTreeMap<LinkId, Option<Link>>,
) -> Option<Link> {
    let named = item.with_keys(&ECHO_KEYS).get("echo_of")?;
    let Some(&original) = plain.get(&reference(names, named)?) else {
        return named.refuse(
            "this link is an echo itself",
            "name the link that it echoes, with a greater `after`",
        );
    };
    let delay = original?.delay.saturating_add(item.number_or("after", 1));
    Some(Link { id, delay, enabled: item.flag_or("enabled", true), ..original? })
}

#[derive(Clone, Copy)]
enum End {
    Input,
    Output,
}

/// `cell.port`, or the cell alone if its program names at most one such port.
fn end(item: Item, end: End, names: &Names, crew: &Crew) -> Option<(CellId, Port)> {
    let text = item.text()?;
    let (name, port) = text.split_once('.').map_or((text, None), |(name, port)| (name, Some(port)));
    let cell = known(names, name).or_else(|| {
        item.refuse_with(|| {
            let problem = unknown(names, Kind::Cell, name);
            let depots = names.all(Kind::Depot).map(|(_, depot)| depot);
            match (end, port, crewlab_source::nearest(name, depots)) {
                (End::Output, None, Some(_)) => unknown(names, Kind::Depot, name),
                (End::Output, Some(_), Some(depot)) if depot == name => {
                    problem.with_hint(format!("a depot has no ports; write `{name}` alone"))
                }
                _ => problem,
            }
        })
    });
    let cell = cell.filter(|cell| !crew.unread.contains(cell))?;
    let vocabulary = names.vocabulary(cell);
    let (noun, declared, found) = match end {
        End::Input => ("input", &vocabulary.inputs, port.map(|port| vocabulary.find_input(port))),
        End::Output => {
            ("output", &vocabulary.outputs, port.map(|port| vocabulary.find_output(port)))
        }
    };
    let named = || declared.iter().flatten().map(String::as_str);
    match (found, port) {
        (Some(Some(port)), _) => Some((cell, port)),
        (_, Some(port)) if named().next().is_none() => item.refuse(
            format!("`{name}` has no {noun} `{port}`"),
            format!("use 0 to 3, or declare it in the program with `{noun} {port}`"),
        ),
        (_, Some(port)) => {
            item.refuse(format!("`{name}` has no {noun} `{port}`"), suggest(port, named()))
        }
        (_, None) if named().count() > 1 => item.refuse(
            format!("`{name}` has several {noun}s"),
            format!("say which, as in `{name}.{}`", named().next()?),
        ),
        (_, None) => {
            Some((cell, Port::ALL[declared.iter().position(Option::is_some).unwrap_or(0)]))
        }
    }
}
