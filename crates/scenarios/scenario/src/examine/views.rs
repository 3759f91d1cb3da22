//! The checks on the truth and on what roles receive.

use super::{Examiner, NotPassed, Reason, ids};
use crate::duration::show_duration;
use crate::event::Received;
use crate::field::{Field, Scalar};
use crate::invariant::kinds::{Absence, Always, Latency, Ordering, Response};

impl Examiner<'_> {
    pub(super) fn always(&self, always: &Always) -> Result<(), NotPassed> {
        let field = Field::named(&always.field).expect("the field was checked when it was read");
        let mut values = (self.run.scenario().truth_as_of(i64::MAX))
            .filter(|got| always.kind.as_ref().is_none_or(|kind| *kind == got.event.kind))
            .map(|got| (got, field.of(got)))
            .filter(|(_, value)| *value != Scalar::Null)
            .peekable();
        let name = &always.field;
        if values.peek().is_none() {
            return self
                .unknown(|| (format!("no event has {name}"), vec![format!("field:{name}")]));
        }
        let Some((got, _)) = values.find(|(_, value)| !always.allows(*value)) else {
            return Ok(());
        };
        let explain = || format!("{name} of {} is out of bounds", got.event.id);
        self.fail(|| Reason::new(explain(), got.at_ns, ids([got])))
    }

    pub(super) fn response(&self, response: &Response) -> Result<(), NotPassed> {
        let Response { role, trigger_kind, response_kind, within_ns, link_field } = response;
        let view = self.run.views.view(self.view_of(role)?);
        let mut replies: Vec<_> = (view.clone().filter(|got| got.event.kind == *response_kind))
            .filter_map(|got| Some((got.event.link(link_field)?, got.at_ns)))
            .collect();
        replies.sort_unstable();
        let deadline = |trigger: &Received<'_>| trigger.at_ns.saturating_add(*within_ns);
        let is_answered = |trigger: &Received<'_>| {
            let first = replies.get(replies.partition_point(|(id, _)| **id < *trigger.event.id));
            first.is_some_and(|(id, at_ns)| *id == trigger.event.id && *at_ns <= deadline(trigger))
        };
        let mut triggers = view.clone().filter(|got| got.event.kind == *trigger_kind).peekable();
        if triggers.peek().is_none() {
            return self.got_none(role, trigger_kind);
        }
        let Some(trigger) = triggers.find(|trigger| !is_answered(trigger)) else { return Ok(()) };
        self.fail(|| {
            let (id, due_ns) = (&trigger.event.id, deadline(&trigger));
            let last = view.filter(|got| got.at_ns <= due_ns && got.event.id != *id).last();
            let due = show_duration(due_ns);
            let explanation = format!("{role} had no {response_kind} for {id} by {due}");
            Reason {
                worldline_witness: Some(ids([trigger].into_iter().chain(last))),
                ..Reason::new(explanation, due_ns, ids([trigger]))
            }
        })
    }

    pub(super) fn absent_from_views(&self, absence: &Absence) -> Result<(), NotPassed> {
        let roles = self.views_of(absence.role.as_deref())?;
        if roles.clone().all(|role| self.run.views.view(role).len() == 0) {
            return self.nothing_received();
        }
        let mut found = roles
            .flat_map(|role| self.run.views.view(role).map(move |got| (role, got)))
            .filter(|(_, got)| absence.pattern.matches(got.event))
            .peekable();
        let Some(&(role, first)) = found.peek() else { return Ok(()) };
        self.fail(|| {
            let role = &self.run.scenario().roles[role].id;
            let explanation = format!("{role} received {}, which is forbidden", first.event.id);
            Reason::new(explanation, first.at_ns, ids(found.map(|(_, got)| got)))
        })
    }

    /// Decisions need no look of their own: they know exactly a beginning of their role's view.
    pub(super) fn no_future_knowledge(&self) -> Result<(), NotPassed> {
        let scenario = self.run.scenario();
        let mut all = (0..scenario.roles.len()).map(|role| self.run.views.view(role));
        if scenario.rules.is_empty() && all.clone().all(|view| view.len() == 0) {
            return self.nothing_received();
        }
        // The true time is used, so that a copy whose own time was corrupted cannot hide this.
        let is_early = |got: &Received<'_>| got.at_ns < scenario.truth[got.origin].event_time_ns;
        let Some(early) = all.find_map(|mut view| view.find(is_early)) else { return Ok(()) };
        let explain = || format!("{} arrived before it truly happened", early.event.id);
        self.fail(|| Reason::new(explain(), early.at_ns, ids([early])))
    }

    pub(super) fn label_isolation(&self, role: &str, label: &String) -> Result<(), NotPassed> {
        let view = self.run.views.view(self.view_of(role)?);
        self.none_of(view.filter(|got| got.event.policy_labels.contains(label)), |first| {
            format!("{role} received {}, which is labelled {label}", first.event.id)
        })
    }

    pub(super) fn latency(&self, latency: &Latency) -> Result<(), NotPassed> {
        let Latency { role, kind, bound_ns } = latency;
        let view = self.run.views.view(self.view_of(role)?);
        let mut of_kind = view.filter(|got| got.event.kind == *kind).peekable();
        if of_kind.peek().is_none() {
            return self.got_none(role, kind);
        }
        self.none_of(of_kind.filter(|got| got.lag_ns() > *bound_ns), |first| {
            let (lag, bound) = (show_duration(first.lag_ns()), show_duration(*bound_ns));
            format!("{} took {lag} to reach {role}; the bound is {bound}", first.event.id)
        })
    }

    pub(super) fn ordering(&self, ordering: &Ordering) -> Result<(), NotPassed> {
        let scenario = self.run.scenario();
        let mut roles: Vec<usize> = self.views_of(ordering.role.as_deref())?.collect();
        roles.sort_by_key(|&role| &scenario.roles[role].id);
        let mut has_links = false;
        for role in roles {
            let view = self.run.views.view(role);
            let mut first_ns = vec![None; scenario.truth.len()];
            for got in view.clone() {
                if got.event.original_id() == scenario.truth[got.origin].original_id() {
                    first_ns[got.origin].get_or_insert(got.at_ns);
                }
            }
            let mut links = view
                .flat_map(|got| ordering.link_fields.iter().map(move |field| (got, field)))
                .filter_map(|(got, field)| Some((scenario.position(&got.event.link(field)?)?, got)))
                .inspect(|_| has_links = true);
            let broken =
                links.find(|(cause, got)| first_ns[*cause].is_none_or(|at| at > got.at_ns));
            if let Some((cause, got)) = broken {
                return self.fail(|| {
                    let (role, cause) = (&scenario.roles[role].id, scenario.at_once(cause));
                    let (early, late) = (&got.event.id, &cause.event.id);
                    let explanation = format!("{role} got {early} without {late}, which it names");
                    Reason::new(explanation, got.at_ns, ids([cause, got]))
                });
            }
        }
        if has_links {
            return Ok(());
        }
        let fields = ordering.link_fields.iter().map(|field| format!("payload.{field}"));
        self.unknown(|| ("nothing that was received names another event".into(), fields.collect()))
    }

    /// Fails if there are any `offenders`, and lists them in canonical order.
    fn none_of<'e>(
        &self,
        offenders: impl Iterator<Item = Received<'e>>,
        explain: impl FnOnce(&Received<'e>) -> String,
    ) -> Result<(), NotPassed> {
        let mut offenders = offenders.peekable();
        let Some(&first) = offenders.peek() else { return Ok(()) };
        self.fail(|| {
            let mut all: Vec<_> = offenders.collect();
            all.sort_by_key(|got| got.event.rank());
            Reason::new(explain(&first), first.at_ns, ids(all))
        })
    }

    fn got_none(&self, role: &str, kind: &str) -> Result<(), NotPassed> {
        self.unknown(|| (format!("{role} received no {kind}"), vec![kind.to_owned()]))
    }

    fn nothing_received(&self) -> Result<(), NotPassed> {
        self.unknown(|| ("nothing was received".into(), vec!["role_views".into()]))
    }
}
