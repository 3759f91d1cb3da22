//! Each line gets at most one answer, which is JSON.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut answers = Vec::new();
    crewlab_haul::wire::serve(bytes, &mut answers).unwrap();
    let answers = String::from_utf8(answers).unwrap();
    assert!(answers.lines().count() <= bytes.split(|&byte| byte == b'\n').count());
    for answer in answers.lines() {
        answer.parse::<serde_json::Value>().unwrap();
    }
});
