//! The corruptions worth trying: of any field, to any value, with any quality.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::{Value, json};

use super::candidates::{Candidates, Group};
use super::role_check::Question;
use super::values::{TestedValues, around, results};
use crate::event::{Event, Received, as_id};
use crate::fault::{Intervention, Op, corruptions};
use crate::field::Field;
use crate::rule::Filter;

/// Of ids that are alike, an event may be bound up with two, and three faults may use three more.
const NAMES_ALIKE: usize = 5;
const FAULTS_MAX: i64 = 3;

impl<'a> Candidates<'a> {
    pub(super) fn corruptions(&mut self, groups: &[Group<'a>], tested: &TestedValues) {
        let (names, sources) = (self.tally.names(), self.sources());
        let few = self.few_of(&names);
        for group in groups {
            if self.is_full() {
                break;
            }
            self.next_target();
            let got = group.1[0];
            let is_read = self.check.reads(got.event);
            if let Question::Outside(_) = self.check.question {
                for (path, value) in got.event.leaves().into_iter().filter(|_| is_read) {
                    let field = format!("payload.{path}");
                    corruptions(value)
                        .iter()
                        .for_each(|value| self.try_one(group, 0, &field, value, &None));
                }
                continue;
            }
            // A new id or link can join any two events. No other change brings a far one near.
            let is_near = self.is_near(got.event) || self.check.question.rule().is_some();
            for (place, (field, values)) in tested.fields.iter().enumerate() {
                let path = field.strip_prefix("payload.");
                let is_name = match path {
                    Some(path) => self.check.links.contains(&path),
                    None => field == "id" && (!self.check.links.is_empty() || !names.is_empty()),
                };
                // An event comes to be read through its other fields, so those are corrupted first.
                if !(is_near || is_name) || (!is_read && (path.is_some() || field == "id")) {
                    continue;
                }
                let usual = path.and_then(|path| got.event.value_at(path)).map(corruptions);
                let mut all: Vec<Value> = usual.unwrap_or_default();
                all.extend(values.iter().cloned());
                // These differ in more than the tests can tell.
                let distinct: Vec<Value> = match &**field {
                    "id" if self
                        .tally
                        .rules
                        .iter()
                        .any(|rule| rule.is_holding_out(&got.event.id, FAULTS_MAX)) =>
                    {
                        names.iter().map(|name| json!(name.0)).chain(few.iter().cloned()).collect()
                    }
                    _ if is_name => few.clone(),
                    "source_id"
                        if is_read
                            || self.check.tests.iter().any(|test| test.field == Field::Source) =>
                    {
                        sources.clone()
                    }
                    "event_time_ns" => self.event_times(got, &std::mem::take(&mut all)),
                    "policy_labels" => std::mem::take(&mut all),
                    _ => Vec::new(),
                };
                let mut seen = vec![self.appearance(got)];
                all.retain(|value| {
                    let Ok(event) = got.event.corrupted(field, value.clone(), None) else {
                        return false;
                    };
                    let event = &Event { quality: got.event.quality.clone(), ..event };
                    let appearance = self.appearance(Received { event, ..got });
                    let is_new = !seen.contains(&appearance);
                    seen.extend(is_new.then_some(appearance));
                    is_new
                });
                let ranks = self.ranks(&group.1, field, &names);
                for (value, quality) in
                    all.iter().chain(&distinct).chain(&ranks).cartesian_product(&tested.qualities)
                {
                    self.try_one(group, place, field, value, quality);
                }
            }
            if is_read && is_near {
                self.marks_and_times(group, tested);
            }
        }
    }

    /// Arrivals of one instant are in order of event time, priority and id. These are the values of
    /// `field` on each side of a match that `hit` ties with for last place.
    fn ranks(&self, hit: &[Received<'_>], field: &str, names: &[(String, Vec<i64>)]) -> Vec<Value> {
        let latest = self.tally.rules.iter().flat_map(|rule| rule.latest(hit.len() + 1));
        let tied = latest.filter(|other| hit.iter().any(|got| got.at_ns == other.at_ns));
        let rivals: Vec<Value> = match field {
            "event_time_ns" => tied.map(|other| other.event_time_ns.into()).collect(),
            "priority" => tied.map(|other| other.priority.0.into()).collect(),
            "id" => tied.map(|other| json!(other.id)).collect(),
            _ => Vec::new(),
        };
        if rivals.is_empty() {
            return rivals;
        }
        let tests = self
            .check
            .tests
            .iter()
            .filter(|test| Field::named(field).as_ref() == Some(&test.field));
        let mut values = around(rivals.iter().chain(tests.map(|test| &test.literal)));
        values.extend(names.iter().filter(|_| field == "id").map(|name| json!(name.0)));
        values
    }

    /// The corruptions that leave every tested field alone: a mere mark, and a new receipt time.
    fn marks_and_times(&mut self, group: &Group<'a>, tested: &TestedValues) {
        let (hit, place) = (&group.1, tested.fields.len());
        if self.check.tests.iter().any(|test| test.field == Field::Quality) {
            let (field, value) = self.harmless(hit[0], tested);
            tested
                .qualities
                .iter()
                .for_each(|quality| self.try_one(group, place, &field, &value, quality));
        }
        // All the copies land on one instant, which must be within the bound of each.
        let (first, last) = (hit[0], hit[hit.len() - 1]);
        let [later_ns, earlier_ns] = [self.limits_ns(&[first])[0], self.limits_ns(&[last])[1]];
        let reach = last.later(earlier_ns).at_ns..=first.later(later_ns).at_ns;
        hit.iter().for_each(|got| self.tally.change(*got, -1));
        let steps = [(first, later_ns), (last, earlier_ns)].map(|(got, limit_ns)| {
            self.steps(&[got], limit_ns).into_iter().map(move |step| got.later(step.0).at_ns)
        });
        hit.iter().for_each(|got| self.tally.change(*got, 1));
        let ends = [*reach.start(), *reach.end()].into_iter().filter(|_| hit.len() > 1);
        let times = steps.into_iter().flatten().chain(ends).filter(|at_ns| reach.contains(at_ns));
        for (at_ns, quality) in times.cartesian_product(&tested.qualities) {
            self.try_one(group, place + 1, "received_time_ns", &at_ns.into(), quality);
        }
    }

    /// A field and a value that change nothing for any test. An untested field reads best.
    fn harmless(&self, got: Received<'_>, tested: &TestedValues) -> (String, Value) {
        let bounds = self.space.bounds;
        let untested = got.event.leaves().into_iter().find_map(|(path, value)| {
            let field = format!("payload.{path}");
            let is_free = tested.fields.iter().all(|(name, _)| !field.starts_with(name));
            let value = corruptions(value).into_iter().next()?;
            (is_free && bounds.may_corrupt(&field)).then_some((field, value))
        });
        untested.unwrap_or_else(|| {
            let field = match bounds.fields.first().map_or("quality", String::as_str) {
                "payload" => "payload.noise",
                field => field,
            };
            let whole = got.event.to_json("", Some(got.at_ns));
            (field.into(), field.split('.').fold(&whole, |value, key| &value[key]).clone())
        })
    }

    fn try_one(
        &mut self,
        (id, hit): &Group<'a>,
        place: usize,
        field: &str,
        value: &Value,
        quality: &Option<Value>,
    ) {
        if !self.space.bounds.may_corrupt(field) {
            return;
        }
        let moved_ns = value.as_i64().filter(|_| field == "received_time_ns");
        let changed = if moved_ns.is_some() { "quality" } else { field };
        let events =
            hit.iter().map(|got| got.event.corrupted(changed, value.clone(), quality.clone()));
        let Ok(events) = events.collect::<Result<Vec<_>, _>>() else { return };
        let new = hit.iter().zip(&events).map(|(got, event)| Received {
            event,
            at_ns: moved_ns.unwrap_or(got.at_ns),
            ..*got
        });
        let new: Vec<_> = new.collect();
        if new.iter().all(|got| got.at_ns >= got.event.event_time_ns) {
            let outcome = self.weigh(hit, &new);
            self.offer((Op::Corrupt, place), outcome, || {
                Intervention::corrupt_field(id, field, value.clone(), quality.clone())
            });
        }
    }

    /// All that the tests can tell of a delivery, and what it names.
    fn appearance(&self, got: Received<'_>) -> (Vec<bool>, Vec<Option<usize>>) {
        let scenario = self.views.scenario;
        let named = self.check.links.iter().map(|key| scenario.position(&got.event.link(key)?));
        (self.check.tests.iter().map(|test| test.passes(got)).collect(), named.collect())
    }

    /// Ids that no event has, and a few of each sort that some event does.
    fn few_of(&self, names: &[(String, Vec<i64>)]) -> Vec<Value> {
        let is_on_ids = |test: &&Filter| match &test.field {
            Field::Payload(path) => self.check.links.contains(&&**path),
            field => *field == Field::Id,
        };
        let tests: Vec<_> = self.check.tests.iter().filter(is_on_ids).collect();
        let taken: BTreeSet<&str> = names.iter().map(|name| &*name.0).collect();
        let fresh =
            around(tests.iter().map(|test| &test.literal)).into_iter().filter_map(|value| {
                let mut id = value.as_str()?.to_owned();
                while taken.contains(&*id) {
                    id.push('!');
                }
                Some(Value::from(id))
            });
        let mut few: Vec<Value> = fresh.unique_by(|value| results(&tests, value)).collect();
        let mut counts = BTreeMap::new();
        for (id, traits) in names {
            // A link may spell an id as a number, which tests tell from text.
            let number = id
                .parse()
                .ok()
                .map(Value::Number)
                .filter(|number| as_id(number).as_deref() == Some(id));
            for value in [json!(id)].into_iter().chain(number) {
                let count = counts.entry((traits, results(&tests, &value))).or_insert(0);
                *count += 1;
                few.extend((*count <= NAMES_ALIKE).then_some(value));
            }
        }
        few
    }

    /// The sources whose own name matters: to a quorum, or to a later skew.
    fn sources(&self) -> Vec<Value> {
        let tests: Vec<_> =
            self.check.tests.iter().filter(|test| test.field == Field::Source).collect();
        let mut sorts = BTreeMap::<_, Vec<Value>>::new();
        for source in self.tally.sources().map(Value::from) {
            sorts.entry(results(&tests, &source)).or_default().push(source);
        }
        let mut sources: Vec<Value> =
            sorts.into_values().flat_map(|alike| alike.into_iter().take(NAMES_ALIKE)).collect();
        if !self.is_last && self.space.bounds.allows(Op::ClockSkew) {
            sources
                .extend(self.due.iter().map(|got| &*got.event.source_id).unique().map(Value::from));
        }
        sources
    }

    /// The event times worth giving `got`: `tested` ones, and those beside its partners'.
    fn event_times(&self, got: Received<'_>, tested: &[Value]) -> Vec<Value> {
        let marks = self.tally.event_times(got);
        let is_tested = self.check.tests.iter().any(|test| test.field == Field::EventTime);
        let mut times: BTreeSet<i64> =
            tested.iter().filter_map(Value::as_i64).filter(|_| is_tested).collect();
        times.extend(marks.iter().flat_map(|at| [at.saturating_sub(1), *at, at.saturating_add(1)]));
        times.extend((!times.is_empty()).then_some(got.at_ns));
        times.remove(&got.event.event_time_ns);
        times.into_iter().rev().map(Value::from).collect()
    }
}
