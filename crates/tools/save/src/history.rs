//! A history in memory, and the rules for what may be added to it.

use std::collections::BTreeMap;

use crewlab_model::Digest;

use crate::{Guard, Request, RequestId, SaveError};

const CHAIN_SEED: &[u8] = b"crewlab save 1";

/// An input and the requests made of it. Only the last request can be pending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct History {
    kind: String,
    input: Vec<u8>,
    requests: Vec<Request>,
    index_of: BTreeMap<RequestId, usize>,
    /// One link of the chain for each revision.
    digests: Vec<Digest>,
}

/// What a history makes of a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Admission {
    /// It is new. Check that the command makes sense, then begin it under this id.
    New(RequestId),
    /// It is the pending request. Run it and complete it.
    Pending,
    /// It is the request at this index, done before. Give the same answer again.
    Completed(usize),
}

/// One revision, as the journal stores it.
pub(crate) struct Record<'a> {
    pub(crate) revision: u64,
    /// The kind at revision 0; afterwards the request's id.
    pub(crate) name: &'a str,
    pub(crate) body: &'a [u8],
    pub(crate) digest: Digest,
}

impl History {
    /// A history at revision 0. `kind` says which program can replay it, and in which encoding:
    /// `habitat/1`, say.
    pub fn new(kind: impl Into<String>, input: Vec<u8>) -> Self {
        let kind = kind.into();
        let digests = vec![link(Digest::of(CHAIN_SEED), &kind, &input)];
        Self { kind, input, requests: Vec::new(), index_of: BTreeMap::new(), digests }
    }

    /// Which program can replay it.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    pub(crate) fn of_kind(self, expected: &str) -> Result<Self, SaveError> {
        if self.kind != expected {
            return Err(SaveError::WrongKind { found: self.kind, expected: expected.into() });
        }
        Ok(self)
    }

    /// What it started from.
    pub fn input(&self) -> &[u8] {
        &self.input
    }

    /// Every request, oldest first, a pending one included.
    pub fn requests(&self) -> &[Request] {
        &self.requests
    }

    /// The request that has an intent and no completion.
    pub fn pending(&self) -> Option<&Request> {
        self.requests.last().filter(|request| request.outcome.is_none())
    }

    /// The number of intents and completions. It is odd while a request is pending.
    pub fn revision(&self) -> u64 {
        self.digests.len() as u64 - 1
    }

    /// A digest of the whole history.
    pub fn digest(&self) -> Digest {
        self.digests[self.digests.len() - 1]
    }

    /// Whether this history is `earlier`, or grew from it.
    pub fn starts_with(&self, earlier: &Self) -> bool {
        self.digests.get(earlier.digests.len() - 1) == Some(&earlier.digest())
    }

    /// Decides whether a request is new, pending or done. One with no id is taken for the pending
    /// request if it has the same command.
    ///
    /// # Errors
    /// The id is bound to another command or revision, the revision is stale, or another request
    /// is pending.
    pub fn admit(&self, guard: &Guard, command: &[u8]) -> Result<Admission, SaveError> {
        let repeats = |index: usize| {
            self.requests[index].command == command
                && guard.revision.is_none_or(|revision| revision == 2 * index as u64)
        };
        match &guard.id {
            Some(id) => match self.index_of.get(id) {
                Some(&index) if repeats(index) => return Ok(self.standing(index)),
                Some(&index) => return Err(self.reused(index)),
                None => {}
            },
            None if self.pending().is_some() && repeats(self.requests.len() - 1) => {
                return Ok(Admission::Pending);
            }
            None => {}
        }
        self.expect_revision(guard.revision)?;
        self.expect_rest()?;
        Ok(Admission::New(guard.id.clone().unwrap_or_else(|| self.unused_id())))
    }

    /// Finds the request that a recovery means, without its command: the one named, or else the
    /// pending one. The guard's revision may be that of its intent, or the one before. Never
    /// answers [`Admission::New`].
    ///
    /// # Errors
    /// There is no such request, or the revision is not one of those two.
    pub fn admit_recovery(&self, guard: &Guard) -> Result<Admission, SaveError> {
        let index = match &guard.id {
            Some(id) => self.index_of.get(id).copied(),
            None => self.pending().map(|_| self.requests.len() - 1),
        };
        let Some(index) = index else {
            self.expect_rest()?;
            return Err(SaveError::NothingPending);
        };
        match guard.revision {
            Some(expected) if expected / 2 != index as u64 => Err(SaveError::WrongIntent {
                id: self.requests[index].id.to_string(),
                revision: 2 * index as u64 + 1,
                expected,
            }),
            _ => Ok(self.standing(index)),
        }
    }

    /// Adds an intent, in memory. [`Journal::begin`](crate::Journal::begin) also stores it.
    ///
    /// # Errors
    /// A request is pending, or the id is taken.
    pub fn begin(&mut self, id: RequestId, command: Vec<u8>) -> Result<(), SaveError> {
        self.digests.push(self.intent(&id, &command)?.digest);
        self.index_of.insert(id.clone(), self.requests.len());
        self.requests.push(Request { id, command, outcome: None });
        Ok(())
    }

    /// Completes the pending request, in memory.
    ///
    /// # Errors
    /// Nothing is pending.
    pub fn complete(&mut self, outcome: Vec<u8>) -> Result<(), SaveError> {
        self.digests.push(self.completion(&outcome)?.digest);
        let last = self.requests.len() - 1;
        self.requests[last].outcome = Some(outcome);
        Ok(())
    }

    /// The record that [`begin`](Self::begin) would add.
    pub(crate) fn intent<'a>(
        &self,
        id: &'a RequestId,
        command: &'a [u8],
    ) -> Result<Record<'a>, SaveError> {
        self.expect_rest()?;
        match self.index_of.get(id) {
            Some(&index) => Err(self.reused(index)),
            None => Ok(self.next_record(id, command)),
        }
    }

    /// The record that [`complete`](Self::complete) would add.
    pub(crate) fn completion<'a>(&'a self, outcome: &'a [u8]) -> Result<Record<'a>, SaveError> {
        let pending = self.pending().ok_or(SaveError::NothingPending)?;
        Ok(self.next_record(&pending.id, outcome))
    }

    /// Every revision, from 0.
    pub(crate) fn records(&self) -> impl Iterator<Item = Record<'_>> {
        let requests = self.requests.iter().flat_map(|request| {
            let bodies = std::iter::once(request.command()).chain(request.outcome());
            bodies.map(|body| (request.id.as_str(), body))
        });
        std::iter::once((self.kind(), self.input()))
            .chain(requests)
            .zip((0..).zip(&self.digests))
            .map(|((name, body), (revision, &digest))| Record { revision, name, body, digest })
    }

    fn next_record<'a>(&self, id: &'a RequestId, body: &'a [u8]) -> Record<'a> {
        let name = id.as_str();
        Record {
            revision: self.revision() + 1,
            name,
            body,
            digest: link(self.digest(), name, body),
        }
    }

    fn standing(&self, index: usize) -> Admission {
        match self.requests[index].outcome {
            Some(_) => Admission::Completed(index),
            None => Admission::Pending,
        }
    }

    fn reused(&self, index: usize) -> SaveError {
        SaveError::RequestIdReused {
            id: self.requests[index].id.to_string(),
            revision: 2 * index as u64,
        }
    }

    fn expect_revision(&self, expected: Option<u64>) -> Result<(), SaveError> {
        let current = self.revision();
        match expected {
            Some(expected) if expected != current => {
                Err(SaveError::StaleRevision { expected, current })
            }
            _ => Ok(()),
        }
    }

    fn expect_rest(&self) -> Result<(), SaveError> {
        self.pending().map_or(Ok(()), |it| Err(SaveError::RequestPending { id: it.id.to_string() }))
    }

    fn unused_id(&self) -> RequestId {
        let mut number = self.requests.len() + 1;
        while self.index_of.contains_key(&RequestId::numbered(number)) {
            number += 1;
        }
        RequestId::numbered(number)
    }
}

fn link(previous: Digest, name: &str, body: &[u8]) -> Digest {
    previous.then(name.as_bytes()).then(body)
}
