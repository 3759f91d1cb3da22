<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="0" failures="0" errors="0" time="0.78">
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2026-12-30T06:12:22" time="0.714" tests="0">
    <testcase classname=" spring" name=" spring" time="0">
    </testcase>
    <testcase classname=" ebb" name=" ebb" time="0">
    </testcase>
  </testsuite>
</testsuites>
