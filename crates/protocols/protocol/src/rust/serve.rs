//! Answers the wire, so that crewlab's command line can check a protocol written in Rust.

use std::io::{self, BufRead, Write};

use serde::Deserialize;

use crate::{Program, Request};

#[derive(Deserialize)]
struct Heading {
    op: String,
}

/// Answers each line of standard input on standard output, until the input ends. A `main` that calls
/// this can be given to any command as `exec:PATH`.
///
/// # Errors
/// When a line is not a request, the program cannot answer it, or either stream fails.
pub fn serve(program: &dyn Program) -> io::Result<()> {
    let mut output = io::stdout().lock();
    for line in io::stdin().lock().lines() {
        let line = line?;
        let answer = if serde_json::from_str::<Heading>(&line)?.op == "describe" {
            serde_json::to_string(program.description())?
        } else {
            let request: Request = serde_json::from_str(&line)?;
            // The second answer is the careful one, and this copy cannot tell which it gives.
            program
                .answer_again(&[&request])
                .map_err(|error| io::Error::other(error.to_string()))?[0]
                .to_string()
        };
        writeln!(output, "{answer}")?;
    }
    Ok(())
}
