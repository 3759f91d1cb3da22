<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report-3.0.xsd" version="3.0" name="tides.TideTest" time="0.031" tests="2" errors="1" skipped="0" failures="1">
  <properties>
    <property name="java.specification.version" value="17"/>
    <property name="line.separator" value="&#10;"/>
  </properties>
  <testcase name="high" classname="tides.TideTest" time="0.002">
    <system-out><![CDATA[<testcase name="printed"><failure/></testcase>]]></system-out>
  </testcase>
  <testcase name="flaky" classname="tides.TideTest" time="0.001">
    <flakyFailure message="expected: &lt;1&gt; but was: &lt;0&gt;" type="org.opentest4j.AssertionFailedError">
      <stackTrace><![CDATA[org.opentest4j.AssertionFailedError: expected: <1> but was: <0>
	at tides.TideTest.flaky(TideTest.java:21)
]]></stackTrace>
    </flakyFailure>
    <flakyError type="java.lang.IllegalStateException">
      <stackTrace><![CDATA[java.lang.IllegalStateException
	at tides.TideTest.flaky(TideTest.java:20)
]]></stackTrace>
    </flakyError>
  </testcase>
  <testcase name="gauge" classname="tides.TideTest" time="0.001">
    <error message="stuck" type="java.lang.RuntimeException"><![CDATA[java.lang.RuntimeException: stuck
	at tides.TideTest.gauge(TideTest.java:26)
]]></error>
    <rerunError message="stuck" type="java.lang.RuntimeException">
      <stackTrace><![CDATA[java.lang.RuntimeException: stuck
	at tides.TideTest.gauge(TideTest.java:26)
]]></stackTrace>
    </rerunError>
  </testcase>
  <testcase name="neap" classname="tides.TideTest" time="0">
    <skipped message="no moon"/>
  </testcase>
</testsuite>
