//! The flags that the families bring, which are only known once the program runs.

use std::ffi::OsString;

use clap::builder::OsStringValueParser;
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command, Id, value_parser};
use crewlab::{Crewlab, Flag, Options, Registry, Scope, Takes};
use serde_json::{Map, Value, json};

/// The group of the flags of each scope, and their heading in `--help`.
const GROUPS: [(Scope, &str, &str); 4] = [
    (Scope::Input, "input flags", "Input"),
    (Scope::Verify, "verify flags", "Input"),
    (Scope::Decider, "decider flags", "Deciders"),
    (Scope::Search, "search flags", "Search"),
];

/// Gives `command` and its subcommands the flags that go with the arguments that they have.
pub(crate) fn add(mut command: Command, registry: &Registry) -> Command {
    let has = |group: &str| command.get_groups().any(|it| it.get_id() == group);
    let (opens, searches) = (has("InputArgs"), has("QueryArgs"));
    let (verifies, asks) = (opens && command.get_name() == "verify", opens || has("DeciderArgs"));
    for ((scope, group, heading), applies) in
        GROUPS.into_iter().zip([opens, verifies, asks, searches])
    {
        let flags = registry.kinds().flat_map(|kind| kind.flags);
        let mut members = ArgGroup::new(group).multiple(true);
        for flag in flags.filter(|flag| applies && flag.scope == scope) {
            if command.get_arguments().all(|it| it.get_long() != Some(flag.name)) {
                (command, members) =
                    (command.arg(arg(flag).help_heading(heading)), members.arg(flag.name));
            }
        }
        command = command.group(members);
    }
    command.mut_subcommands(|inner| add(inner, registry))
}

fn arg(flag: &Flag) -> Arg {
    let arg = Arg::new(flag.name).long(flag.name).help(flag.help);
    match flag.takes {
        Takes::Nothing => arg.action(ArgAction::SetTrue),
        Takes::Text(word) | Takes::Path(word) => {
            arg.value_name(word).value_parser(OsStringValueParser::new())
        }
        Takes::Number(word, least) => {
            arg.value_name(word).value_parser(value_parser!(u64).range(least..))
        }
        Takes::List(word) => arg.value_name(word).value_delimiter(',').action(ArgAction::Append),
    }
}

/// Those of the families' flags that were given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Given {
    /// All but the bounds. The value of a switch is empty.
    pub(crate) values: Vec<(Scope, String, OsString)>,
    /// The bounds on a search, as a query holds them.
    pub(crate) bounds: Map<String, Value>,
}

impl Given {
    pub(crate) fn options(&self, lab: &Crewlab) -> Options {
        let with =
            |options: Options, (_, name, value): &(_, String, _)| options.with(name, Some(value));
        self.values.iter().fold(lab.options(), with)
    }
}

impl clap::FromArgMatches for Given {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Self::default();
        for (scope, group, _) in GROUPS {
            for name in matches.get_many::<Id>(group).into_iter().flatten().map(Id::as_str) {
                let is_switch = matches.try_get_one::<bool>(name).is_ok();
                let words = matches.get_raw(name).into_iter().flatten().filter(|_| !is_switch);
                let text = Vec::from_iter(words).join(",".as_ref());
                if scope != Scope::Search {
                    given.values.push((scope, name.to_owned(), text));
                    continue;
                }
                let value = match (
                    matches.try_get_one::<u64>(name),
                    matches.try_get_many::<String>(name),
                ) {
                    (Ok(number), _) => json!(number),
                    (_, Ok(list)) => json!(list.map(Vec::from_iter)),
                    _ if is_switch => json!(true),
                    _ => json!(text.to_string_lossy()),
                };
                given.bounds.insert(name.replace('-', "_"), value);
            }
        }
        // Equal searches must write equal bytes, in whatever order their flags were typed.
        given.bounds.sort_keys();
        Ok(given)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}

/// [`add`] adds the arguments.
impl clap::Args for Given {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}
