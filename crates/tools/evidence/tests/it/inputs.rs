use crewlab_evidence::{Policy, PublicKey};

use crate::*;

#[test]
fn a_policy_that_would_demand_less_than_it_seems_to_is_refused() {
    let refusals = [
        "name: empty",
        "requierd: []",
        "required: [{claim_pattern: a, bind_subjet: true}]",
        "required: [{claim_pattern: a, min_kind: PROVED}]",
        "required: [{claim_pattern: 'a['}]",
        "required: [{claim_pattern: a}]\nrequired: []",
        "max_age_s: -1\nrequired: [{claim_pattern: a}]",
        "checks: [{run: a}]",
        "checks: [{id: a}]",
        "checks: [{id: a, run: a, explore: a}]",
        "checks: [{id: a, run: a}, {id: a, junit: b}]",
        "checks: [{id: a, run: a, bounds: {max_faults: 2}}]",
        "checks: [{id: a, run: {artifact}}]",
        "checks: [{id: a, shrink: a}]",
        "checks: [{id: a, study: a, truth: b}]",
        "checks: [{id: a, run: a, truth: {rule: count(kind='a') > 1}}]",
        "checks: [{id: a, run: a, replaces: [b]}]",
        "checks: [{id: a, run: a, reads: [b]}]",
        "checks: [{id: a, junit: '{out}', command: [b], sandbox: [c], writes: [d]}]",
        "checks: [{id: a, challenge: a, resisted_by: [b]}]",
        "checks: [{id: a, junit: a.xml, command: [pytest]}]",
        "checks: [{id: a, run: a, service: {mapping: m, command: [other, '{port}']}}]",
    ]
    .map(|text| format!("{text}\n  {}\n", Policy::read(&Source::new("p.yaml", text)).unwrap_err()));
    insta::assert_snapshot!(refusals.concat());
}

#[test]
fn every_run_and_search_has_a_time_limit() {
    let text = "checks: [{id: a, run: a, timeout_s: 5}, {id: b, run: a}, {id: c, explore: a}]";
    let policy = Policy::read(&Source::new("p.yaml", text)).unwrap();
    let seconds: Vec<u64> = policy.checks().iter().map(|it| it.time_limit().as_secs()).collect();
    assert_eq!(seconds, [5, 3600, 3600]);
}

#[test]
fn keys_read_back_however_they_were_pasted() {
    let (private, public) = (key().to_pem(), key().public().to_pem());
    let pastings: [fn(&str) -> String; 4] = [
        str::to_owned,
        |pem| format!("\u{feff}# the gate's key\n\n{pem}\n\n").replace('\n', "\r\n"),
        |pem| pem.replace('\n', " \n\t"),
        |pem| pem.replace('\n', " "),
    ];
    for paste in pastings {
        let read = PrivateKey::read(&Source::new("k", paste(&private))).unwrap();
        assert_eq!(Ok(read.public()), PublicKey::read(&Source::new("k", paste(&public))));
        assert_eq!(read.public(), key().public());
    }
}

#[test]
fn a_wrong_key_file_is_named_and_never_quoted() {
    let (private, public) = (key().to_pem(), key().public().to_pem());
    let refusals = [
        PublicKey::read(&Source::new("k", &private)).unwrap_err(),
        PublicKey::read(&Source::new("k", public.repeat(2))).unwrap_err(),
        PrivateKey::read(&Source::new("k", &public)).unwrap_err(),
        PrivateKey::read(&Source::new("k", &private[..60])).unwrap_err(),
        PrivateKey::read(&Source::new("k", private.replace("MC4", "MD4"))).unwrap_err(),
        PrivateKey::read(&Source::new("k", private.replace("PRIV", "OPENSSH PRIV"))).unwrap_err(),
    ];
    assert!(
        refusals.iter().all(|refusal| refusal.code == "invalid_key" && refusal.place.is_none())
    );
    insta::assert_snapshot!(refusals.map(|refusal| refusal.to_string()).join("\n"));
    assert_eq!(format!("{:?}", key()), format!("the private half of {}", key().public().id()));
}

#[test]
fn an_artifact_is_its_sha256_or_a_whole_commit() {
    let published = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(artifact().digest(), published);
    assert_eq!(Artifact::of_commit(&"Ab".repeat(20)).unwrap().digest(), "ab".repeat(20));
    assert_eq!(Artifact::of_commit("abc1234"), None);
}
