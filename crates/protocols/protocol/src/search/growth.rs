//! Says what kept growing in a search that did not finish.

use itertools::Itertools;

use crate::error::excerpt;
use crate::machine::Numbers;

/// A link that holds this many messages at once has probably no limit.
const CROWDED: usize = 12;

/// The link or the state most to blame, and how to bound it.
pub(super) fn culprit(numbers: &Numbers) -> String {
    let description = &numbers.description;
    let links = numbers.nodes.iter().flat_map(|node| {
        let inboxes = (0..node.inboxes.len() as u32)
            .rev()
            .take(1024)
            .map(|inbox| node.inboxes.packets(inbox));
        inboxes.flat_map(|packets| packets.chunk_by(|one, other| one.sender() == other.sender()))
    });
    if let Some(link) = links.max_by_key(|link| link.len()).filter(|link| link.len() >= CROWDED) {
        let message = &numbers.messages[link[0].message()];
        return format!(
            "The link from `{}` to `{}` kept growing, to {} messages such as {}. Wait for an answer \
             before sending more, or count the messages and reply `bound` past a few.",
            message.src,
            message.dest,
            link.len(),
            excerpt(&message.body)
        );
    }
    let nodes = description.nodes.iter().zip(&numbers.nodes).filter_map(|(name, node)| {
        let latest = node.locals.last()?;
        let disk = if latest.disk.is_null() {
            String::new()
        } else {
            format!(" with the disk {}", latest.disk)
        };
        Some((node.locals.len(), name, format!("{}{disk}", latest.state)))
    });
    let monitors = description.monitors.iter().enumerate().filter_map(|(place, name)| {
        let mut states = numbers.monitors.iter().map(|monitors| &monitors.states[place]);
        Some((states.clone().unique().count(), name, states.next_back()?.to_string()))
    });
    let (count, name, latest) =
        monitors.chain(nodes).max_by_key(|(count, ..)| *count).expect("there is a node");
    format!(
        "The state of `{name}` grew the most, to {count} values, the latest being {}. If it counts or \
         collects without end, reply `bound` past a small limit; otherwise try fewer nodes or faults.",
        excerpt(latest)
    )
}
