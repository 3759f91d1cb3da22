//! Keeping keys out of what is recorded.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

const MASK: &str = "[key]";
/// A server may echo only a part of a key. Shorter runs than this turn up by chance.
const RUN_BYTES: usize = 12;
/// Anything shorter stands in for a key where a server wants none, and is in most texts.
const SECRET_BYTES_MIN: usize = 4;

/// Keys and passwords that were sent somewhere, and that may come back in a reply.
///
/// ```
/// let secrets = crewlab_host::Secrets::from_iter(["sk-live/0123456789"]);
/// assert_eq!(secrets.hide(r"sk-live\/0123456789 is wrong"), "[key] is wrong");
/// ```
#[derive(Clone, Default)]
pub struct Secrets {
    runs: BTreeSet<Vec<u8>>,
}

impl Secrets {
    /// `text` without any secret or long part of one, be it plain or escaped for JSON or a URL.
    pub fn hide(&self, text: &str) -> String {
        let lengths = BTreeSet::from_iter(self.runs.iter().map(Vec::len));
        let (bytes, places): (Vec<u8>, Vec<_>) = unescaped(text).unzip();
        let mut is_secret = vec![false; text.len()];
        for length in lengths {
            for (run, places) in bytes.windows(length).zip(places.windows(length)) {
                if self.runs.contains(run) {
                    is_secret[places[0].start..places[length - 1].end].fill(true);
                }
            }
        }
        let (mut shown, mut was_secret) = (String::new(), false);
        for (at, letter) in text.char_indices() {
            match (was_secret, is_secret[at]) {
                (_, false) => shown.push(letter),
                (false, true) => shown.push_str(MASK),
                (true, true) => {}
            }
            was_secret = is_secret[at];
        }
        shown
    }
}

impl<S: AsRef<str>> Extend<S> for Secrets {
    fn extend<I: IntoIterator<Item = S>>(&mut self, secrets: I) {
        for secret in secrets {
            let bytes = Vec::from_iter(unescaped(secret.as_ref()).map(|(byte, _)| byte));
            if bytes.len() >= SECRET_BYTES_MIN {
                self.runs.extend(bytes.windows(bytes.len().min(RUN_BYTES)).map(Vec::from));
            }
        }
    }
}

impl<S: AsRef<str>> FromIterator<S> for Secrets {
    fn from_iter<I: IntoIterator<Item = S>>(secrets: I) -> Self {
        let mut all = Self::default();
        all.extend(secrets);
        all
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secrets").finish_non_exhaustive()
    }
}

/// Each byte that `text` stands for, and where. JSON inside JSON has several backslashes in a row.
fn unescaped(text: &str) -> impl Iterator<Item = (u8, Range<usize>)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end;
        let at = start + text.as_bytes()[start..].iter().position(|&byte| byte != b'\\')?;
        let coded = |mark: &str| {
            let digits = text.get(at..)?.strip_prefix(mark)?.get(..2)?;
            Some((u8::from_str_radix(digits, 16).ok()?, mark.len() + 2))
        };
        let escape = coded("%").or_else(|| coded("u00").filter(|_| at > start));
        let (byte, length) = escape.unwrap_or((text.as_bytes()[at], 1));
        end = at + length;
        Some((byte, start..end))
    })
}

#[cfg(test)]
mod tests {
    use super::Secrets;

    #[test]
    fn a_key_is_hidden_however_it_comes_back() {
        let secrets = Secrets::from_iter(["sk-a/b+0123456789abcdef", "hunter2", "1"]);
        for (text, shown) in [
            ("é sk-a/b+0123456789abcdef é", "é [key] é"),
            (r"sk-a\\\/b\u002B0123456789abcdef.", "[key]."),
            ("?k=sk-a%2Fb%2b0123456789abcdef&", "?k=[key]&"),
            ("sk-a/b+0123456... is wrong", "[key]... is wrong"),
            ("hunter2, hunter2", "[key], [key]"),
            (r"1 hunter, 100% sk-a \", r"1 hunter, 100% sk-a \"),
        ] {
            assert_eq!(secrets.hide(text), shown);
        }
    }
}
