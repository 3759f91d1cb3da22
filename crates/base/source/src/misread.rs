//! Rewords serde's complaints for people who have never heard of serde.

use std::ops::Range;

use crate::{Diagnostic, NESTING_MAX, Source, suggest};

impl Source {
    /// Turns a serde parser's `message` about `bytes` into a diagnostic. An unknown key or word is
    /// pointed at, and the nearest known one is suggested.
    pub fn misread(&self, code: &'static str, message: &str, bytes: Range<usize>) -> Diagnostic {
        let mut quoted = message.split('`').skip(1).step_by(2);
        let noun = [("unknown field `", "key"), ("unknown variant `", "word")]
            .into_iter()
            .find_map(|(opening, noun)| message.starts_with(opening).then_some(noun));
        match (noun, quoted.next()) {
            (Some(noun), Some(word)) => Diagnostic::error(code, format!("unknown {noun} `{word}`"))
                .with_hint(suggest(word, quoted))
                .at(self, self.find_word(word, &bytes).unwrap_or(bytes)),
            (_, Some(key)) if message.starts_with("missing field") => {
                Diagnostic::error(code, format!("the key `{key}` is missing"))
                    .with_hint("add it")
                    .at(self, bytes)
            }
            (_, Some(key)) if message.starts_with("duplicate field") => {
                Diagnostic::error(code, format!("the key `{key}` is given twice"))
                    .with_hint("remove one")
                    .at(self, self.find_word(key, &bytes).unwrap_or(bytes))
            }
            _ => Diagnostic::error(code, in_plain_words(message)).at(self, bytes),
        }
    }

    /// A tagged record is buffered before it is read, so its parser only notices at the record's end.
    fn find_word(&self, word: &str, reported: &Range<usize>) -> Option<Range<usize>> {
        if self.text().get(reported.clone())?.trim_matches(['"', '\'']) == word {
            return None;
        }
        let quoted = format!("\"{word}\"");
        let start = self.text().get(..reported.end)?.rfind(&quoted)?;
        Some(start..start + quoted.len())
    }

    pub(crate) fn too_deep(&self, at: usize) -> Diagnostic {
        Diagnostic::error("input_limit", format!("this nests more than {NESTING_MAX} levels deep"))
            .with_hint("flatten it")
            .at(self, at..at + 1)
    }
}

fn in_plain_words(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ") else {
        return message.to_owned();
    };
    let expected = match expected {
        "u8" => "a whole number from 0 to 255",
        "u16" => "a whole number from 0 to 65535",
        "u32" => "a whole number from 0 to 4294967295",
        "u64" | "usize" => "a whole number from 0 to 18446744073709551615",
        "i64" => "a whole number",
        "a boolean" => "true or false",
        "a sequence" => "a list",
        record if record.starts_with("struct ") || record.contains("tagged enum") => {
            "a set of keys and values"
        }
        other => other,
    };
    match found.strip_prefix("invalid type: ").or(found.strip_prefix("invalid value: ")) {
        Some(found) => format!("expected {expected}, found {found}"),
        None => format!("{found}, expected {expected}"),
    }
}
