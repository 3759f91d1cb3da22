//! A protocol's program at the other end of the wire.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crewlab_family::Host;
use itertools::Itertools;

use super::instance::Instance;
use crate::{Description, Error, Program, Reply, Request};

/// A batch of this many requests is worth another copy of the program.
const REQUESTS_PER_COPY: usize = 400;
const COPIES_MAX: usize = 8;

/// Two sets of copies of one command: one answers, and the other answers again.
pub(super) struct Remote {
    launch: Box<dyn Fn() -> Result<Instance, Error> + Send + Sync>,
    description: Description,
    copies: [Mutex<Vec<Instance>>; 2],
}

impl Remote {
    /// Starts `words`, which may stay silent for `patience` at most.
    pub(super) fn start(
        host: Arc<dyn Host>,
        words: Vec<String>,
        patience: Duration,
    ) -> Result<Self, Error> {
        let launch = Box::new(move || match host.start(&words) {
            Ok(program) => Ok(Instance::new(program, patience)),
            Err(error) => {
                let name = words.first().map_or("", String::as_str);
                Err(Error::program(
                    format!("`{name}` cannot be started: {error}"),
                    Request::DESCRIBE,
                ))
            }
        });
        // Both start now, so that their start-up times overlap.
        let (mut first, second) = (launch()?, launch()?);
        let description = first.description()?.clone();
        Ok(Self { launch, description, copies: [first, second].map(|copy| Mutex::new(vec![copy])) })
    }

    fn ask(&self, set: usize, requests: &[&Request]) -> Result<Vec<Reply>, Error> {
        let mut copies = self.copies[set].lock().unwrap_or_else(PoisonError::into_inner);
        let threads =
            if crate::has_threads() { rayon::current_num_threads().min(COPIES_MAX) } else { 1 };
        while copies.len() < (requests.len() / REQUESTS_PER_COPY).clamp(1, threads) {
            copies.push((self.launch)()?);
        }
        let ask = |copy: &mut Instance, requests: &[&Request]| {
            let own = copy.description()?;
            if *own != self.description {
                let [first, second] = [&self.description, own]
                    .map(|one| crate::error::excerpt(crate::Json::of(one).unwrap_or_default()));
                return Err(Error::Impure { request: Request::DESCRIBE.to_owned(), first, second });
            }
            copy.answer(requests)
        };
        let share = requests.len().div_ceil(copies.len()).max(REQUESTS_PER_COPY / 8);
        let replies = if requests.len() <= share {
            ask(&mut copies[0], requests)
        } else {
            thread::scope(|scope| {
                let shares = copies.iter_mut().zip(requests.chunks(share));
                let asking: Vec<_> = shares
                    .map(|(copy, requests)| scope.spawn(move || ask(copy, requests)))
                    .collect();
                let answers =
                    asking.into_iter().map(|thread| thread.join().expect("asking does not panic"));
                answers.flatten_ok().collect()
            })
        };
        // A copy that failed may be out of step.
        replies.inspect_err(|_| copies.clear())
    }
}

impl Program for Remote {
    fn description(&self) -> &Description {
        &self.description
    }

    fn answer(&self, requests: &[&Request]) -> Result<Vec<Reply>, Error> {
        self.ask(0, requests)
    }

    fn answer_again(&self, requests: &[&Request]) -> Result<Vec<Reply>, Error> {
        self.ask(1, requests)
    }
}
