//! Whatever a program answers, its search ends in a result or a refusal, and its proof is true.
#![no_main]

use crewlab_protocol::{Description, Error, Limits, Program, Reply, Request, Search};

/// The first line describes a protocol, and each later one is a reply.
struct Script(Description, Vec<Reply>);

impl Program for Script {
    fn description(&self) -> &Description {
        &self.0
    }

    fn answer(&self, requests: &[&Request]) -> Result<Vec<Reply>, Error> {
        let reply = |request: &&Request| {
            let line = request.to_string();
            assert_eq!(serde_json::from_str::<Request>(&line).unwrap(), **request);
            // Equal requests must get equal replies.
            let place = line.bytes().map(usize::from).sum::<usize>() % (self.1.len() + 1);
            self.1.get(place).cloned().unwrap_or_default()
        };
        Ok(requests.iter().map(reply).collect())
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.lines();
    let Some(Ok(description)) = lines.next().map(serde_json::from_str) else { return };
    let replies = lines.filter_map(|line| serde_json::from_str(line).ok());
    let script = Script(description, replies.collect());
    let limits = Limits::default().threads(1);
    let search = Search::new(&script).limits(limits.clone().steps(300));
    if let Ok((found, proof)) = search.record() {
        assert_eq!(proof.verify(&limits).unwrap().result, found.result);
    }
});
