//! The flags that protocols add to the command line.

use crewlab_family::{Flag, Kind, Scope, Takes, TimeUnit};

pub(super) const KIND: Kind = Kind {
    unit: TimeUnit::Step,
    flags: &[
        Flag::input("seed", Takes::Number("N", 0)).help(
            "Protocols: draw a run's free steps from this seed [default: 0]",
        ),
        Flag::input("steps", Takes::Number("N", 0)).help(
            "Protocols: draw no free steps past this many [default: 10000]",
        ),
        Flag::input("loosely", Takes::Nothing).help(
            "Protocols: leave out the steps of a schedule that can no longer be taken, as after a fix",
        ),
        Flag::input("programs", Takes::Path("FILE")).help(
            "Protocols: the program that gives the nodes of --replaces",
        ),
        Flag::input("replaces", Takes::List("NODES")).help(
            "Protocols: take these nodes from the program that --programs names",
        ),
        Flag::input("reply-seconds", Takes::Number("S", 1)).help(
            "Protocols: give up on a program that is silent this long [default: 20]",
        ),
        Flag::new(Scope::Verify, "against", Takes::Path("PROGRAM")).help(
            "Protocols: also check that this exec:COMMAND or Python file gives the stored steps",
        ),
        Flag::search("nodes", Takes::List("NODES")).help(
            "Protocols: the nodes that may crash or be killed [default: all]",
        ),
        Flag::search("no-reductions", Takes::Nothing).help(
            "Protocols: take every step in every state, even where that cannot change the result",
        ),
    ],
    bounds: &["kinds", "tolerance"],
    lists_steps: true,
    ..Kind::new("protocol")
};
