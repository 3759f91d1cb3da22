<testsuite name="Mocha Tests" tests="6" failures="0" errors="0" skipped="1" timestamp="Wed, 30 Dec 2026 06:08:46 GMT" time="0.003">
<testcase classname="tides" name="high" file="mo/tides.js" time="0"/>
<testcase classname="tides" name="turns" file="mo/tides.js" time="0"/>
<testcase classname="tides" name="turns" file="mo/tides.js" time="0"/>
<testcase classname="tides" name="turns" file="mo/tides.js" time="0"/>
<testcase classname="tides" name="flaky" file="mo/tides.js" time="0"/>
<testcase classname="tides" name="neap" file="mo/tides.js" time="0"><skipped/></testcase>
</testsuite>
