<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Mocha Tests" time="0.022" tests="6" failures="0" skipped="1">
  <testsuite name="Root Suite" timestamp="2026-12-30T06:12:27" tests="0" time="0.000" failures="0">
  </testsuite>
  <testsuite name="tides" timestamp="2026-12-30T06:12:27" tests="6" file="mo/tides.js" time="0.013" failures="0">
    <testcase name="tides high" time="0.001" classname="high">
    </testcase>
    <testcase name="tides turns" time="0.000" classname="turns">
    </testcase>
    <testcase name="tides turns" time="0.000" classname="turns">
    </testcase>
    <testcase name="tides turns" time="0.000" classname="turns">
    </testcase>
    <testcase name="tides flaky" time="0.000" classname="flaky">
    </testcase>
  </testsuite>
</testsuites>
