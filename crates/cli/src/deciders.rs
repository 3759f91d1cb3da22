//! The flags that name a decider outside the process.

use std::time::Duration;

use crewlab::colony::Outside;

/// A key in the environment stays out of shell history and lists of processes.
const KEY_VARIABLE: &str = "CREWLAB_DECIDER_KEY";

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Colony deciders")]
#[command(group = clap::ArgGroup::new("outside").args(["decider_command", "decider_url"]))]
pub(crate) struct DeciderArgs {
    /// A program, with its arguments, that answers for the pawns in JSON Lines
    #[arg(long, value_name = "COMMAND", value_parser = words)]
    decider_command: Option<Words>,

    /// The base URL of an OpenAI-compatible server; its key is read from CREWLAB_DECIDER_KEY
    #[arg(long, value_name = "URL", requires = "decider_model")]
    decider_url: Option<String>,

    /// The model to ask at that URL
    #[arg(long, value_name = "NAME", requires = "decider_url", conflicts_with = "decider_command")]
    decider_model: Option<String>,

    /// Send no JSON schema, for a server that refuses one
    #[arg(long, requires = "decider_url", conflicts_with = "decider_command")]
    decider_no_schema: bool,

    /// The most tokens for one reply, thinking included [default: the server's limit]
    #[arg(long, value_name = "N", requires = "decider_url", conflicts_with = "decider_command", value_parser = clap::value_parser!(u32).range(1..))]
    decider_max_tokens: Option<u32>,

    /// How long one call may take [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "outside")]
    decider_timeout: Option<Duration>,
}

#[derive(Clone, Debug)]
struct Words(Vec<String>);

impl DeciderArgs {
    pub(crate) fn outside(&self) -> Option<Outside> {
        let mut outside = match (&self.decider_command, &self.decider_url, &self.decider_model) {
            (Some(Words(command)), ..) => Outside::program(command.clone()),
            (_, Some(url), Some(model)) => Outside::chat(url, model),
            _ => return None,
        }
        .with_key(std::env::var(KEY_VARIABLE).unwrap_or_default().trim());
        if let Some(tokens) = self.decider_max_tokens {
            outside = outside.with_max_tokens(tokens);
        }
        if let Some(timeout) = self.decider_timeout {
            outside = outside.with_timeout(timeout);
        }
        Some(if self.decider_no_schema { outside.without_schema() } else { outside })
    }
}

/// Splits as a shell would, but a backslash escapes only a space or a quote, so Windows paths keep theirs.
fn words(command: &str) -> Result<Words, &'static str> {
    // No argument can hold this.
    const KEPT: &str = "\0";
    let marked = [" ", "\"", "'"].iter().fold(command.replace('\\', KEPT), |text, escaped| {
        text.replace(&format!("{KEPT}{escaped}"), &format!("\\{escaped}"))
    });
    let words = shlex::split(&marked).ok_or("a quote is not closed")?;
    let words = Vec::from_iter(words.iter().map(|word| word.replace(KEPT, "\\")));
    if words.is_empty() { Err("name a program") } else { Ok(Words(words)) }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = crate::budget::seconds(text).ok();
    duration.filter(|duration| !duration.is_zero()).ok_or("give a number of seconds above 0")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_command_keeps_its_backslashes() {
        let command = r#"C:\py\python.exe "D:\my pawns\a.py" \\nas\b my\ file \"x\""#;
        let expected = [r"C:\py\python.exe", r"D:\my pawns\a.py", r"\\nas\b", "my file", "\"x\""];
        assert_eq!(super::words(command).unwrap().0, expected);
    }
}
