<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="3" skipped="0" failures="1" errors="0" uuid="d2254f53-f053-4770-a00f-6b9370b87982" timestamp="2026-12-25T12:44:02.546+00:00" time="0.064">
    <testsuite name="tides" tests="3" skipped="0" errors="0" failures="1">
        <testcase name="high" classname="tides" timestamp="2026-12-25T12:44:02.547+00:00" time="0.018"/>
        <testcase name="flaky" classname="tides" timestamp="2026-12-25T12:44:02.570+00:00" time="0.017">
            <flakyFailure timestamp="2026-12-25T12:44:02.548+00:00" time="0.016" message="thread &apos;flaky&apos; (31494) panicked at src/lib.rs:4:22" type="test failure with exit code 101">thread &apos;flaky&apos; (31494) panicked at src/lib.rs:4:22:
assertion `left != right` failed
  left: &quot;1&quot;
 right: &quot;1&quot;
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
                <system-out>
running 1 test
test flaky ... FAILED

failures:

failures:
    flaky

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.00s

</system-out>
                <system-err>
thread &apos;flaky&apos; (31494) panicked at src/lib.rs:4:22:
assertion `left != right` failed
  left: &quot;1&quot;
 right: &quot;1&quot;
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
            </flakyFailure>
        </testcase>
        <testcase name="low" classname="tides" timestamp="2026-12-25T12:44:02.566+00:00" time="0.020">
            <failure message="thread &apos;low&apos; (31498) panicked at src/lib.rs:2:20" type="test failure with exit code 101">thread &apos;low&apos; (31498) panicked at src/lib.rs:2:20:
dry
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <rerunFailure timestamp="2026-12-25T12:44:02.588+00:00" time="0.022" message="thread &apos;low&apos; (31501) panicked at src/lib.rs:2:20" type="test failure with exit code 101">thread &apos;low&apos; (31501) panicked at src/lib.rs:2:20:
dry
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
                <system-out>
running 1 test
test low ... FAILED

failures:

failures:
    low

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.01s

</system-out>
                <system-err>
thread &apos;low&apos; (31501) panicked at src/lib.rs:2:20:
dry
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
            </rerunFailure>
            <system-out>
running 1 test
test low ... FAILED

failures:

failures:
    low

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.01s

</system-out>
            <system-err>
thread &apos;low&apos; (31498) panicked at src/lib.rs:2:20:
dry
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
</testsuites>
