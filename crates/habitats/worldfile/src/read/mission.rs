//! The mission under `[contract]`, and its roles.

use crewlab_experiment::{
    BeaconId, BlueprintId, CellId, Kind, Named, SourceId, Spark, SparkId, Valve, ValveId,
};
use crewlab_grade::{AnswerRoles, ArkRoles, BloomRoles, ConstructionRoles, Lane, Mission};
use crewlab_source::Diagnostic;

use super::Scope;
use crate::document::{Item, MISPLACED};

const BEACONS: &str = "the beacon for bit 0, then the one for bit 1";
const BERTHS: &str = "that of berth 0, then that of berth 1";
const LINKS: &str = "the link to the adapter, then the link from it";

pub(super) fn read(item: Item, scope: &Scope) -> Option<Mission> {
    if item.node.text().is_some() {
        return standard(item);
    }
    let (given, table) = (item.entries().len(), Roles { item, scope });
    match standard(item.need("kind")?)? {
        standard if given == 1 => Some(standard),
        Mission::Ports(_) => table.lanes().map(Mission::Ports),
        Mission::StrictPorts(_) => table.lanes().map(Mission::StrictPorts),
        Mission::FirstAnswer(_) => table.answer().map(Mission::FirstAnswer),
        Mission::Construction(_) => table.construction().map(Mission::Construction),
        Mission::Ark(_) => table.ark().map(Mission::Ark),
        Mission::Bloom(_) => table.bloom().map(Mission::Bloom),
        // A case may drop the mission of the world that it extends, whose roles stay behind.
        service => {
            for entry in item.entries().filter(|entry| entry.is_setting()) {
                entry.refuse::<()>(format!("a contract has no key `{}`", entry.key), MISPLACED);
            }
            Some(service)
        }
    }
}

/// The mission that `name` names, with the standard roles.
fn standard(name: Item) -> Option<Mission> {
    let names: Vec<_> = Mission::NAMES.iter().map(|&name| (name, name)).collect();
    Mission::named(name.one_of(&names)?)
}

/// Reads a record from a `$table` whose keys are its fields, and the one `$other` if given.
///
/// A bare field is a name that must be there. Any other has a function of its [`Role`], which can use
/// the fields before it. Every role is read before any failure ends the reading, so all are reported.
macro_rules! roles {
    ($table:ident, $($other:literal,)? $record:ident { $($key:ident $(: $read:expr)?,)* }) => {{
        $table.item.with_keys(&[$($other,)? $(stringify!($key)),*]);
        $(let $key = $table.role(stringify!($key), roles!(@or_name $($read)?));)*
        Some($record { $($key: $key?),* })
    }};
    (@or_name) => { Role::name };
    (@or_name $read:expr) => { $read };
}

/// A table of roles.
#[derive(Clone, Copy)]
struct Roles<'a> {
    item: Item<'a>,
    scope: &'a Scope<'a>,
}

impl<'a> Roles<'a> {
    fn lanes(self) -> Option<Vec<Lane>> {
        let lanes = self.item.with_keys(&["kind", "lanes"]).need("lanes")?.entries();
        let lanes: Vec<_> =
            (0..).zip(lanes).map(|(at, item)| Self { item, ..self }.lane(at)).collect();
        lanes.into_iter().collect()
    }

    fn lane(self, position: u32) -> Option<Lane> {
        let gate = |valve: Option<ValveId>| self.valve(valve?);
        let spark = |role: Role, source, at: usize| {
            let implied = self.sparks(source)?.get(at).map(|spark| spark.id);
            role.or_implied(implied, |role| role.need()?.number().map(SparkId))
        };
        roles! { self, Lane {
            requester,
            courier,
            adapter,
            source,
            request_links: |it| it.pair(LINKS),
            ack_links: |it| it.pair(LINKS),
            valve: |it| it.optional().filter(|&id| gate(id).is_some() || id.is_none()),
            depot: |it| it.or_implied(gate(valve?).map(|gate| gate.depot), Role::name),
            beacons: |it| it.beacons(gate(valve?)),
            parcel: |it| spark(it, source?, 0),
            spare: |it| spark(it, source?, 1),
            report_relay: Role::optional,
            keeper: Role::optional,
            report_links: |it| Some(it.list(|link| self.scope.reference(link)).unwrap_or_default()),
            duplicate_request: Role::optional,
            duplicate_ack: Role::optional,
            id: |it| it.number_or(position),
        }}
    }

    fn answer(self) -> Option<AnswerRoles> {
        roles! { self, "kind", AnswerRoles {
            courier,
            relay,
            builder,
            receiver,
            keeper_blueprint,
            reply_blueprint,
            stock,
            incoming_link,
            return_link,
            valve,
            keeper: |it| it.or_implied(self.child(keeper_blueprint?), Role::name),
            reply: |it| it.or_implied(self.child(reply_blueprint?), Role::name),
            sparks: |it| Some(it.get().and_then(Item::number)),
            ending: |it| Some(it.get().and_then(Item::text).map(str::to_owned)),
        }}
    }

    fn construction(self) -> Option<ConstructionRoles> {
        roles! { self, "kind", ConstructionRoles {
            builder,
            blueprint,
            child: |it| it.or_implied(self.child(blueprint?), Role::name),
            stock: Role::optional,
            courier: Role::optional,
            relay: Role::optional,
            valve: Role::optional,
        }}
    }

    fn ark(self) -> Option<ArkRoles> {
        let usual = ArkRoles::standard();
        let gate = || self.valve(self.scope.reference(self.item.get("valve")?)?);
        roles! { self, "kind", ArkRoles {
            clock_courier,
            relay,
            forwarder,
            shifter,
            adder,
            selector,
            keeper,
            payload_courier,
            operand_source,
            operand_depot,
            payload_source,
            payload_depot: |it| it.or_implied(Some(gate()?.depot), Role::name),
            valve,
            beacons: |it| it.beacons(Some(gate()?)),
            clock_link,
            a_link,
            b_link,
            sum_link,
            choice_link,
            hold_from: |it| it.number_or(usual.hold_from),
            decide_at: |it| it.number_or(usual.decide_at),
        }}
    }

    fn bloom(self) -> Option<BloomRoles> {
        let usual = BloomRoles::standard();
        let children = || {
            let blueprints = self.item.get("blueprints")?.array(BERTHS)?;
            both(blueprints.map(|name| self.child(self.scope.reference(name)?)))
        };
        let parcels = |role: Role, sources: [SourceId; 2], at: usize| {
            let implied = both(sources.map(|id| Some(self.sparks(id)?.get(at)?.id)));
            role.or_implied(implied, |role| {
                both(role.need()?.array(BERTHS)?.map(|id| id.number().map(SparkId)))
            })
        };
        let rule = |rule: Item| {
            let problem = || {
                Diagnostic::error("out_of_range", "there is no rule 0")
                    .with_hint("the first rule is 1")
            };
            rule.number::<u8>()?.checked_sub(1).or_else(|| rule.refuse_with(problem))
        };
        let hash = |hash: Item| {
            let problem = |error| {
                Diagnostic::error("invalid_contract", format!("{error}"))
                    .with_hint("correct it, or leave it out")
            };
            hash.text()?.parse().map_or_else(|error| hash.refuse_with(|| problem(error)), Some)
        };
        roles! { self, "kind", BloomRoles {
            builder_a,
            builder_b,
            selector,
            relay,
            children: |it| it.or_implied(Some(children()?), |it| it.pair(BERTHS)),
            blueprints: |it| it.pair(BERTHS),
            sources: |it| it.pair(BERTHS),
            depots: |it| it.pair(BERTHS),
            trial_parcels: |it| parcels(it, sources?, 0),
            confirmation_parcels: |it| parcels(it, sources?, 1),
            report_links: |it| it.pair(BERTHS),
            feedback_links: |it| it.pair(BERTHS),
            command_links: |it| it.pair(BERTHS),
            beacon,
            gate: |it| it.number_or(usual.gate),
            edited_rules: |it| Some(it.list(rule).unwrap_or(usual.edited_rules)),
            resting: |it| it.number_or(usual.resting),
            seed_hash: |it| Some(it.get().and_then(hash)),
        }}
    }

    fn role<T>(self, key: &'a str, read: impl FnOnce(Role<'a>) -> Option<T>) -> Option<T> {
        read(Role { table: self, key })
    }

    fn valve(self, id: ValveId) -> Option<&'a Valve> {
        Some(&self.scope.experiment.valves[self.scope.position(Kind::Valve, id.0)?])
    }

    fn sparks(self, id: SourceId) -> Option<&'a [Spark]> {
        Some(&self.scope.experiment.sources[self.scope.position(Kind::Source, id.0)?].sparks)
    }

    fn child(self, id: BlueprintId) -> Option<CellId> {
        let at = self.scope.position(Kind::Blueprint, id.0)?;
        Some(self.scope.experiment.blueprints()[at].body.cell.id)
    }
}

/// One key of a table of roles, given or not. A reading that gives `None` has noted why.
#[derive(Clone, Copy)]
struct Role<'a> {
    table: Roles<'a>,
    key: &'a str,
}

impl<'a> Role<'a> {
    fn get(self) -> Option<Item<'a>> {
        self.table.item.get(self.key)
    }

    fn need(self) -> Option<Item<'a>> {
        self.table.item.need(self.key)
    }

    fn name<I: Named>(self) -> Option<I> {
        self.table.scope.reference(self.need()?)
    }

    fn optional<I: Named>(self) -> Option<Option<I>> {
        self.or_implied(Some(None), |role| role.name().map(Some))
    }

    fn pair<I: Named>(self, what: &str) -> Option<[I; 2]> {
        both(self.need()?.array(what)?.map(|item| self.table.scope.reference(item)))
    }

    fn beacons(self, valve: Option<&Valve>) -> Option<[BeaconId; 2]> {
        self.or_implied(valve.map(|it| [it.beacon_zero, it.beacon_one]), |it| it.pair(BEACONS))
    }

    fn list<T>(self, read: impl FnMut(Item<'a>) -> Option<T>) -> Option<Vec<T>> {
        Some(self.get()?.list()?.filter_map(read).collect())
    }

    fn number_or<T: TryFrom<u64>>(self, usual: T) -> Option<T> {
        Some(self.table.item.number_or(self.key, usual))
    }

    /// What follows from other roles, unless this one is given.
    fn or_implied<T>(self, implied: Option<T>, read: impl FnOnce(Self) -> Option<T>) -> Option<T> {
        implied.filter(|_| self.get().is_none()).or_else(|| read(self))
    }
}

fn both<T>([first, second]: [Option<T>; 2]) -> Option<[T; 2]> {
    Some([first?, second?])
}
