<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Mocha Tests" time="0.008" tests="2" failures="1">
  <testsuite name="Root Suite" timestamp="2026-12-30T06:12:29" tests="0" time="0.000" failures="0">
  </testsuite>
  <testsuite name="tides" timestamp="2026-12-30T06:12:29" tests="1" file="mo/hook.js" time="0.000" failures="0">
    <testcase name="tides high" time="0.000" classname="high">
    </testcase>
  </testsuite>
  <testsuite name="gauge" timestamp="2026-12-30T06:12:29" tests="1" file="mo/hook.js" time="0.007" failures="1">
    <testcase name="tides gauge &quot;before all&quot; hook for &quot;reads&quot;" time="0.000" classname="&quot;before all&quot; hook for &quot;reads&quot;">
      <failure message="stuck" type="Error"><![CDATA[Error: stuck
    at Context.<anonymous> (mo/hook.js:1:96)
    at process.processImmediate (node:internal/timers:483:21)]]></failure>
    </testcase>
  </testsuite>
</testsuites>
