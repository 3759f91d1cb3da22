//! Text for people. Every line is made inert here, since names and reasons come from users' files.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use crewlab::{Kind, Moment, Outcome, Run, TimeUnit, Verdict};
use crewlab_source::plain;
use itertools::Itertools;

/// The text that a command is printing.
pub(crate) struct Page<'a> {
    out: &'a mut dyn Write,
    written: io::Result<()>,
}

impl<'a> Page<'a> {
    pub(crate) fn new(out: &'a mut dyn Write) -> Self {
        Self { out, written: Ok(()) }
    }

    pub(crate) fn finish(self) -> io::Result<()> {
        self.written
    }

    /// Whether anyone is still reading. A long listing stops when not.
    pub(crate) fn is_open(&self) -> bool {
        self.written.is_ok()
    }

    pub(crate) fn line(&mut self, text: impl Display) {
        self.write(format_args!("{}", plain(&text.to_string()).trim_end()));
    }

    /// Each of `lines` after `margin`.
    pub(crate) fn lines(&mut self, margin: &str, lines: impl IntoIterator<Item: Display>) {
        lines.into_iter().for_each(|line| self.line(format_args!("{margin}{line}")));
    }

    pub(crate) fn blank(&mut self) {
        self.line("");
    }

    /// The first line: one word in the colour of `outcome`, then the gist.
    pub(crate) fn headline(&mut self, outcome: Outcome, word: &str, gist: impl Display) {
        let style = colour(outcome).bold();
        self.write(format_args!("{style}{word}{style:#}  {}", plain(&gist.to_string())));
    }

    /// A headline whose word is the outcome itself.
    pub(crate) fn outcome(&mut self, outcome: Outcome, gist: impl Display) {
        let word = match outcome {
            Outcome::Pass => "PASS",
            Outcome::Fail => "FAIL",
            Outcome::Unknown => "UNDECIDED",
        };
        self.headline(outcome, word, gist);
    }

    /// Indented rows with their columns lined up.
    pub(crate) fn table<const N: usize>(&mut self, rows: impl IntoIterator<Item = [String; N]>) {
        let rows: Vec<[String; N]> =
            rows.into_iter().map(|row| row.map(|text| plain(&text).into_owned())).collect();
        let widths: [usize; N] =
            std::array::from_fn(|column| width(rows.iter().map(|row| &row[column])));
        for row in rows {
            let cells = row.iter().zip(widths).map(|(text, width)| format!("  {text:width$}"));
            self.line(cells.format(""));
        }
    }

    /// As [`table`](Self::table), under a row of `heads`.
    pub(crate) fn headed_table<const N: usize>(
        &mut self,
        heads: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) {
        self.table(std::iter::once(heads.map(String::from)).chain(rows));
    }

    /// A blank line, `title` and a table, unless there are no `rows`.
    pub(crate) fn section<const N: usize>(
        &mut self,
        title: &str,
        rows: impl IntoIterator<Item = [String; N]>,
    ) {
        let mut rows = rows.into_iter().peekable();
        if rows.peek().is_some() {
            self.blank();
            self.line(title);
            self.table(rows);
        }
    }

    pub(crate) fn verdicts(&mut self, verdicts: &[Verdict]) {
        let id_width = width(verdicts.iter().map(|verdict| &verdict.id));
        let result_width = width(verdicts.iter().map(|verdict| verdict.result.to_string()));
        for Verdict { id, result, explanation, .. } in verdicts {
            let (style, id, explanation) = (colour(*result), plain(id), plain(explanation));
            self.write(format_args!(
                "  {style}{result:result_width$}{style:#}  {id:id_width$}  {explanation}"
            ));
        }
    }

    pub(crate) fn moment(&mut self, kind: Kind, moment: &Moment) {
        // Seconds run to nine decimal places.
        let width = if kind.unit == TimeUnit::Nanosecond { 15 } else { 8 };
        self.line(format_args!("  {:width$}  {}", kind.unit.instant(moment.at), moment.sentence()));
    }

    pub(crate) fn highlights(&mut self, kind: Kind, moments: &[Moment]) {
        if !moments.is_empty() {
            self.blank();
            moments.iter().for_each(|moment| self.moment(kind, moment));
        }
    }

    /// A run of `name`: its outcome, its verdicts and its story.
    pub(crate) fn run(&mut self, name: &Path, kind: Kind, run: &Run) {
        self.outcome(run.outcome(), format_args!("{}: {}", name.display(), run.summary));
        self.verdicts(&run.report.verdicts);
        self.highlights(kind, &run.highlights);
        if let Some(ending) = run.facts.get("answer").and_then(|ending| ending.as_str()) {
            self.blank();
            self.line(ending);
        }
    }

    /// The last line: a `crewlab` command to try, quoted so that it can be pasted. There is none
    /// if it would read standard input again.
    pub(crate) fn next(&mut self, words: impl IntoIterator<Item = impl AsRef<str>>) {
        let words = Vec::from_iter(words);
        if words.iter().all(|word| word.as_ref() != "-") {
            self.blank();
            self.line(format_args!("Next: {}", command(words)));
        }
    }

    fn write(&mut self, line: std::fmt::Arguments<'_>) {
        if self.is_open() {
            self.written = writeln!(self.out, "{line}");
        }
    }
}

/// A `crewlab` command line with each word quoted for the shell.
pub(crate) fn command(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quote = |word: &str| {
        shlex::try_quote(&plain(word)).map_or_else(|_| "''".to_owned(), |word| word.into_owned())
    };
    format!("crewlab {}", words.into_iter().map(|word| quote(word.as_ref())).join(" "))
}

/// A word that was typed, fit to be printed: a password must not end up in a log.
pub(crate) fn without_password(word: String) -> String {
    match word.split_once("://") {
        Some((start, rest)) if rest.contains('@') && !start.contains(' ') => {
            let flag = start.split_once('=').filter(|_| start.starts_with("--"));
            flag.map_or("URL".to_owned(), |(flag, _)| format!("{flag}=URL"))
        }
        _ => word,
    }
}

/// A path as a word of a command, which cannot be taken for a flag.
pub(crate) fn word(path: &Path) -> String {
    let text = path.display().to_string();
    if text.starts_with('-') && text != "-" { format!("./{text}") } else { text }
}

/// The width of a column. One very long entry overflows it, so that it does not push all the others aside.
fn width(texts: impl Iterator<Item = impl AsRef<str>>) -> usize {
    texts.map(|text| text.as_ref().chars().count()).filter(|&width| width <= 60).max().unwrap_or(0)
}

fn colour(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Pass => AnsiColor::Green.on_default(),
        Outcome::Fail => AnsiColor::Red.on_default(),
        Outcome::Unknown => AnsiColor::Yellow.on_default(),
    }
}
