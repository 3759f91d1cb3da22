//! The table of steps: a program is asked each question once.

use std::sync::Arc;

use itertools::Itertools;

use crate::error::excerpt;
use crate::validate::{check_description, check_reply};
use crate::{Description, Error, Json, Map, Program, Reply, Request, Set};

/// How many requests are put to a program at once.
const BATCH: usize = 4096;

/// A program, and all that it has answered so far.
pub(crate) struct Table<'p> {
    pub(crate) program: &'p dyn Program,
    pub(crate) description: Arc<Description>,
    /// The place in `replies` of the reply to each request, in the order asked.
    steps: Map<Request, u32>,
    replies: Set<Reply>,
    /// The canonical form of each text that the program has written.
    values: Map<Json, Json>,
    /// How many of `steps` have been asked a second time.
    confirmed: usize,
    bytes: usize,
}

impl<'p> Table<'p> {
    pub(crate) fn new(program: &'p dyn Program) -> Result<Self, Error> {
        let mut description = program.description().clone();
        check_description(&description)?;
        for forged in &mut description.forgeries {
            forged.body = (forged.body.canonical())
                .map_err(|error| Error::Description(format!("has a forgery in which {error}")))?;
        }
        Ok(Self {
            program,
            description: Arc::new(description),
            steps: Map::default(),
            replies: Set::default(),
            values: Map::default(),
            confirmed: 0,
            bytes: 0,
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.steps.len()
    }

    /// How many of its steps, from the first, have been asked twice.
    pub(crate) fn confirmed(&self) -> usize {
        self.confirmed
    }

    /// About how much memory it holds.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Request, &Reply)> {
        self.steps.iter().map(|(request, reply)| (request, &self.replies[*reply as usize]))
    }

    /// The replies to `requests`. The program is asked about those that are new.
    pub(crate) fn ask(&mut self, requests: Vec<Request>) -> Result<Vec<&Reply>, Error> {
        let known = self.steps.len();
        let places: Vec<usize> = (requests.into_iter())
            .map(|request| {
                let entry = self.steps.entry(request);
                let place = entry.index();
                entry.or_default();
                place
            })
            .collect();
        if let Err(error) = self.fill(known) {
            self.steps.truncate(known);
            return Err(error);
        }
        Ok(places.into_iter().map(|place| &self.replies[self.steps[place] as usize]).collect())
    }

    pub(crate) fn ask_one(&mut self, request: Request) -> Result<&Reply, Error> {
        Ok(self.ask(vec![request])?[0])
    }

    fn fill(&mut self, from: usize) -> Result<(), Error> {
        for start in (from..self.steps.len()).step_by(BATCH) {
            let batch = start..self.steps.len().min(start + BATCH);
            let replies = self.program.answer(&self.steps[batch.clone()].keys().collect_vec())?;
            assert_eq!(replies.len(), batch.len(), "a program gives one reply for each request");
            for (place, reply) in batch.zip(replies) {
                let reply = self.admit(place, reply)?;
                let weight = weigh(&reply);
                let (number, is_new) = self.replies.insert_full(reply);
                self.steps[place] = number as u32;
                self.bytes += size_of::<Request>() + 32 + if is_new { weight } else { 0 };
            }
        }
        Ok(())
    }

    /// Puts the first `count` requests to a second copy of the program, last first, and compares.
    pub(crate) fn confirm(&mut self, count: usize) -> Result<(), Error> {
        for batch in (self.confirmed..count).rev().collect_vec().chunks(BATCH) {
            let requests = batch.iter().map(|place| self.request(*place)).collect_vec();
            for (place, second) in batch.iter().zip_eq(self.program.answer_again(&requests)?) {
                let second = self.admit(*place, second)?;
                let first = &self.replies[self.steps[*place] as usize];
                if *first != second {
                    let request = excerpt(self.request(*place));
                    return Err(Error::Impure {
                        request,
                        first: excerpt(first),
                        second: excerpt(second),
                    });
                }
            }
        }
        self.confirmed = self.confirmed.max(count);
        Ok(())
    }

    fn request(&self, place: usize) -> &Request {
        self.steps.get_index(place).expect("it has been asked").0
    }

    /// Checks the reply to the request at `place`, and makes its values canonical.
    fn admit(&mut self, place: usize, mut reply: Reply) -> Result<Reply, Error> {
        check_reply(&self.description, &self.request(place).who, &reply)
            .and_then(|()| self.tidy(&mut reply).map_err(|error| error.to_string()))
            .map_err(|problem| Error::program(problem, self.request(place)))?;
        Ok(reply)
    }

    fn tidy(&mut self, reply: &mut Reply) -> serde_json::Result<()> {
        let bodies = reply.send.iter_mut().map(|message| &mut message.body);
        for value in
            (reply.state.iter_mut().chain(&mut reply.disk)).chain(bodies).chain(&mut reply.facts)
        {
            *value = match self.values.get(value) {
                Some(canonical) => canonical.clone(),
                None => {
                    let canonical = value.canonical()?;
                    self.bytes += 2 * value.text().len() + 96;
                    self.values.insert(value.clone(), canonical.clone());
                    canonical
                }
            };
        }
        (reply.either.iter_mut().flatten().chain(&mut reply.cuts))
            .try_for_each(|part| self.tidy(part))
    }
}

fn weigh(reply: &Reply) -> usize {
    let items = reply.send.len() + reply.facts.len() + reply.set.len() + reply.cancel.len();
    let parts = reply.either.iter().flatten().chain(&reply.cuts);
    size_of::<Reply>() + 16 + 96 * items + parts.map(weigh).sum::<usize>()
}
