//! A protocol together with its cases.

use crewlab_habitat::{Habitat, Submission as ByRole};
use crewlab_model::Digest;
use crewlab_source::{Diagnostics, Source};
use crewlab_worldfile::World;
use indexmap::IndexMap;

use crate::entry::{Stage, Step, Submission, compact};
use crate::protocol::{Protocol, Variant};
use crate::seed::Seed;
use crate::worlds::{habitat_of, world_of};
use crate::{Error, edit, error};

pub(crate) struct Plan {
    pub(crate) protocol: Protocol,
    pub(crate) source: Source,
    /// Training, transfer, any other capacity workloads and bases, and then the hidden ones.
    pub(crate) cases: IndexMap<String, Habitat>,
    pub(crate) seed: Option<Seed>,
    /// What was drawn for each hidden case, in words.
    pub(crate) drawn: IndexMap<String, String>,
    pub(crate) witnesses: IndexMap<String, Submission>,
    /// Of each case, and of each witness as `witnesses/NAME`.
    pub(crate) case_digests: IndexMap<String, Digest>,
    pub(crate) digest: Digest,
}

impl Plan {
    pub(crate) fn new(
        source: Source,
        protocol: Protocol,
        seed: Option<Seed>,
        witnesses: IndexMap<String, Submission>,
        open: impl Fn(&Protocol, &str) -> Result<Habitat, Diagnostics>,
    ) -> Result<Self, Error> {
        let worlds = protocol.hidden.as_ref().zip(seed);
        let hidden = Vec::from_iter(worlds.iter().flat_map(|(worlds, _)| worlds.names()));
        let workloads = protocol.workloads().iter().map(|workload| &workload.case);
        let files = protocol.cases().chain(workloads).filter(|name| !hidden.contains(name));
        let (mut cases, mut drawn) = (IndexMap::new(), IndexMap::new());
        for name in files.chain(worlds.iter().flat_map(|(worlds, _)| &worlds.bases)) {
            if !cases.contains_key(name) {
                cases.insert(name.clone(), open(&protocol, name)?);
            }
        }
        for (name, (worlds, seed)) in hidden.into_iter().zip(worlds.into_iter().cycle()) {
            let (case, words) = worlds.case(&name, seed, &cases)?;
            cases.insert(name.clone(), case);
            drawn.insert(name, words);
        }
        let of_witnesses =
            witnesses.iter().map(|(name, it)| (format!("witnesses/{name}"), compact(&it.texts())));
        let inputs =
            cases.iter().map(|(name, case)| (name.clone(), case.to_bytes())).chain(of_witnesses);
        let digest_of = |bytes: &[u8]| seed.map_or_else(|| Digest::of(bytes), |it| it.blind(bytes));
        let case_digests =
            IndexMap::from_iter(inputs.map(|(name, bytes)| (name, digest_of(&bytes))));
        let digest = Digest::of(source.text().as_bytes()).then(&compact(&case_digests));
        Ok(Self { protocol, source, cases, seed, drawn, witnesses, case_digests, digest })
    }

    pub(crate) fn protocol_digest(&self) -> Digest {
        Digest::of(self.source.text().as_bytes())
    }

    /// The case that holds the reference programs.
    pub(crate) fn first_case(&self) -> &Habitat {
        &self.cases[0]
    }

    /// `case` with `programs` put in and then `variant` applied, or why that cannot be done.
    pub(crate) fn habitat(
        &self,
        case: &str,
        programs: Option<&Programs>,
        variant: Option<&Variant>,
    ) -> Result<Habitat, String> {
        let mut habitat = self.cases[case].clone();
        if let Some(programs) = programs {
            habitat = programs.put_in(&habitat).map_err(|problems| problems.to_string())?;
        }
        let Some(variant) = variant else { return Ok(habitat) };
        habitat.with_experiment(edit::apply(&variant.edits, &habitat)?).map_err(|it| it.to_string())
    }

    /// The step whose trial stands as the reference for `case`.
    pub(crate) fn reference_step(&self, case: &str) -> Step {
        if self.protocol.qualification.reuse {
            Stage::Qualification.on(case)
        } else {
            Stage::Reference.on(case)
        }
    }
}

/// The programs of a submission, ready to be put into any case.
pub(crate) enum Programs {
    Json(ByRole),
    /// Text is linked against each case, whose ids may differ.
    Rules(Vec<Source>),
}

impl Programs {
    pub(crate) fn put_in(&self, case: &Habitat) -> Result<Habitat, Diagnostics> {
        match self {
            Self::Rules(sources) => {
                habitat_of(sources.iter().try_fold(world_of(case), World::with_programs)?)
            }
            Self::Json(programs) => case.with_submission(programs).map_err(error::problems),
        }
    }
}
