//! What a description and a reply must keep to.

use itertools::Itertools;

use crate::wire::NO_ERROR;
use crate::{Description, Error, Reply};

/// The most nodes, and the most monitors, in one protocol. A set of either fits in a word.
const PARTS_MAX: usize = 32;

pub(crate) fn check_description(description: &Description) -> Result<(), Error> {
    let refuse = |problem: String| Err(Error::Description(problem));
    let Description { protocol, nodes, monitors, watchdogs, forgeries, .. } = description;
    if *protocol != 1 {
        return refuse(format!("speaks version {protocol} of the wire, and this release speaks 1"));
    }
    if nodes.is_empty() {
        return refuse("has no nodes; name them in `nodes`".into());
    }
    let strangers = forgeries.iter().map(|forged| &forged.src).filter(|src| !nodes.contains(src));
    for (what, count) in [
        ("nodes", nodes.len()),
        ("monitors", monitors.len()),
        ("forgers", strangers.unique().count()),
    ] {
        if count > PARTS_MAX {
            return refuse(format!("has {count} {what}, and the limit is {PARTS_MAX}"));
        }
    }
    if let Some(name) = nodes.iter().chain(monitors).duplicates().next() {
        return refuse(format!("uses the name `{name}` twice; give each node and monitor its own"));
    }
    if monitors.iter().any(|name| &**name == NO_ERROR) {
        return refuse(format!(
            "has a monitor named `{NO_ERROR}`, as crewlab's own verdict is; rename it"
        ));
    }
    if let Some(dog) = watchdogs.iter().duplicates_by(|dog| (&dog.node, &dog.name)).next() {
        return refuse(format!(
            "makes `{}` of `{}` a watchdog twice; use a timer for each peer",
            dog.name, dog.node
        ));
    }
    let watched = watchdogs.iter().flat_map(|dog| [&dog.node, &dog.peer]);
    match watched
        .chain(forgeries.iter().map(|forged| &forged.dest))
        .find(|name| !nodes.contains(name))
    {
        Some(name) => refuse(format!(
            "names `{name}` in a watchdog or a forgery, but its nodes are {}",
            nodes.iter().join(", ")
        )),
        None => Ok(()),
    }
}

/// What is wrong with `reply` from `who`, if anything.
pub(crate) fn check_reply(
    description: &Description,
    who: &str,
    reply: &Reply,
) -> Result<(), String> {
    if description.node(who).is_none() {
        if let Some(error) = &reply.error {
            return Err(format!(
                "the monitor `{who}` raised an error, where it should fail: {error}"
            ));
        }
        only(reply, "a monitor's reply", &["state", "fail", "owes", "seen"])?;
        return match reply.seen.iter().find(|name| !description.sometimes.contains(name)) {
            Some(name) => Err(format!("`{who}` has seen `{name}`; declare that in `sometimes`")),
            None => Ok(()),
        };
    }
    if let Some(choices) = &reply.either {
        only(reply, "a choice", &["either"])?;
        if choices.is_empty() {
            return Err("`either` is empty; offer at least one reply".into());
        }
    }
    for choice in reply.choices() {
        match choice {
            Reply { error: Some(_), .. } => only(choice, "an error", &["error"])?,
            Reply { bound: Some(_), .. } => only(choice, "a bound", &["bound"])?,
            _ => only(
                choice,
                "a node's reply",
                &["state", "disk", "send", "cancel", "set", "facts", "cuts"],
            )?,
        }
        choice.cuts.iter().try_for_each(|cut| only(cut, "a cut", &["disk", "send", "facts"]))?;
        let mut sent = choice.cuts.iter().chain([choice]).flat_map(|part| &part.send);
        if let Some(message) = sent.find(|message| !description.nodes.contains(&message.dest)) {
            let nodes = description.nodes.iter().join(", ");
            return Err(format!("`{who}` sends to `{}`, but the nodes are {nodes}", message.dest));
        }
    }
    Ok(())
}

fn only(reply: &Reply, what: &str, allowed: &[&str]) -> Result<(), String> {
    let Reply {
        state,
        disk,
        send,
        cancel,
        set,
        facts,
        cuts,
        either,
        bound,
        error,
        fail,
        owes,
        seen,
    } = reply;
    let fields = [
        ("state", state.is_some()),
        ("disk", disk.is_some()),
        ("send", !send.is_empty()),
        ("cancel", !cancel.is_empty()),
        ("set", !set.is_empty()),
        ("facts", !facts.is_empty()),
        ("cuts", !cuts.is_empty()),
        ("either", either.is_some()),
        ("bound", bound.is_some()),
        ("error", error.is_some()),
        ("fail", fail.is_some()),
        ("owes", owes.is_some()),
        ("seen", !seen.is_empty()),
    ];
    match fields.iter().find(|(field, is_there)| *is_there && !allowed.contains(field)) {
        Some((field, _)) => {
            Err(format!("{what} cannot have `{field}`, only {}", allowed.join(", ")))
        }
        None => Ok(()),
    }
}
