<?xml version="1.0" encoding="UTF-8"?>
<!-- Each wait on a futex, with its thread, address and result.
     Record the futex system call and sched_switch. -->
<tmfxml>
  <pattern id="futex-waits" version="1">
    <head>
      <traceType id="org.eclipse.linuxtools.lttng2.kernel.tracetype"/>
      <label value="Futex waits"/>
    </head>

    <location id="Tid">
      <stateAttribute type="constant" value="#CurrentScenario"/>
      <stateAttribute type="constant" value="tid"/>
    </location>
    <location id="Thread">
      <stateAttribute type="constant" value="Threads"/>
      <stateAttribute type="eventField" value="tid"/>
    </location>
    <location id="Wait">
      <stateAttribute type="location" value="Thread"/>
      <stateAttribute type="constant" value="Wait"/>
    </location>
    <location id="Address">
      <stateAttribute type="location" value="Thread"/>
      <stateAttribute type="constant" value="Address"/>
    </location>

    <!-- The operations that block: WAIT, WAIT_BITSET, LOCK_PI, LOCK_PI2 and WAIT_REQUEUE_PI,
         with the flags PRIVATE (128) and CLOCK_REALTIME (256). -->
    <mappingGroup id="blocking">
      <entry><stateValue type="long" value="0"/><stateValue type="string" value="wait"/></entry>
      <entry><stateValue type="long" value="128"/><stateValue type="string" value="wait"/></entry>
      <entry><stateValue type="long" value="256"/><stateValue type="string" value="wait"/></entry>
      <entry><stateValue type="long" value="384"/><stateValue type="string" value="wait"/></entry>
      <entry><stateValue type="long" value="9"/><stateValue type="string" value="wait"/></entry>
      <entry><stateValue type="long" value="137"/><stateValue type="string" value="wait"/></entry>
      <entry><stateValue type="long" value="265"/><stateValue type="string" value="wait"/></entry>
      <entry><stateValue type="long" value="393"/><stateValue type="string" value="wait"/></entry>
      <entry><stateValue type="long" value="6"/><stateValue type="string" value="lock"/></entry>
      <entry><stateValue type="long" value="134"/><stateValue type="string" value="lock"/></entry>
      <entry><stateValue type="long" value="13"/><stateValue type="string" value="lock"/></entry>
      <entry><stateValue type="long" value="141"/><stateValue type="string" value="lock"/></entry>
      <entry><stateValue type="long" value="269"/><stateValue type="string" value="lock"/></entry>
      <entry><stateValue type="long" value="397"/><stateValue type="string" value="lock"/></entry>
      <entry><stateValue type="long" value="11"/><stateValue type="string" value="wait for requeue"/></entry>
      <entry><stateValue type="long" value="139"/><stateValue type="string" value="wait for requeue"/></entry>
      <entry><stateValue type="long" value="267"/><stateValue type="string" value="wait for requeue"/></entry>
      <entry><stateValue type="long" value="395"/><stateValue type="string" value="wait for requeue"/></entry>
    </mappingGroup>

    <patternHandler>
      <test id="blocks">
        <if>
          <and>
            <condition operator="ne">
              <stateValue type="eventField" value="op" mappingGroup="blocking"/>
              <stateValue type="null"/>
            </condition>
            <condition operator="ne">
              <field name="tid"/>
              <stateValue type="null"/>
            </condition>
          </and>
        </if>
      </test>
      <test id="same_thread">
        <if>
          <condition>
            <stateAttribute type="location" value="Tid"/>
            <stateValue type="eventField" value="tid"/>
          </condition>
        </if>
      </test>

      <action id="begin">
        <stateChange>
          <stateAttribute type="location" value="Tid"/>
          <stateValue type="eventField" value="tid"/>
        </stateChange>
        <stateChange>
          <stateAttribute type="location" value="Wait"/>
          <stateValue type="eventField" value="op" mappingGroup="blocking"/>
        </stateChange>
        <stateChange>
          <stateAttribute type="location" value="Address"/>
          <stateValue type="eventField" value="uaddr"/>
        </stateChange>
      </action>
      <action id="report">
        <segment>
          <segType>
            <segName>
              <stateValue type="query"><stateAttribute type="location" value="Wait"/></stateValue>
            </segName>
          </segType>
          <segContent>
            <segField name="tid" type="int">
              <stateValue type="eventField" value="tid"/>
            </segField>
            <segField name="uaddr" type="long">
              <stateValue type="query"><stateAttribute type="location" value="Address"/></stateValue>
            </segField>
            <segField name="ret" type="long">
              <stateValue type="eventField" value="ret"/>
            </segField>
          </segContent>
        </segment>
      </action>
      <action id="end">
        <stateChange>
          <stateAttribute type="location" value="Wait"/>
          <stateValue type="null"/>
        </stateChange>
        <stateChange>
          <stateAttribute type="location" value="Address"/>
          <stateValue type="null"/>
        </stateChange>
      </action>

      <!-- A second call by a waiting thread means that the exit was lost. It ends one scenario
           and may begin the next, so it is not consumed. -->
      <fsm id="futex" consuming="false">
        <state id="idle">
          <transition event="(compat_)?syscall_entry_futex(_time64)?" cond="blocks" target="waiting" action="begin"/>
        </state>
        <state id="waiting">
          <transition event="(compat_)?syscall_exit_futex(_time64)?" cond="same_thread" target="done" action="report:end"/>
          <transition event="(compat_)?syscall_entry_futex(_time64)?" cond="same_thread" target="done" action="end"/>
        </state>
        <final id="done"/>
      </fsm>
    </patternHandler>
  </pattern>

  <timeGraphView id="futex-waits.threads">
    <head>
      <analysis id="futex-waits"/>
      <label value="Futex waits in each thread"/>
    </head>
    <entry path="Threads/*" displayText="true">
      <display type="constant" value="Wait"/>
    </entry>
  </timeGraphView>
</tmfxml>
