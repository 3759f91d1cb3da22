use crewlab_experiment::Kind;

use crate::common::{PAIR, load};

#[test]
fn a_case_states_only_what_differs_and_keeps_the_order_of_its_base() {
    let case = "extends = 'lib/base.toml'\nticks = 9\nremove = ['links.there']\n\
        [links]\nagain = { echo_of = 'back', after = 2 }\nback.delay = 5\n[cells.bob]\nprogram = 'bob.rules'";
    let base = "extends = 'pair.toml'\nticks = 7\nseed = 3\n[programs]\nspare = 'bob.rules'";
    let files = [
        ("case.toml", case),
        ("bob.rules", "do drop"),
        ("lib/base.toml", base),
        ("lib/pair.toml", PAIR),
        ("lib/bob.rules", "do pick up"),
    ];
    let world = load(&files).unwrap();
    let experiment = &world.experiment;
    assert_eq!((experiment.ticks, experiment.seed), (9, 3));
    let links = experiment.links.iter().map(|link| (world.names.of(link.id), link.delay));
    assert_eq!(links.collect::<Vec<_>>(), [("back".into(), 5), ("again".into(), 7)]);
    assert_eq!(world.names.find(Kind::Link, "there"), None);
    assert_eq!(
        experiment.cells[1].program.to_string(),
        "do drop\n",
        "a path starts from its own file"
    );
}

#[test]
fn a_problem_is_shown_in_the_file_that_holds_it() {
    let base = PAIR.replace("\"C\"", "\"Z\"");
    let case =
        "extends = 'base.toml'\n[links]\nback.to = 'anne'\n[cells]\nbob.program = 'gone.rules'";
    let problems = load(&[("case.toml", case), ("base.toml", &base)]).unwrap_err();
    let places =
        problems.0.iter().map(|it| (it.file.as_deref().unwrap(), it.place.as_ref().unwrap().line));
    assert_eq!(places.collect::<Vec<_>>(), [("base.toml", 15), ("case.toml", 3), ("case.toml", 5)]);
}

#[test]
fn a_circle_of_files_is_refused_by_name() {
    let own = load(&[("a.toml", "extends = 'a.toml'")]).unwrap_err();
    assert_eq!(own.0[0].code, "extends_itself");
    let files = [
        ("a.toml", "extends = 'b.toml'"),
        ("b.toml", "extends = 'x/../a.toml'"),
        ("x/../a.toml", ""),
    ];
    let message = &load(&files).unwrap_err().0[0].message;
    assert_eq!(message, "a file cannot extend itself: a.toml extends b.toml extends a.toml");
}

#[test]
fn a_chain_of_files_may_be_as_long_as_the_limit_and_no_longer() {
    let chain = |length: usize| {
        let text = |at| {
            if at == length { PAIR.to_owned() } else { format!("extends = '{}.toml'", at + 1) }
        };
        let files: Vec<_> = (1..=length).map(|at| (format!("{at}.toml"), text(at))).collect();
        load(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>())
    };
    assert!(chain(64).is_ok());
    assert_eq!(chain(65).unwrap_err().0[0].code, "input_limit");
}
