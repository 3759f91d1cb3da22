//! Users' words: suggesting them, and keeping them inert when they are written out.

use std::borrow::Cow;

/// Longer words are not typing slips, and comparing them costs the square of their length.
const WORD_BYTES_MAX: usize = 128;
const CHOICES_SHOWN_MAX: usize = 20;

/// The known word that `word` is most likely a slip for, whatever its letter case.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > WORD_BYTES_MAX {
        return None;
    }
    let word = word.to_lowercase();
    let slips_max = (word.chars().count() / 3).max(1);
    known
        .into_iter()
        .filter(|candidate| candidate.len() <= WORD_BYTES_MAX)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(slips, _)| slips <= slips_max)
        .min_by_key(|&(slips, _)| slips)
        .map(|(_, candidate)| candidate)
}

/// A hint for an unknown `word`: the [`nearest`] known one, or else the choices.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    if let Some(nearest) = nearest(word, known.iter().copied()) {
        return format!("did you mean `{nearest}`?");
    }
    if known.is_empty() {
        return "there are none to choose from here".to_owned();
    }
    let shown: Vec<String> =
        known.iter().take(CHOICES_SHOWN_MAX).map(|choice| format!("`{choice}`")).collect();
    let more = if known.len() > shown.len() { ", …" } else { "" };
    format!("use one of {}{more}", shown.join(", "))
}

/// `text` with its control characters spelled out, line ends included, so that it can neither
/// command a terminal nor pose as a line of output.
pub fn plain(text: &str) -> Cow<'_, str> {
    let is_active =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_active) {
        return Cow::Borrowed(text);
    }
    let mut spelled = String::with_capacity(text.len());
    for c in text.chars() {
        if is_active(c) { spelled.extend(c.escape_default()) } else { spelled.push(c) }
    }
    Cow::Owned(spelled)
}

/// `text` as a CSV cell that a spreadsheet will not take for a formula.
pub fn cell(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<i128>().is_err();
    if is_formula { Cow::Owned(format!("'{}", plain(text))) } else { plain(text) }
}
