//! Finding things by the part that they play, so that one protocol fits worlds with any ids.
//!
//! A role is a key of the contract (`courier`, `ack_links`), or else a name in the world. `.N` picks
//! one item of a list, and `@N` one lane: `beacons.0@1` is the second lane's first beacon.

use crewlab_experiment::{CellId, Kind, SparkId};
use crewlab_grade::Mission;
use crewlab_habitat::Habitat;
use crewlab_source::suggest;
use serde_json::{Map, Value};

/// The roles of one case.
pub(crate) struct Roles<'a> {
    case: &'a Habitat,
    /// One table for each lane; a contract without lanes has one.
    lanes: Vec<Map<String, Value>>,
}

/// Something that a role names.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub(crate) id: u32,
    pub(crate) lane: usize,
}

impl<'a> Roles<'a> {
    pub(crate) fn of(case: &'a Habitat) -> Self {
        // A contract's serialized form is already a table of its roles.
        let tables = match &case.contract().mission {
            Mission::Service => Value::Null,
            mission => serde_json::to_value(mission).ok().and_then(only_value).unwrap_or_default(),
        };
        let lanes = match tables {
            Value::Array(lanes) => lanes.iter().filter_map(Value::as_object).cloned().collect(),
            Value::Object(roles) => vec![roles],
            _ => Vec::new(),
        };
        Self { case, lanes }
    }

    /// Everything of this kind that plays `role`, in lane order.
    pub(crate) fn all(&self, kind: Kind, role: &str) -> Result<Vec<Member>, String> {
        let named =
            || self.case.names().find(kind, role).map(|id| vec![Member { id: id.into(), lane: 0 }]);
        let members = self.in_contract(role).or_else(named).ok_or_else(|| {
            let names = self.case.names().all(kind).map(|(_, name)| name);
            let keys = self.lanes.iter().take(1).flat_map(Map::keys).map(String::as_str);
            format!("no {kind} has the role `{role}`; {}", suggest(role, keys.chain(names)))
        })?;
        let exists = |id: u32| id.try_into().is_ok_and(|id| self.case.experiment().has(kind, id));
        match members.iter().find(|member| !exists(member.id)) {
            Some(member) => {
                Err(format!("the role `{role}` means {kind} {}, which this case lacks", member.id))
            }
            None => Ok(members),
        }
    }

    pub(crate) fn ids(&self, kind: Kind, role: &str) -> Result<Vec<u16>, String> {
        Ok(self.all(kind, role)?.iter().map(|member| member.id as u16).collect())
    }

    pub(crate) fn cells(&self, role: &str) -> Result<Vec<CellId>, String> {
        Ok(self.ids(Kind::Cell, role)?.into_iter().map(CellId).collect())
    }

    pub(crate) fn first(&self, kind: Kind, role: &str) -> Result<u16, String> {
        Ok(self.ids(kind, role)?[0])
    }

    /// Sparks have no names, so a number stands for itself.
    pub(crate) fn sparks(&self, role: &str) -> Result<Vec<SparkId>, String> {
        let by_role = self
            .in_contract(role)
            .map(|members| members.iter().map(|member| SparkId(member.id)).collect());
        let by_number = || role.parse().ok().map(|id| vec![SparkId(id)]);
        by_role
            .or_else(by_number)
            .ok_or_else(|| format!("no spark has the role `{role}`; give a role or an id"))
    }

    /// `rules` with each `{role}` replaced by its id in `lane`, `{lane_bit}` by the bit that the lane
    /// orders, and `{last_bit}` by that of the case's last spark.
    pub(crate) fn fill_in(&self, rules: &str, lane: usize) -> Result<String, String> {
        let mut pieces = rules.split('{');
        let head = pieces.next().unwrap_or_default().to_owned();
        pieces.try_fold(head, |filled, piece| {
            let (word, rest) = piece.split_once('}').ok_or("a `{` is not closed")?;
            let in_lane = |role: &str| Some(self.in_contract(&format!("{role}@{lane}"))?[0].id);
            let value = match word {
                "last_bit" => {
                    self.case.experiment().sparks().last().map(|spark| u32::from(spark.bit))
                }
                "lane_bit" => in_lane("requester")
                    .and_then(|requester| self.case.experiment().cell(CellId(requester as u16)))
                    .map(|requester| u32::from(requester.memory[2])),
                role => in_lane(role),
            };
            let value = value.ok_or_else(|| format!("`{{{word}}}` means nothing in this case"))?;
            Ok(format!("{filled}{value}{rest}"))
        })
    }

    /// Never an empty list.
    fn in_contract(&self, role: &str) -> Option<Vec<Member>> {
        let (role, lane) = split_index(role, '@')?;
        let (key, item) = split_index(role, '.')?;
        let mut members = Vec::new();
        for (index, roles) in self.lanes.iter().enumerate() {
            let value = roles.get(key).filter(|_| lane.is_none_or(|lane| lane == index));
            let Some(value) = value else { continue };
            let ids = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let picked =
                ids.iter().enumerate().filter(|&(index, _)| item.is_none_or(|item| item == index));
            let ids = picked.filter_map(|(_, id)| u32::try_from(id.as_u64()?).ok());
            members.extend(ids.map(|id| Member { id, lane: index }));
        }
        (!members.is_empty()).then_some(members)
    }
}

fn only_value(tagged: Value) -> Option<Value> {
    tagged.as_object()?.values().next().cloned()
}

fn split_index(text: &str, mark: char) -> Option<(&str, Option<usize>)> {
    match text.split_once(mark) {
        Some((head, index)) => Some((head, Some(index.parse().ok()?))),
        None => Some((text, None)),
    }
}
