//! The first delivery that two runs of a scenario do not share.

use std::collections::BTreeMap;

use crewlab_view::Parting;

use super::replay::contents;
use crate::duration::show_duration;
use crate::{Received, ScenarioRun};

pub(super) fn parting(own: &ScenarioRun<'_>, other: &ScenarioRun<'_>) -> Option<Parting> {
    let scenario = own.scenario();
    let of_role = |role: &str| {
        // For each true event, its copies in each run.
        let mut copies: BTreeMap<usize, [Vec<Received<'_>>; 2]> = BTreeMap::new();
        for (side, run) in [own, other].into_iter().enumerate() {
            run.view(role).for_each(|got| copies.entry(got.origin).or_default()[side].push(got));
        }
        let parted = copies.iter().filter_map(|(&origin, [own, other])| {
            let is_alike = |(one, other): &(&Received<'_>, &Received<'_>)| {
                (one.at_ns, damage(one)) == (other.at_ns, damage(other))
            };
            let shared = own.iter().zip(other).take_while(is_alike).count();
            let next = [own, other].map(|all| all.get(shared));
            Some((next.iter().flatten().map(|got| got.at_ns).min()?, origin, shared, next))
        });
        let (at, origin, shared, next) = parted.min_by_key(|&(at, ..)| at)?;
        let [own, other] = next.map(|got| tell(&scenario.truth()[origin].id, shared, got));
        Some(Parting::new(at.max(0).unsigned_abs(), role, &own, &other))
    };
    scenario.roles().iter().filter_map(|role| of_role(&role.id)).min_by_key(|parting| parting.at)
}

/// What a role gets of the event `id`, after so many `earlier` copies.
fn tell(id: &str, earlier: usize, next: Option<&Received<'_>>) -> String {
    let again = if earlier == 0 { "" } else { " again" };
    let Some(got) = next else { return format!("never receives {id}{again}") };
    let damage = damage(got).map(|it| format!(", corrupted ({it})")).unwrap_or_default();
    format!("receives {id}{again} at {}{damage}", show_duration(got.at_ns))
}

fn damage(got: &Received<'_>) -> Option<String> {
    got.event.is_corrupted().then(|| contents(got.event))
}
