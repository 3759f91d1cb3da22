//! How large a log may be. Its events wait in memory until all are read.

use crewlab_source::{Diagnostic, INPUT_BYTES_MAX, grouped};

pub(super) const ROWS_MAX: usize = 2_000_000;
/// A row is built as a tree of values, which can take a hundred times its text.
pub(super) const ROW_BYTES_MAX: usize = 4 << 20;

pub(super) fn too_many_rows() -> Diagnostic {
    let message = format!("a log may hold at most {} rows", grouped(ROWS_MAX as u64));
    Diagnostic::error("input_limit", message).with_hint("import a part of it")
}

pub(super) fn too_long_a_row() -> Diagnostic {
    let message = format!("a row of a log may be at most {} MiB", ROW_BYTES_MAX >> 20);
    Diagnostic::error("input_limit", message)
}

pub(super) fn too_large_a_scenario() -> Diagnostic {
    let message = format!("this log makes a scenario of more than {} MiB", INPUT_BYTES_MAX >> 20);
    Diagnostic::error("input_limit", message).with_hint("import fewer rows or columns")
}
