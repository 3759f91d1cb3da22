//! Any view of `inspect` as a tidy table.

use std::io::{self, Write};

use crewlab::Result;
use crewlab_source::cell;
use serde::Serialize;
use serde_json::{Value, json};

use crate::ui::Ui;

#[derive(Clone, Copy, Debug, clap::Args)]
pub(super) struct RowArgs {
    /// Print the rows of the view as CSV
    #[arg(long, conflicts_with = "jsonl")]
    csv: bool,

    /// Print the rows of the view as JSON Lines
    #[arg(long)]
    jsonl: bool,
}

impl RowArgs {
    pub(super) fn is_asked(self) -> bool {
        self.csv || self.jsonl
    }

    /// `columns` are the keys of each row, so that a table with no rows still has its header.
    pub(super) fn write(
        self,
        ui: &Ui,
        columns: &[&str],
        rows: impl IntoIterator<Item = impl Serialize>,
    ) -> Result<()> {
        let mut rows = rows.into_iter().map(|row| json!(row));
        ui.raw(|out| match self.csv {
            true => write_csv(columns, rows, out),
            false => rows.try_for_each(|row| writeln!(out, "{row}")),
        })
    }
}

fn write_csv(
    columns: &[&str],
    rows: impl Iterator<Item = Value>,
    out: &mut dyn Write,
) -> io::Result<()> {
    // The writer hides the kind of an I/O error, and a closed pipe must still be told from a full disk.
    let unwrap = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    let mut table = csv::Writer::from_writer(out);
    table.write_record(columns).map_err(unwrap)?;
    for row in rows {
        let field = |column: &&str| match &row[column] {
            Value::Null => String::new(),
            Value::String(text) => cell(text).into_owned(),
            other => other.to_string(),
        };
        table.write_record(columns.iter().map(field)).map_err(unwrap)?;
    }
    table.flush()
}
