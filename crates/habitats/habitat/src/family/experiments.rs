//! An experiment in JSON that carries its contract, under the key `contract`.

use crewlab_family::Result;
use crewlab_grade::Contract;
use crewlab_source::Source;
use serde::Deserialize;
use serde_json::value::RawValue;

const KEY: &str = "\"contract\"";

#[derive(Deserialize)]
struct Head<C> {
    contract: C,
}

/// The bare experiment in `source`, and the contract beside it, if there is one. The contract's
/// text becomes spaces, so that every other problem is still reported at its own place.
pub(super) fn split(source: &Source) -> Result<Option<(Source, Contract)>> {
    let text = source.text();
    let head = text.contains(KEY).then(|| serde_json::from_str::<Head<&RawValue>>(text).ok());
    let Some(Head { contract: value }) = head.flatten() else { return Ok(None) };
    let value_start = value.get().as_ptr().addr() - text.as_ptr().addr();
    let Some(mut start) = text[..value_start].rfind(KEY) else { return Ok(None) };
    let mut end = value_start + value.get().len();
    if let Some(before) = text[..start].trim_end().strip_suffix(',') {
        start = before.len();
    } else if let Some(after) = text[end..].trim_start().strip_prefix(',') {
        end = text.len() - after.len();
    }
    let blank = text[start..end].chars().map(|it| if it.is_ascii_whitespace() { it } else { ' ' });
    let bare = [&text[..start], &String::from_iter(blank), &text[end..]].concat();
    Ok(Some((Source::new(source.name(), bare), source.json::<Head<Contract>>()?.contract)))
}
