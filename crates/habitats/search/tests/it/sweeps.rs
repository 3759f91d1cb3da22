use crewlab_explore::Shard;
use crewlab_search::{Axis, Budget, Error, Sweep};
use crewlab_source::Source;

use crate::{ASKING, habitat};

fn sweep(axes: &[&str]) -> Result<Sweep, Error> {
    Sweep::new(habitat(ASKING), Vec::new(), axes.iter().map(|axis| axis.parse().unwrap()).collect())
}

fn csv(sweep: &Sweep, shard: Option<Shard>) -> String {
    sweep.to_csv(shard, &Budget::default(), |_| {}).unwrap()
}

#[test]
fn each_row_is_the_run_of_the_world_with_its_values() {
    let text = csv(&sweep(&["links.answer.delay=1..11:10", "ticks=12,20"]).unwrap(), None);
    let mut rows = text.lines();
    assert!(
        rows.next()
            .unwrap()
            .starts_with("run,links.answer.delay,ticks,result,work,verdict.service,")
    );
    let points = [(1, 12, "pass"), (1, 20, "pass"), (11, 12, "fail"), (11, 20, "pass")];
    assert_eq!(rows.clone().count(), points.len());
    for ((run, row), (delay, ticks, result)) in rows.enumerate().zip(points) {
        let world = (ASKING.replace("ticks = 12", &format!("ticks = {ticks}")))
            .replace("to = \"asker.peer\"", &format!("to = \"asker.peer\", delay = {delay}"));
        let work = habitat(&world).run_through(&[], &mut ()).unwrap().view().work();
        assert!(row.starts_with(&format!("{run},{delay},{ticks},{result},{work},")), "{row}");
    }
}

#[test]
fn shards_merge_into_the_whole_sweep() {
    let whole = sweep(&["seed=0..6"]).unwrap();
    let part = |sweep, number| Source::new("part", csv(sweep, Shard::new(number, 3)));
    let [one, two, three] = [1, 2, 3].map(|number| part(&whole, number));
    assert_eq!(
        Sweep::merge(&[three.clone(), one.clone(), two.clone()]).unwrap(),
        csv(&whole, None)
    );

    let refusal = |last: &[Source]| {
        Sweep::merge(&[&[one.clone(), two.clone()], last].concat()).unwrap_err().to_string()
    };
    assert!(refusal(&[]).contains("3/3 is missing"));
    assert!(refusal(&[part(&sweep(&["seed=1..7"]).unwrap(), 3)]).contains("differ"));
    let cut = three.text().trim_end().rsplit_once('\n').unwrap().0;
    assert!(refusal(&[Source::new("part", format!("{cut}\n"))]).contains("lacks run 5"));
}

#[test]
fn bad_axes_are_refused_with_their_cause() {
    for text in
        ["seed", "seed=", "seed=4..1", "seed=1..4:0", "seed=-1", "seed=0..18446744073709551615"]
    {
        assert!(text.parse::<Axis>().is_err(), "{text}");
    }
    for (axes, cause) in [
        (&["links.delay=1..17"][..], "with links.delay=17"),
        (&["cells.memory0=256"], "cannot be so large"),
        (&["depots.capacity=1"], "no parameter"),
        (&["links.9999.delay=1"], "no parameter"),
        (&["seed=1", "seed=2"], "set twice"),
    ] {
        let refusal = sweep(axes).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
