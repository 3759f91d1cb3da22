//! A table of steps that stands in for the program that gave it.

use serde::{Deserialize, Serialize};

use crate::error::excerpt;
use crate::table::Table;
use crate::{Description, Error, Map, Program, Reply, Request};

/// What a program answered. Runs and searches that need no other step can use it as the program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredSteps {
    description: Description,
    #[serde(with = "indexmap::map::serde_seq")]
    steps: Map<Request, Reply>,
}

impl StoredSteps {
    /// The first `count` steps of `table`.
    pub(crate) fn of(table: &Table<'_>, count: usize) -> Self {
        let steps = table
            .iter()
            .take(count)
            .map(|(request, reply)| (request.clone(), reply.clone()))
            .collect();
        Self { description: Description::clone(&table.description), steps }
    }

    /// Each request and its reply.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Request, &Reply)> {
        self.steps.iter()
    }

    /// The first way in which `program` differs from these steps, if it does.
    ///
    /// # Errors
    /// When the program is broken or impure.
    pub fn difference(&self, program: &dyn Program) -> Result<Option<String>, Error> {
        let (mut stored, mut given) = (Table::new(self)?, Table::new(program)?);
        if stored.description != given.description {
            let [was, is] = [&stored, &given]
                .map(|table| crate::Json::of(&table.description).unwrap_or_default());
            return Ok(Some(format!(
                "it describes itself differently\n  stored: {}\n  now:    {}",
                excerpt(was),
                excerpt(is)
            )));
        }
        let requests = || self.steps.keys().cloned().collect();
        let replies = stored.ask(requests())?.into_iter().zip(given.ask(requests())?);
        let difference = self.steps.keys().zip(replies).find(|(_, (was, is))| was != is).map(|(request, (was, is))| {
            let [request, was, is] = [excerpt(request), excerpt(was), excerpt(is)];
            format!("it answers differently\n  request: {request}\n  stored:  {was}\n  now:     {is}")
        });
        given.confirm(given.len())?;
        Ok(difference)
    }
}

impl Program for StoredSteps {
    fn description(&self) -> &Description {
        &self.description
    }

    fn answer(&self, requests: &[&Request]) -> Result<Vec<Reply>, Error> {
        let look_up = |request: &&Request| {
            self.steps.get(*request).cloned().ok_or_else(|| Error::MissingStep(excerpt(request)))
        };
        requests.iter().map(look_up).collect()
    }
}
