//! A crew that was found, as Platonik's submission.

use serde_json::{Map, json};

use crate::{Row, Task};

impl Task {
    /// The crew of `row` as JSON: an `id` and the program of each of `roles`,
    /// or one bare program where the only role is the builder.
    pub fn to_submission(&self, row: &Row, roles: &[String]) -> String {
        let id = format!("search-{}", row.work.unwrap_or_default());
        let program = |role: &String| {
            let found = row.programs.iter().find(|found| found.role == *role);
            json!(found.map(|found| &found.program).or(self.starting_program(role)))
        };
        let submission = match roles {
            [only] if only == "builder" => program(only),
            roles => {
                let programs = roles.iter().map(|role| (role.clone(), program(role)));
                Map::from_iter([("id".to_owned(), json!(id))].into_iter().chain(programs)).into()
            }
        };
        format!("{submission:#}\n")
    }
}
