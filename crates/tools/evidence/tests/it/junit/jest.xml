<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="6" failures="0" errors="0" time="0.978">
  <testsuite name="tides" errors="0" failures="0" skipped="1" timestamp="2026-12-30T06:12:19" time="0.853" tests="6">
    <testcase classname="tides high" name="tides high" time="0.002">
    </testcase>
    <testcase classname="tides turns" name="tides turns" time="0">
    </testcase>
    <testcase classname="tides turns" name="tides turns" time="0.001">
    </testcase>
    <testcase classname="tides turns" name="tides turns" time="0">
    </testcase>
    <testcase classname="tides flaky" name="tides flaky" time="0.001">
    </testcase>
    <testcase classname="tides neap" name="tides neap" time="0">
      <skipped/>
    </testcase>
    <testcase classname="tides spring" name="tides spring" time="0">
    </testcase>
  </testsuite>
</testsuites>
