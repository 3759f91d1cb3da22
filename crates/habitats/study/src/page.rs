//! A study, or a ranking over several, as a page.

use crewlab_view::{Page, script};
use serde_json::json;

use crate::{Ranking, Summary};

impl Summary {
    /// A page of its selection, its transfer trials and its controls.
    pub fn page(&self) -> Page {
        let given_up = |arm: &crate::ArmResult| {
            Vec::from_iter(arm.slots.iter().filter(|it| it.is_given_up()).map(|it| it.sequence))
        };
        let mut data = json!(self);
        for (index, arm) in self.arms.iter().enumerate() {
            data["arms"][index]["given_up"] = json!(given_up(arm));
        }
        Page::other(&self.name, script!("study" in "../page/": "index"), &data)
    }
}

impl Ranking {
    /// A page of its tables.
    pub fn page(&self) -> Page {
        Page::other("Ranking", script!("ranking" in "../page/": "ranking"), self)
    }
}
