//! One program's protocol, with some of its nodes taken from another.

use std::sync::Arc;

use itertools::Itertools;

use crate::{Description, Error, Name, Program, Reply, Request};

/// The description, the monitors and all other nodes are the judge's.
pub(super) struct Splice {
    judge: Arc<dyn Program>,
    candidate: Arc<dyn Program>,
    replaced: Vec<Name>,
}

impl Splice {
    pub(super) fn new(
        judge: Arc<dyn Program>,
        candidate: Arc<dyn Program>,
        replaced: Vec<Name>,
    ) -> Result<Self, Error> {
        for (whose, nodes) in [
            ("the protocol", &judge.description().nodes),
            ("the program that replaces it", &candidate.description().nodes),
        ] {
            if let Some(name) = replaced.iter().find(|name| !nodes.contains(name)) {
                return Err(Error::Space(format!(
                    "`{name}` is not a node of {whose}, which has {}",
                    nodes.iter().join(", ")
                )));
            }
        }
        Ok(Self { judge, candidate, replaced })
    }

    fn ask(
        &self,
        requests: &[&Request],
        ask: impl Fn(&dyn Program, &[&Request]) -> Result<Vec<Reply>, Error>,
    ) -> Result<Vec<Reply>, Error> {
        let is_replaced = |request: &&Request| self.replaced.contains(&request.who);
        let (theirs, ours): (Vec<_>, Vec<_>) = requests.iter().copied().partition(is_replaced);
        let ask = |program: &dyn Program, requests: &[&Request]| {
            if requests.is_empty() { Ok(Vec::new()) } else { ask(program, requests) }
        };
        let mut theirs = ask(&*self.candidate, &theirs)?.into_iter().map(without_bounds);
        let mut ours = ask(&*self.judge, &ours)?.into_iter();
        Ok(requests
            .iter()
            .filter_map(|request| if is_replaced(request) { theirs.next() } else { ours.next() })
            .collect())
    }
}

/// A bound ends a run with no verdict, so a candidate could hide each of its failures behind one.
fn without_bounds(mut reply: Reply) -> Reply {
    let excuse =
        reply.bound.take().map(|why| format!("a node under test may not bound the search ({why})"));
    reply.error = reply.error.or(excuse);
    reply.either = reply.either.map(|choices| choices.into_iter().map(without_bounds).collect());
    reply
}

impl Program for Splice {
    fn description(&self) -> &Description {
        self.judge.description()
    }

    fn answer(&self, requests: &[&Request]) -> Result<Vec<Reply>, Error> {
        self.ask(requests, |program, requests| program.answer(requests))
    }

    fn answer_again(&self, requests: &[&Request]) -> Result<Vec<Reply>, Error> {
        self.ask(requests, |program, requests| program.answer_again(requests))
    }
}
