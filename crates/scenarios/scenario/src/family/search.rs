//! A [`Query`] as a scenario's bounds, or as a plan for one of WORLDLINE's strategies.

use crewlab_explore::{Explorer, MaxFaults};
use crewlab_family::{Error, Exploration, Limits, Query, Result, Strategy};

use crate::baseline::{self, Plan};
use crate::{Bounds, Op, ScenarioModel, parse_duration};

pub(super) fn explore(
    model: &ScenarioModel,
    query: &Query,
    limits: &Limits,
) -> Result<Exploration> {
    let strategy = match query.strategy {
        Strategy::Guided => baseline::Strategy::Guided,
        Strategy::Random => baseline::Strategy::Random,
        Strategy::Exhaustive => {
            let (bounds, model) = (bounds(query)?, narrowed(model, query));
            let search = model.within(&bounds)?.alike(query.counterexamples).limits(limits.clone());
            let found = search.run_with(
                query.apply(Explorer::new(&search), limits).counterexamples(kept(query)),
            )?;
            return Ok(found.into_json());
        }
    };
    let found = plan(query, strategy)?.explore(model, query.apply(Explorer::new(model), limits))?;
    Ok(found.into_json())
}

/// Every distinct way is reported, and a large scenario has many.
fn kept(query: &Query) -> usize {
    query.counterexamples.unwrap_or(1000)
}

/// Faults that only an unwatched invariant could feel need not be tried.
fn narrowed(model: &ScenarioModel, query: &Query) -> ScenarioModel {
    let ids = query.verdicts.iter().map(String::as_str).filter(|id| *id != crate::NOT_VACUOUS);
    let narrowed = model.checking(ids).ok().filter(|_| !query.verdicts.is_empty());
    narrowed.unwrap_or_else(|| model.clone())
}

fn bounds(query: &Query) -> Result<Bounds> {
    if query.bounds.contains_key("schedule_size") {
        return Err(Error::usage(
            "--schedule-size is for guided and random draws",
            "use --max-faults",
        ));
    }
    let ops: Vec<(&str, Op)> = Op::ALL.iter().map(|&op| (op.name(), op)).collect();
    let mut bounds = Bounds::default();
    bounds.ops = query.kinds_among(&ops)?.unwrap_or_default();
    bounds.event_kinds = query.bound("events")?;
    bounds.roles = query.bound("roles")?;
    bounds.fields = query.bound("fields")?;
    bounds.max_faults = match query.max_faults {
        Some(MaxFaults::UpTo(most)) => most,
        Some(MaxFaults::Any) => u32::MAX,
        None => bounds.max_faults,
    };
    if let Some(text) = &query.max_delay {
        // A bare 60 would be 60 nanoseconds, and would prove nearly anything.
        let duration =
            parse_duration(text).filter(|&most| most == 0 || text.trim().parse::<i64>().is_err());
        let refusal = || {
            Error::usage(
                format!("--max-delay `{text}` is not a duration"),
                "write it with its unit, like 60s, 1.5m or 200ms",
            )
        };
        bounds.max_delay_ns = Some(duration.ok_or_else(refusal)?);
    }
    Ok(bounds)
}

fn plan(query: &Query, strategy: baseline::Strategy) -> Result<Plan> {
    let names = [
        query.kinds.clone(),
        query.bound("events")?,
        query.bound("roles")?,
        query.bound("fields")?,
    ];
    if query.max_delay.is_some()
        || query.max_faults.is_some()
        || names.iter().any(|names| !names.is_empty())
    {
        let message = "guided and random draw from WORLDLINE's fixed pool, which takes no bounds";
        return Err(Error::usage(
            message,
            "leave out --strategy, or use --budget and --schedule-size alone",
        ));
    }
    let mut plan = Plan::new(strategy, query.seed.unwrap_or(0));
    plan.budget =
        query.budget.map_or(plan.budget, |budget| budget.try_into().unwrap_or(usize::MAX));
    plan.schedule_size = query
        .bound::<Option<u32>>("schedule-size")?
        .map_or(plan.schedule_size, |size| size as usize);
    Ok(plan)
}
