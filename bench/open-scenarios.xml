<?xml version="1.0" encoding="UTF-8"?>
<!-- Pairs each system call's entry with the next exit on its CPU, while other scenarios wait in
     the same state for CPUs -1 to LAST, which do not exist. -->
<tmfxml>
  <pattern id="open-scenarios" version="1">
    <definedValue name="LAST" value="-10000"/>
    <location id="Key">
      <stateAttribute type="constant" value="#CurrentScenario"/>
      <stateAttribute type="constant" value="key"/>
    </location>
    <location id="Parked"><stateAttribute type="constant" value="Parked"/></location>
    <patternHandler>
      <test id="too_few">
        <if><or>
          <condition><stateAttribute type="location" value="Parked"/><stateValue type="null"/></condition>
          <condition operator="gt">
            <stateAttribute type="location" value="Parked"/><stateValue type="int" value="$LAST"/>
          </condition>
        </or></if>
      </test>
      <test id="same_cpu">
        <if><condition>
          <stateAttribute type="location" value="Key"/><stateValue type="eventField" value="cpu"/>
        </condition></if>
      </test>
      <action id="park">
        <stateChange>
          <stateAttribute type="location" value="Parked"/><stateValue type="int" value="-1" increment="true"/>
        </stateChange>
        <stateChange>
          <stateAttribute type="location" value="Key"/>
          <stateValue type="query"><stateAttribute type="location" value="Parked"/></stateValue>
        </stateChange>
      </action>
      <action id="enter">
        <stateChange>
          <stateAttribute type="location" value="Key"/><stateValue type="eventField" value="cpu"/>
        </stateChange>
      </action>
      <action id="report"><segment><segType segName="call"/></segment></action>
      <fsm id="call">
        <state id="idle">
          <transition event="sched_switch" cond="too_few" target="open" action="park"/>
          <transition event="syscall_entry_*" target="open" action="enter"/>
        </state>
        <state id="open"><transition event="syscall_exit_*" cond="same_cpu" target="done" action="report"/></state>
        <final id="done"/>
      </fsm>
    </patternHandler>
  </pattern>
</tmfxml>
