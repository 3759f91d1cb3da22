//! A search as a page.

use crewlab_view::{Page, script};
use serde_json::json;

use crate::{Findings, Row};

impl Findings {
    /// A page of how the search went, what each tolerance costs, and the programs that won.
    pub fn page(&self, title: &str) -> Page {
        let crew = |row: &Row| {
            Vec::from_iter(row.programs.iter().map(|it| (it.role.clone(), it.program.to_string())))
        };
        let mut data = json!(self);
        data["crews"] = json!(Vec::from_iter(self.rows.iter().map(crew)));
        Page::other(title, script!("search" in "../page/": "index"), &data)
    }
}
