//! From the text of a colony file to its plan. Receipts store the text, so defaults never change.

mod checker;
mod contents;
mod syntax;
mod terrain;

use std::collections::BTreeMap;

use crewlab_haul::{Limits, Reserve};
use crewlab_source::{Diagnostic, Diagnostics, Source};

use self::checker::Checker;
use self::syntax::{Counters, File, Header, Name, Number, Reservations};
use crate::plan::{Plan, Planner};
use crate::site::{Facts, Site};
use crate::{Offer, Order};

const TICKS_MAX: u64 = 10_000_000;

/// The plan, and the file's orders by tick.
pub(crate) fn load(source: &Source) -> Result<(Plan, BTreeMap<u64, Vec<Order>>), Diagnostics> {
    let file = source.toml::<File>();
    let version = match &file {
        Ok(file) => file.version.clone(),
        Err(_) => source.toml::<Header>().ok().and_then(|header| header.version),
    };
    if let Some(version) = version.filter(|version| *version.get_ref() != 1) {
        return Err(unsupported_version(*version.get_ref()).at(source, version.span()).into());
    }
    let (file, mut checker) = (file.map_err(or_misplaced)?, Checker::new(source));
    let mut plan = settings(&mut checker, source, &file);
    checker.stop_on_problems()?;
    contents::read(&mut checker, &file, &mut plan);
    checker.stop_on_problems()?;
    let orders = orders(&mut checker, &file, Facts { plan: &plan, site: &Site::new(&plan) });
    checker.stop_on_problems()?;
    Ok((plan, orders))
}

/// A setting that is added at the end of a file falls into its last table, where it is unknown.
fn or_misplaced(problem: Diagnostic) -> Diagnostic {
    match (&*problem.message, problem.hint.clone()) {
        ("unknown key `ticks`" | "unknown key `map`" | "unknown key `version`", Some(hint)) => {
            problem
                .with_hint(format!("a setting of the colony goes above the first table; or {hint}"))
        }
        _ => problem,
    }
}

pub(crate) fn unsupported_version(version: i64) -> Diagnostic {
    Diagnostic::error("unsupported_version", format!("this colony has version {version}"))
        .with_hint("this crewlab reads version 1")
}

/// A plan with nothing on its map yet.
fn settings(checker: &mut Checker<'_>, source: &Source, file: &File) -> Plan {
    let (grid, amenities) = terrain::read(checker, file);
    let limits = limits(checker, file);
    let time_limits = limits.time_limit.clone();
    let usual_time_limit = 600.clamp(*time_limits.start(), *time_limits.end());
    Plan {
        text: source.text().to_owned(),
        name: file.name.as_ref().map_or_else(|| "colony".to_owned(), |name| checker.name(name)),
        ticks: checker.or("ticks", &file.ticks, 1..=TICKS_MAX, 10_000),
        grid,
        amenities,
        limits,
        planner: Planner {
            automatic: file.planner.automatic,
            offers_counters_back: file.planner.counters == Counters::OfferBack,
            every: checker.or("every", &file.planner.every, 1..=TICKS_MAX, 10),
            sight: checker.or("sight", &file.planner.sight, 1..=256, 40),
            time_limit: checker.or(
                "time_limit",
                &file.planner.time_limit,
                time_limits,
                usual_time_limit,
            ),
        },
        food_ticks: checker.or("food_ticks", &file.needs.food_ticks, 2..=TICKS_MAX, 40),
        rest_ticks: checker.or("rest_ticks", &file.needs.rest_ticks, 2..=TICKS_MAX, 60),
        items: Vec::new(),
        pawns: Vec::new(),
        pawn_ids: Default::default(),
        piles: Vec::new(),
        pile_ids: Default::default(),
        piles_nearby: Default::default(),
        cells: Vec::new(),
    }
}

fn limits(checker: &mut Checker<'_>, file: &File) -> Limits {
    let (typed, mut limits) = (&file.limits, Limits::default());
    let longest = checker.or("time_limit_max", &typed.time_limit_max, 1..=TICKS_MAX, 3_600);
    let shortest =
        checker.or("time_limit_min", &typed.time_limit_min, 1..=longest, longest.min(60));
    limits.time_limit = shortest..=longest;
    limits.quantity_max = checker.or("quantity_max", &typed.quantity_max, 1..=60_000, 25);
    limits.trips_max = checker.or("trips_max", &typed.trips_max, 1..=1_000, 3);
    limits.revisions_max = checker.or("revisions_max", &typed.revisions_max, 0..=100, 2);
    limits.need_min = checker.or("need_min", &typed.need_min, 0..=100, 35);
    limits.reply_ticks = checker.or("reply_ticks", &typed.reply_ticks, 1..=TICKS_MAX, 30);
    limits.resend_ticks = checker.or("resend_ticks", &typed.resend_ticks, 1..=TICKS_MAX, 10);
    limits.calls_max = checker.or("calls_max", &typed.calls_max, 0..=1_000_000_000, 1_000);
    limits.salience_min = checker.or("salience_min", &typed.salience_min, 0..=101, 50);
    if file.planner.reservations == Reservations::Ignore {
        limits.reserve = Reserve::AtDispatch;
    }
    limits
}

/// Within a tick: retractions, withdrawals, then offers, so that a pawn can be freed and asked anew.
fn orders(checker: &mut Checker<'_>, file: &File, facts: Facts<'_>) -> BTreeMap<u64, Vec<Order>> {
    let when = |checker: &mut Checker<'_>, pawn: &Name, tick: Option<&Number>| {
        if !checker.is_full()
            && let Err(unknown) = facts.plan.pawn_named(pawn.get_ref())
        {
            checker.report(pawn.span(), unknown);
        }
        tick.map_or(0, |tick| checker.number("tick", tick, 0..=facts.plan.ticks - 1))
    };
    let mut orders = BTreeMap::<u64, Vec<Order>>::new();
    for it in &file.retractions {
        let tick = when(checker, &it.pawn, Some(&it.tick));
        orders.entry(tick).or_default().push(Order::Retract(it.pawn.get_ref().clone()));
    }
    for it in &file.withdrawals {
        let tick = when(checker, &it.pawn, Some(&it.tick));
        orders.entry(tick).or_default().push(Order::Withdraw(it.pawn.get_ref().clone()));
    }
    for it in &file.offers {
        check_places(checker, facts, it);
        let tick = when(checker, &it.pawn, it.tick.as_ref());
        orders.entry(tick).or_default().push(Order::Offer(offer(checker, facts, it)));
    }
    orders
}

fn offer(checker: &mut Checker<'_>, facts: Facts<'_>, typed: &syntax::Offer) -> Offer {
    let limits = &facts.plan.limits;
    let time_limit = typed.time_limit.as_ref();
    Offer {
        pawn: typed.pawn.get_ref().clone(),
        stack: typed.stack.get_ref().clone(),
        cell: typed.cell.as_ref().map(|cell| cell.get_ref().clone()),
        quantity: checker.number("quantity", &typed.quantity, 1..=limits.quantity_max),
        trips: checker.or("trips", &typed.trips, 1..=limits.trips_max, 1),
        time_limit: time_limit
            .map(|ticks| checker.number("time_limit", ticks, limits.time_limit.clone())),
    }
}

fn check_places(checker: &mut Checker<'_>, facts: Facts<'_>, offer: &syntax::Offer) {
    // Cargo that is put down during the run cannot be looked for yet.
    if checker.is_full() || offer.stack.get_ref().contains('@') {
        return;
    }
    let stack = match facts.pile_or_hint(offer.stack.get_ref(), "stack") {
        Ok(stack) => stack,
        Err(unknown) => return checker.report(offer.stack.span(), unknown),
    };
    match &offer.cell {
        Some(cell) => {
            if let Err(problem) = facts.cell_for(stack, cell.get_ref()) {
                checker.report(cell.span(), problem);
            }
        }
        None if facts.plan.cells[facts.pile(stack).item.0 as usize].is_empty() => {
            let message = format!("no stockpile stores {}", facts.item_name(stack));
            let hint = "add one, or give the stack the right `item`";
            checker.refuse(offer.stack.span(), "no_cell", &message, hint);
        }
        None => {}
    }
}
