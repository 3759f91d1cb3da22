<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="tides.TideTest" time="0.008" tests="5" errors="1" skipped="1" failures="1">
  <properties>
    <property name="java.specification.version" value="17"/>
  </properties>
  <testcase name="high" classname="tides.TideTest" time="0.008"/>
  <testcase name="neap" classname="tides.TideTest" time="0">
    <skipped message="no moon"/>
  </testcase>
  <testcase name="flaky" classname="tides.TideTest" time="0">
    <flakyError message="warming up" type="java.lang.IllegalStateException">
      <stackTrace>java.lang.IllegalStateException: warming up
	at tides.TideTest.flaky(TideTest.java:6)
</stackTrace>
    </flakyError>
    <flakyFailure message="expected:&lt;3&gt; but was:&lt;2&gt;" type="java.lang.AssertionError">
      <stackTrace><![CDATA[java.lang.AssertionError: expected:<3> but was:<2>
	at tides.TideTest.flaky(TideTest.java:6)
]]></stackTrace>
    </flakyFailure>
  </testcase>
</testsuite>
