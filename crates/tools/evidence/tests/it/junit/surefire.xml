<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="tides.GaugeTest" time="0.19" tests="4" errors="3" skipped="0" failures="0">
  <properties>
    <property name="java.specification.version" value="17"/>
  </properties>
  <testcase name="high" classname="tides.GaugeTest" time="0.005"/>
  <testcase name="gauge" classname="tides.GaugeTest" time="0.024">
    <error message="stuck" type="java.lang.RuntimeException">java.lang.RuntimeException: stuck
	at tides.GaugeTest.gauge(GaugeTest.java:5)
</error>
    <rerunError message="stuck" type="java.lang.RuntimeException">
      <stackTrace>java.lang.RuntimeException: stuck
	at tides.GaugeTest.gauge(GaugeTest.java:5)
</stackTrace>
    </rerunError>
    <rerunError message="stuck" type="java.lang.RuntimeException">
      <stackTrace>java.lang.RuntimeException: stuck
	at tides.GaugeTest.gauge(GaugeTest.java:5)
</stackTrace>
    </rerunError>
  </testcase>
</testsuite>
