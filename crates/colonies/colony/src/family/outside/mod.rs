//! Which decider outside the process answers for the pawns.

mod chat;
mod connection;
mod program;

use std::fmt;
use std::time::Duration;

use crewlab_family::{Error, Flag, Options, Result, Scope, Takes};
use crewlab_host::Chat;

use self::chat::ChatModel;
pub(crate) use self::connection::Connection;
use self::program::Program;

/// A key in the environment stays out of shell history and lists of processes.
const KEY_VARIABLE: &str = "CREWLAB_DECIDER_KEY";

const TIMEOUT_DEFAULT: Duration = Duration::from_secs(30);
/// Far longer than anyone waits, and short enough to add to any clock.
const TIMEOUT_MAX: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) const FLAGS: &[Flag] = &[
    Flag::new(Scope::Decider, "decider-command", Takes::Text("COMMAND"))
        .help("A program, with its arguments, that answers for the pawns in JSON Lines"),
    Flag::new(Scope::Decider, "decider-url", Takes::Text("URL")).help(
        "The base URL of an OpenAI-compatible server; its key is read from CREWLAB_DECIDER_KEY",
    ),
    Flag::new(Scope::Decider, "decider-model", Takes::Text("NAME"))
        .help("The model to ask at that URL"),
    Flag::new(Scope::Decider, "decider-no-schema", Takes::Nothing)
        .help("Send no JSON schema, for a server that refuses one"),
    Flag::new(Scope::Decider, "decider-max-tokens", Takes::Number("N", 1))
        .help("The most tokens for one reply, thinking included [default: the server's limit]"),
    Flag::new(Scope::Decider, "decider-timeout", Takes::Text("SECONDS"))
        .help("How long one call may take [default: 30]"),
];

/// A program or a chat endpoint that answers for every pawn.
///
/// Only the user names one: no file can make crewlab start a program or reach a server.
#[derive(Clone, PartialEq, Eq)]
pub struct Outside {
    target: Target,
    timeout: Duration,
    key: Option<String>,
}

#[derive(Clone, PartialEq, Eq)]
enum Target {
    Program(Vec<String>),
    Chat { url: String, model: String, sends_schema: bool, tokens_max: Option<u32> },
}

impl Outside {
    /// The decider that the `--decider` flags name, if there are any. A chat server's bearer token is
    /// read from `CREWLAB_DECIDER_KEY`, and is never recorded.
    ///
    /// # Errors
    /// `usage`, unless they name either a program or a server.
    pub fn of(options: &Options) -> Result<Option<Self>> {
        if options.flags.is_empty() {
            return Ok(None);
        }
        let [command, url, model] =
            ["decider-command", "decider-url", "decider-model"].map(|name| options.text(name));
        let (sends_schema, tokens_max) =
            (!options.has("decider-no-schema"), options.number("decider-max-tokens")?);
        let target = match (command, url, model) {
            (None, Some(url), Some(model)) => Target::Chat { url, model, sends_schema, tokens_max },
            (Some(command), None, None) if sends_schema && tokens_max.is_none() => Target::Program(
                words(&command)
                    .map_err(|fix| Error::usage("--decider-command is no command", fix))?,
            ),
            _ => {
                let hint = "give --decider-command, or else --decider-url with --decider-model";
                return Err(Error::usage("these --decider flags do not go together", hint));
            }
        };
        let timeout =
            options.text("decider-timeout").map_or(Ok(TIMEOUT_DEFAULT), |it| timeout(&it))?;
        let key = std::env::var(KEY_VARIABLE).unwrap_or_default().trim().to_owned();
        let key = Some(key).filter(|key| !key.is_empty());
        Ok(Some(Self { target, timeout, key }))
    }

    pub(super) fn connect(&self) -> Result<Connection> {
        let timeout = self.timeout;
        Ok(match self.target {
            Target::Program(ref command) => {
                Connection::new(Program::start(command, timeout, self.key.iter().collect())?)
            }
            Target::Chat { ref url, ref model, sends_schema, tokens_max } => {
                let chat = Chat::new(url, model, self.key.as_deref()).ok_or_else(|| {
                    Error::usage(
                        "the decider's URL is not an http or https URL",
                        "give the server's base, such as http://127.0.0.1:8080/v1",
                    )
                })?;
                Connection::new(ChatModel { chat, sends_schema, tokens_max, timeout })
            }
        })
    }
}

/// Splits as a shell would, but a backslash escapes only a space or a quote, so Windows paths keep theirs.
fn words(command: &str) -> Result<Vec<String>, &'static str> {
    // No argument can hold this.
    const KEPT: &str = "\0";
    let marked = [" ", "\"", "'"].iter().fold(command.replace('\\', KEPT), |text, escaped| {
        text.replace(&format!("{KEPT}{escaped}"), &format!("\\{escaped}"))
    });
    let words = shlex::split(&marked).ok_or("a quote is not closed")?;
    let words = Vec::from_iter(words.iter().map(|word| word.replace(KEPT, "\\")));
    if words.is_empty() { Err("name a program") } else { Ok(words) }
}

fn timeout(seconds: &str) -> Result<Duration> {
    let duration = seconds.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    let refusal =
        || Error::usage("--decider-timeout is no time", "give a number of seconds above 0");
    Ok(duration.filter(|duration| !duration.is_zero()).ok_or_else(refusal)?.min(TIMEOUT_MAX))
}

impl fmt::Debug for Outside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outside").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_command_keeps_its_backslashes() {
        let command = r#"C:\py\python.exe "D:\my pawns\a.py" \\nas\b my\ file \"x\""#;
        let expected = [r"C:\py\python.exe", r"D:\my pawns\a.py", r"\\nas\b", "my file", "\"x\""];
        assert_eq!(super::words(command).unwrap(), expected);
    }
}
