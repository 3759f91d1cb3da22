<testsuite name="Mocha Tests" tests="1" failures="0" errors="1" skipped="-1" timestamp="Wed, 30 Dec 2026 06:08:50 GMT" time="0.003">
<testcase classname="tides" name="high" file="mo/hook.js" time="0"/>
<testcase classname="tides gauge" name="&#x22;before all&#x22; hook for &#x22;reads&#x22;" file="mo/hook.js" time="0"><failure>stuck
Error: stuck
    at Context.&#x3C;anonymous&#x3E; (mo/hook.js:1:96)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
</testsuite>
