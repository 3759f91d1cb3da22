//! The flags that protocols add to the command line.

use crewlab_family::{Flag, Kind, Scope, Takes, TimeUnit};

const fn flag(name: &'static str, scope: Scope, takes: Takes, help: &'static str) -> Flag {
    Flag { name, scope, takes, help }
}

pub(super) const KIND: Kind = Kind {
    unit: TimeUnit::Step,
    flags: &[
        flag(
            "seed",
            Scope::Input,
            Takes::Number("N", 0),
            "Protocols: draw a run's free steps from this seed [default: 0]",
        ),
        flag(
            "steps",
            Scope::Input,
            Takes::Number("N", 0),
            "Protocols: draw no free steps past this many [default: 10000]",
        ),
        flag(
            "loosely",
            Scope::Input,
            Takes::Nothing,
            "Protocols: leave out the steps of a schedule that can no longer be taken, as after a fix",
        ),
        flag(
            "programs",
            Scope::Input,
            Takes::Path("FILE"),
            "Protocols: the program that gives the nodes of --replaces",
        ),
        flag(
            "replaces",
            Scope::Input,
            Takes::List("NODES"),
            "Protocols: take these nodes from the program that --programs names",
        ),
        flag(
            "reply-seconds",
            Scope::Input,
            Takes::Number("S", 1),
            "Protocols: give up on a program that is silent this long [default: 20]",
        ),
        flag(
            "against",
            Scope::Verify,
            Takes::Path("PROGRAM"),
            "Protocols: also check that this exec:COMMAND or Python file gives the stored steps",
        ),
        flag(
            "nodes",
            Scope::Search,
            Takes::List("NODES"),
            "Protocols: the nodes that may crash or be killed [default: all]",
        ),
        flag(
            "no-reductions",
            Scope::Search,
            Takes::Nothing,
            "Protocols: take every step in every state, even where that cannot change the result",
        ),
    ],
    bounds: &["kinds", "tolerance"],
    lists_steps: true,
    ..Kind::new("protocol")
};
