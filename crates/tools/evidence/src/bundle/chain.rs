//! The hash chain over the records, which says where a bundle was changed.

use std::collections::BTreeSet;

use crewlab_source::canonical::{self, CHAIN_START};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Finding, Verification};
use crate::Record;

/// Records stay untyped until the seal holds, so that any edit is a finding and not a parse error.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Chain {
    records: Vec<Value>,
    links: Vec<Link>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Link {
    prev_hash: String,
    hash: String,
}

/// What a signature says of the chain.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Checkpoint {
    first_index: u64,
    last_index: u64,
    root: String,
    sealed_at: String,
}

impl Chain {
    pub(super) fn of(records: &[Record]) -> Self {
        let mut chain = Self { records: Vec::new(), links: Vec::new() };
        for record in records {
            let mut record = json!(record);
            let id = canonical::hash(&record);
            let previous = chain.links.last().map_or(CHAIN_START, |link| &link.hash).to_owned();
            chain.links.push(Link { hash: canonical::link(&previous, &id), prev_hash: previous });
            record["id"] = id.into();
            chain.records.push(record);
        }
        chain
    }

    /// `None` for an empty chain.
    pub(super) fn checkpoint(&self, sealed_at: String) -> Option<Checkpoint> {
        let root = self.links.last()?.hash.clone();
        Some(Checkpoint {
            first_index: 0,
            last_index: self.links.len() as u64 - 1,
            root,
            sealed_at,
        })
    }

    /// Adds the chain's findings to that of the signature, and gives up the records if there are none.
    pub(super) fn verify(
        &self,
        checkpoint: &Checkpoint,
        signer: String,
        bad_seal: Option<Finding>,
    ) -> Verification {
        let sealed = usize::try_from(checkpoint.last_index).unwrap_or(usize::MAX).saturating_add(1);
        let mut findings: Vec<Finding> =
            bad_seal.into_iter().chain(self.miscounts(sealed)).collect();
        let edits = self.edits(sealed);
        findings.extend(if edits.is_empty() { self.breaks(sealed) } else { edits });

        let is_whole = findings.iter().all(|finding| finding.code == "unsealed_tail");
        if is_whole && self.links.get(sealed - 1).is_none_or(|last| last.hash != checkpoint.root) {
            let detail = "the chain does not end where the seal says";
            findings.push(Finding::new("root_mismatch", detail).at(sealed - 1));
        }
        match if findings.is_empty() { self.typed() } else { Err(findings) } {
            Err(findings) => Verification::failed(findings, Some(signer)),
            Ok(records) => Verification {
                ok: true,
                verified_root: Some(checkpoint.root.clone()),
                signer_key_id: Some(signer),
                records,
                record_ids: self.records.iter().map(|record| id_of(record).to_owned()).collect(),
                ..Verification::default()
            },
        }
    }

    fn miscounts(&self, sealed: usize) -> impl Iterator<Item = Finding> {
        let (records, links) = (self.records.len(), self.links.len());
        let count = format!("{sealed} records were sealed, and {records} are here");
        let unlinked = format!("there are {records} records for {links} links");
        [
            (records != links).then(|| Finding::new("record_dropped", unlinked)),
            (records < sealed).then(|| Finding::new("truncated", &count).at(records)),
            (records > sealed).then(|| Finding::new("unsealed_tail", &count).at(sealed)),
        ]
        .into_iter()
        .flatten()
    }

    fn edits(&self, sealed: usize) -> Vec<Finding> {
        let edit = |(index, (record, link)): (usize, (&Value, &Link))| {
            let mut content = record.clone();
            content.as_object_mut().and_then(|fields| fields.remove("id"));
            let what = if canonical::hash(&content) != id_of(record) {
                "has changed since its id was made"
            } else if canonical::link(&link.prev_hash, id_of(record)) != link.hash {
                "is not the record that was chained here"
            } else {
                return None;
            };
            Some(Finding::new("record_edited", format!("{} {what}", name_of(record))).at(index))
        };
        self.records.iter().zip(&self.links).take(sealed).enumerate().filter_map(edit).collect()
    }

    fn breaks(&self, sealed: usize) -> Vec<Finding> {
        let links = &self.links[..sealed.min(self.links.len())];
        let preceding = || std::iter::once(CHAIN_START).chain(links.iter().map(|link| &*link.hash));
        let known: BTreeSet<&str> = preceding().collect();
        let break_at = |(index, ((link, record), before)): (usize, ((&Link, &Value), &str))| {
            let (code, what) = match &*link.prev_hash {
                previous if previous == before => return None,
                previous if known.contains(previous) => ("records_reordered", "is out of order"),
                _ => ("record_dropped", "follows a record that is gone"),
            };
            Some(Finding::new(code, format!("{} {what}", name_of(record))).at(index))
        };
        links.iter().zip(&self.records).zip(preceding()).enumerate().filter_map(break_at).collect()
    }

    fn typed(&self) -> Result<Vec<Record>, Vec<Finding>> {
        let typed = |(index, record)| {
            let malformed = |error| Finding::new("malformed", format!("{error}")).at(index);
            Record::deserialize(record).map_err(|error| vec![malformed(error)])
        };
        self.records.iter().enumerate().map(typed).collect()
    }
}

fn id_of(record: &Value) -> &str {
    record["id"].as_str().unwrap_or_default()
}

fn name_of(record: &Value) -> String {
    format!("the record of `{:.200}`", record["claim"].as_str().unwrap_or_default())
}
