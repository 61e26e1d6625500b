<?xml version="1.0" encoding="UTF-8"?>
<!-- The frequency and the idle state of each CPU.
     Record power:cpu_frequency and power:cpu_idle. -->
<tmfxml>
  <stateProvider id="cpu-power" version="1">
    <head>
      <traceType id="org.eclipse.linuxtools.lttng2.kernel.tracetype"/>
      <label value="CPU power"/>
    </head>

    <!-- In these events, cpu_id is the CPU that changes, which need not be the one that runs. -->
    <location id="Cpu">
      <stateAttribute type="constant" value="CPUs"/>
      <stateAttribute type="eventField" value="cpu_id"/>
    </location>

    <eventHandler eventName="power_cpu_frequency">
      <stateChange>
        <stateAttribute type="location" value="Cpu"/>
        <stateAttribute type="constant" value="Frequency"/>
        <stateValue type="eventField" value="state"/>
      </stateChange>
    </eventHandler>

    <!-- Waking is reported as state 4294967295, which as an int is -1. -->
    <eventHandler eventName="power_cpu_idle">
      <stateChange>
        <stateAttribute type="location" value="Cpu"/>
        <stateAttribute type="constant" value="Idle"/>
        <stateValue type="eventField" value="state" forcedType="int"/>
      </stateChange>
    </eventHandler>
  </stateProvider>

  <timeGraphView id="cpu-power.idle">
    <head>
      <analysis id="cpu-power"/>
      <label value="CPU idle states"/>
    </head>
    <definedValue name="awake" value="-1" color="#3FA34D"/>
    <definedValue name="idle 0" value="0" color="#C6DBEF"/>
    <definedValue name="idle 1" value="1" color="#9ECAE1"/>
    <definedValue name="idle 2" value="2" color="#6BAED6"/>
    <definedValue name="idle 3" value="3" color="#3182BD"/>
    <definedValue name="idle 4" value="4" color="#08519C"/>
    <entry path="CPUs/*" displayText="true">
      <display type="constant" value="Idle"/>
    </entry>
  </timeGraphView>

  <xyView id="cpu-power.frequency">
    <head>
      <analysis id="cpu-power"/>
      <label value="CPU frequency (kHz)"/>
    </head>
    <entry path="CPUs/*">
      <display type="constant" value="Frequency"/>
    </entry>
  </xyView>
</tmfxml>
