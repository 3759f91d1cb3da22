//! `[contract]` and `[promises]`.

use crewlab_experiment::{BlueprintId, CellId, Kind, Named, SourceId, SparkId, ValveId};
use crewlab_grade::{
    AnswerRoles, ArkRoles, BloomRoles, ConstructionRoles, Contract, Lane, Mission,
};
use crewlab_source::{Diagnostic, is_name};

use super::ids::NAME_HINT;
use super::{Scope, promise};
use crate::document::Item;

const LANE_KEYS: [&str; 17] = [
    "requester",
    "courier",
    "adapter",
    "source",
    "request_links",
    "ack_links",
    "valve",
    "depot",
    "beacons",
    "parcel",
    "spare",
    "report_relay",
    "keeper",
    "report_links",
    "duplicate_request",
    "duplicate_ack",
    "id",
];
const ANSWER_KEYS: [&str; 15] = [
    "kind",
    "courier",
    "relay",
    "builder",
    "receiver",
    "keeper_blueprint",
    "reply_blueprint",
    "stock",
    "incoming_link",
    "return_link",
    "valve",
    "keeper",
    "reply",
    "sparks",
    "ending",
];
const CONSTRUCTION_KEYS: [&str; 8] =
    ["kind", "builder", "blueprint", "child", "stock", "courier", "relay", "valve"];
const ARK_KEYS: [&str; 22] = [
    "kind",
    "clock_courier",
    "relay",
    "forwarder",
    "shifter",
    "adder",
    "selector",
    "keeper",
    "payload_courier",
    "operand_source",
    "operand_depot",
    "payload_source",
    "payload_depot",
    "valve",
    "beacons",
    "clock_link",
    "a_link",
    "b_link",
    "sum_link",
    "choice_link",
    "hold_from",
    "decide_at",
];
const BLOOM_KEYS: [&str; 19] = [
    "kind",
    "builder_a",
    "builder_b",
    "selector",
    "relay",
    "children",
    "blueprints",
    "sources",
    "depots",
    "trial_parcels",
    "confirmation_parcels",
    "report_links",
    "feedback_links",
    "command_links",
    "beacon",
    "gate",
    "edited_rules",
    "resting",
    "seed_hash",
];

pub(super) fn read(root: Item, scope: &Scope) -> Contract {
    let promise = |item: Item| {
        if !is_name(item.key) {
            let problem =
                Diagnostic::error(promise::CODE, format!("`{}` cannot name a promise", item.key));
            item.reader.note(item.locate_key(problem.with_hint(NAME_HINT)));
        }
        item.words(promise::CODE, |words| promise::parse(item.key, words, scope))
    };
    let mission = root.get("contract").and_then(|item| Roles { item, scope }.mission());
    Contract::new(mission.unwrap_or_default())
        .with_promises(root.section("promises").filter_map(promise))
}

/// The mission that `name` names, with the standard roles.
fn standard(name: Item) -> Option<Mission> {
    let names: Vec<_> = Mission::NAMES.iter().map(|&name| (name, name)).collect();
    Mission::named(name.one_of(&names)?)
}

/// A table of roles. Every role is read before any failure ends the reading, so all are reported.
#[derive(Clone, Copy)]
struct Roles<'a> {
    item: Item<'a>,
    scope: &'a Scope<'a>,
}

impl Roles<'_> {
    fn mission(self) -> Option<Mission> {
        if self.item.node.text().is_some() {
            return standard(self.item);
        }
        let given = self.item.entries().len();
        match standard(self.item.need("kind")?)? {
            standard if given == 1 => Some(standard),
            Mission::Ports(_) => self.lanes().map(Mission::Ports),
            Mission::StrictPorts(_) => self.lanes().map(Mission::StrictPorts),
            Mission::FirstAnswer(_) => self.answer().map(Mission::FirstAnswer),
            Mission::Construction(_) => self.construction().map(Mission::Construction),
            Mission::Ark(_) => self.ark().map(Mission::Ark),
            Mission::Bloom(_) => self.bloom().map(Mission::Bloom),
            // A case may drop the mission of the world that it extends, whose roles stay behind.
            service => Some(service),
        }
    }

    fn need<I: Named>(self, key: &str) -> Option<I> {
        self.scope.reference(self.item.need(key)?)
    }

    fn get<I: Named>(self, key: &str) -> Option<I> {
        self.scope.reference(self.item.get(key)?)
    }

    fn pair<I: Named>(self, key: &str, what: &str) -> Option<[I; 2]> {
        let [first, second] =
            self.item.need(key)?.array(what)?.map(|item| self.scope.reference(item));
        Some([first?, second?])
    }

    /// The role under `key`, or else the one that follows from other roles.
    fn or_implied<T>(
        self,
        key: &str,
        implied: Option<T>,
        read: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        implied.filter(|_| self.item.get(key).is_none()).or_else(read)
    }

    fn lanes(self) -> Option<Vec<Lane>> {
        let lanes = self.item.with_keys(&["kind", "lanes"]).need("lanes")?.entries();
        let lanes: Vec<_> =
            (0..).zip(lanes).map(|(at, item)| Self { item, ..self }.lane(at)).collect();
        lanes.into_iter().collect()
    }

    fn lane(self, position: u32) -> Option<Lane> {
        let (item, experiment) = (self.item.with_keys(&LANE_KEYS), self.scope.experiment);
        let [requester, courier, adapter] =
            ["requester", "courier", "adapter"].map(|key| self.need(key));
        let [request_links, ack_links] = ["request_links", "ack_links"]
            .map(|key| self.pair(key, "the link to the adapter, then the link from it"));
        let (source, valve): (Option<SourceId>, Option<ValveId>) =
            (self.need("source"), self.get("valve"));
        let gate =
            valve.and_then(|id| Some(&experiment.valves[self.scope.position(Kind::Valve, id.0)?]));
        if gate.is_none() && item.get("valve").is_some() {
            return None;
        }
        let depot = self.or_implied("depot", gate.map(|gate| gate.depot), || self.need("depot"));
        let beacons = self.or_implied(
            "beacons",
            gate.map(|gate| [gate.beacon_zero, gate.beacon_one]),
            || self.pair("beacons", "the beacon for bit 0, then the one for bit 1"),
        );
        let sparks = &experiment.sources[self.scope.position(Kind::Source, source?.0)?].sparks;
        let [parcel, spare] = [("parcel", 0), ("spare", 1)].map(|(key, at)| {
            self.or_implied(key, sparks.get(at).map(|spark| spark.id), || {
                item.need(key)?.number().map(SparkId)
            })
        });
        let reports = item.get("report_links").and_then(Item::list).into_iter().flatten();
        Some(Lane {
            id: item.number_or("id", position),
            report_relay: self.get("report_relay"),
            keeper: self.get("keeper"),
            report_links: reports.filter_map(|link| self.scope.reference(link)).collect(),
            duplicate_request: self.get("duplicate_request"),
            duplicate_ack: self.get("duplicate_ack"),
            requester: requester?,
            courier: courier?,
            adapter: adapter?,
            source: source?,
            depot: depot?,
            valve,
            beacons: beacons?,
            parcel: parcel?,
            spare: spare?,
            request_links: request_links?,
            ack_links: ack_links?,
        })
    }

    /// A blueprint, and the cell under `child_key` or else that blueprint's own.
    fn built(self, key: &str, child_key: &str) -> Option<(BlueprintId, CellId)> {
        let id: BlueprintId = self.need(key)?;
        let blueprint =
            &self.scope.experiment.blueprints()[self.scope.position(Kind::Blueprint, id.0)?];
        Some((id, self.get(child_key).unwrap_or(blueprint.body.cell.id)))
    }

    fn answer(self) -> Option<AnswerRoles> {
        let item = self.item.with_keys(&ANSWER_KEYS);
        let [courier, relay, builder, receiver] =
            ["courier", "relay", "builder", "receiver"].map(|key| self.need(key));
        let [incoming_link, return_link] =
            ["incoming_link", "return_link"].map(|key| self.need(key));
        let (keeper, reply) =
            (self.built("keeper_blueprint", "keeper"), self.built("reply_blueprint", "reply"));
        let (stock, valve) = (self.need("stock"), self.need("valve"));
        Some(AnswerRoles {
            sparks: item.get("sparks").and_then(Item::number),
            ending: item.get("ending").and_then(Item::text).map(str::to_owned),
            courier: courier?,
            relay: relay?,
            keeper: keeper?.1,
            builder: builder?,
            reply: reply?.1,
            receiver: receiver?,
            keeper_blueprint: keeper?.0,
            reply_blueprint: reply?.0,
            stock: stock?,
            incoming_link: incoming_link?,
            return_link: return_link?,
            valve: valve?,
        })
    }

    fn ark(self) -> Option<ArkRoles> {
        let (item, usual) = (self.item.with_keys(&ARK_KEYS), ArkRoles::standard());
        let [clock_courier, relay, forwarder, shifter, adder, selector, keeper, payload_courier] =
            [
                "clock_courier",
                "relay",
                "forwarder",
                "shifter",
                "adder",
                "selector",
                "keeper",
                "payload_courier",
            ]
            .map(|key| self.need(key));
        let [clock_link, a_link, b_link, sum_link, choice_link] =
            ["clock_link", "a_link", "b_link", "sum_link", "choice_link"].map(|key| self.need(key));
        let [operand_source, payload_source] =
            ["operand_source", "payload_source"].map(|key| self.need(key));
        let (operand_depot, valve): (_, Option<ValveId>) =
            (self.need("operand_depot"), self.need("valve"));
        let gate = &self.scope.experiment.valves[self.scope.position(Kind::Valve, valve?.0)?];
        let beacons = self.or_implied("beacons", Some([gate.beacon_zero, gate.beacon_one]), || {
            self.pair("beacons", "the beacon for bit 0, then the one for bit 1")
        });
        Some(ArkRoles {
            hold_from: item.number_or("hold_from", usual.hold_from),
            decide_at: item.number_or("decide_at", usual.decide_at),
            payload_depot: self.get("payload_depot").unwrap_or(gate.depot),
            clock_courier: clock_courier?,
            relay: relay?,
            forwarder: forwarder?,
            shifter: shifter?,
            adder: adder?,
            selector: selector?,
            keeper: keeper?,
            payload_courier: payload_courier?,
            operand_source: operand_source?,
            operand_depot: operand_depot?,
            payload_source: payload_source?,
            valve: valve?,
            beacons: beacons?,
            clock_link: clock_link?,
            a_link: a_link?,
            b_link: b_link?,
            sum_link: sum_link?,
            choice_link: choice_link?,
        })
    }

    fn bloom(self) -> Option<BloomRoles> {
        const EACH: &str = "that of berth 0, then that of berth 1";
        let (item, usual) = (self.item.with_keys(&BLOOM_KEYS), BloomRoles::standard());
        let [builder_a, builder_b, selector, relay] =
            ["builder_a", "builder_b", "selector", "relay"].map(|key| self.need(key));
        let [report_links, feedback_links, command_links] =
            ["report_links", "feedback_links", "command_links"].map(|key| self.pair(key, EACH));
        let (depots, beacon) = (self.pair("depots", EACH), self.need("beacon"));
        let (sources, blueprints) =
            (self.pair::<SourceId>("sources", EACH), self.pair::<BlueprintId>("blueprints", EACH));
        let (world, sources, blueprints) = (self.scope.experiment, sources?, blueprints?);
        let both = |[first, second]: [Option<SparkId>; 2]| Some([first?, second?]);
        let [trial_parcels, confirmation_parcels] =
            [("trial_parcels", 0), ("confirmation_parcels", 1)].map(|(key, at)| {
                let spark = |id: SourceId| {
                    Some(world.sources[self.scope.position(Kind::Source, id.0)?].sparks.get(at)?.id)
                };
                self.or_implied(key, both(sources.map(spark)), || {
                    both(item.need(key)?.array(EACH)?.map(|id| id.number().map(SparkId)))
                })
            });
        let child = |id: BlueprintId| {
            Some(world.blueprints()[self.scope.position(Kind::Blueprint, id.0)?].body.cell.id)
        };
        let children = [child(blueprints[0])?, child(blueprints[1])?];
        let rule = |rule: Item| {
            let problem = || {
                Diagnostic::error("out_of_range", "there is no rule 0")
                    .with_hint("the first rule is 1")
            };
            rule.number::<u8>()?.checked_sub(1).or_else(|| rule.refuse_with(problem))
        };
        let edited_rules = item
            .get("edited_rules")
            .and_then(Item::list)
            .map(|rules| rules.filter_map(rule).collect());
        let hash = |hash: Item| {
            let problem = |error| {
                Diagnostic::error("invalid_contract", format!("{error}"))
                    .with_hint("correct it, or leave it out")
            };
            hash.text()?.parse().map_or_else(|error| hash.refuse_with(|| problem(error)), Some)
        };
        Some(BloomRoles {
            gate: item.number_or("gate", usual.gate),
            resting: item.number_or("resting", usual.resting),
            edited_rules: edited_rules.unwrap_or(usual.edited_rules),
            seed_hash: item.get("seed_hash").and_then(hash),
            children: self
                .or_implied("children", Some(children), || self.pair("children", EACH))?,
            sources,
            blueprints,
            builder_a: builder_a?,
            builder_b: builder_b?,
            selector: selector?,
            relay: relay?,
            depots: depots?,
            trial_parcels: trial_parcels?,
            confirmation_parcels: confirmation_parcels?,
            report_links: report_links?,
            feedback_links: feedback_links?,
            command_links: command_links?,
            beacon: beacon?,
        })
    }

    fn construction(self) -> Option<ConstructionRoles> {
        self.item.with_keys(&CONSTRUCTION_KEYS);
        let (builder, built) = (self.need("builder"), self.built("blueprint", "child"));
        Some(ConstructionRoles {
            stock: self.get("stock"),
            courier: self.get("courier"),
            relay: self.get("relay"),
            valve: self.get("valve"),
            builder: builder?,
            child: built?.1,
            blueprint: built?.0,
        })
    }
}
