//! WORLDLINE's signed bundle, under its own release policy.

use std::path::Path;

use crewlab_evidence::{Bundle, Policy, PublicKey, Release};
use crewlab_source::Source;
use serde_json::{Value, json};

use super::{Tally, read_json};
use crate::Result;

pub(super) fn check(shared: &Path, tally: &mut Tally) -> Result<()> {
    let directory = shared.join("worldline/evidence");
    let recorded: Value = read_json(&directory.join("expected.json"))?;
    for row in recorded["authorizations"].as_array().ok_or("no authorizations")? {
        let text = |key: &str| row[key].as_str().ok_or(format!("a row lacks `{key}`"));
        let mut document: Value = read_json(&directory.join(text("bundle")?))?;
        if !row["edit"].is_null() {
            add(&mut document, &row["edit"]).ok_or("an edit is not the `add` of a key")?;
        }
        let bundle = Bundle::read(&Source::new(text("bundle")?, document.to_string()))?;
        let key = PublicKey::read(&Source::read(&directory.join(text("public_key")?))?)?;
        let policy = Policy::read(&Source::read(&directory.join(text("policy")?))?)?;
        let release = Release::new(text("artifact_digest")?, text("evaluated_at")?.parse()?);

        let answer = policy.authorize(&bundle, &key, &release);
        let ids = bundle.verify(&key).record_ids;
        let indices =
            answer.satisfied.iter().map(|one| ids.iter().position(|id| *id == one.record_id));
        let mut ours = json!(answer);
        ours["n_satisfied"] = answer.satisfied.len().into();
        ours["satisfied_indices"] = json!(indices.collect::<Vec<_>>());
        // The sentences in `reasons` are each tool's own; their codes are compared.
        let expected = row["expect"].as_object().into_iter().flatten();
        for (field, recorded) in expected.filter(|(field, _)| *field != "reasons") {
            tally.field(text("id")?, field, recorded, &ours[field]);
        }
    }
    Ok(())
}

fn add(document: &mut Value, edit: &Value) -> Option<()> {
    let (parent, key) = edit["path"].as_str().filter(|_| edit["op"] == "add")?.rsplit_once('/')?;
    document.pointer_mut(parent)?.as_object_mut()?.insert(key.to_owned(), edit["value"].clone());
    Some(())
}
