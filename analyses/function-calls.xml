<?xml version="1.0" encoding="UTF-8"?>
<!-- The call stack of each thread. Record the kernel's function_graph tracer; or build a program
     with -finstrument-functions, preload liblttng-ust-cyg-profile.so, and record
     lttng_ust_cyg_profile:* with the contexts vtid and procname. -->
<tmfxml>
  <stateProvider id="function-calls" version="1">
    <head>
      <traceType id="org.eclipse.linuxtools.lttng2.ust.tracetype"/>
      <traceType id="org.eclipse.linuxtools.lttng2.kernel.tracetype"/>
      <label value="Function calls"/>
    </head>

    <location id="Thread">
      <stateAttribute type="constant" value="Threads"/>
      <stateAttribute type="eventField" value="context._vtid"/>
    </location>
    <location id="Stack">
      <stateAttribute type="location" value="Thread"/>
      <stateAttribute type="constant" value="CallStack"/>
    </location>
    <!-- Every CPU has a thread 0 of its own. -->
    <location id="IdleStack">
      <stateAttribute type="constant" value="Idle"/>
      <stateAttribute type="eventField" value="cpu"/>
      <stateAttribute type="constant" value="CallStack"/>
    </location>

    <eventHandler eventName="lttng_ust_cyg_profile*:func_entry|ftrace:funcgraph_entry">
      <stateChange>
        <stateAttribute type="location" value="Thread"/>
        <stateValue type="eventField" value="context._procname"/>
      </stateChange>
    </eventHandler>

    <eventHandler eventName="lttng_ust_cyg_profile*:func_entry">
      <stateChange>
        <stateAttribute type="location" value="Stack"/>
        <stateValue type="eventField" value="addr" stack="push"/>
      </stateChange>
    </eventHandler>

    <eventHandler eventName="ftrace:funcgraph_entry">
      <stateChange>
        <if>
          <condition>
            <field name="context._vtid"/>
            <stateValue type="long" value="0"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="IdleStack"/>
          <stateValue type="eventField" value="func" stack="push"/>
        </then>
        <else>
          <stateAttribute type="location" value="Stack"/>
          <stateValue type="eventField" value="func" stack="push"/>
        </else>
      </stateChange>
      <!-- In text, a call that makes no others has a duration and no exit. Times there are whole
           microseconds, so a longer duration could reach into the next call. -->
      <stateChange>
        <if>
          <condition operator="ne">
            <field name="duration_ns"/>
            <stateValue type="null"/>
          </condition>
        </if>
        <then>
          <if>
            <condition>
              <field name="context._vtid"/>
              <stateValue type="long" value="0"/>
            </condition>
          </if>
          <then>
            <stateAttribute type="location" value="IdleStack"/>
            <stateValue type="null" stack="pop"/>
            <futureTime type="script" value="now + length - length % 1000">
              <stateValue id="now" type="eventField" value="timestamp"/>
              <stateValue id="length" type="eventField" value="duration_ns"/>
            </futureTime>
          </then>
          <else>
            <stateAttribute type="location" value="Stack"/>
            <stateValue type="null" stack="pop"/>
            <futureTime type="script" value="now + length - length % 1000">
              <stateValue id="now" type="eventField" value="timestamp"/>
              <stateValue id="length" type="eventField" value="duration_ns"/>
            </futureTime>
          </else>
        </then>
      </stateChange>
    </eventHandler>

    <eventHandler eventName="lttng_ust_cyg_profile*:func_exit|ftrace:funcgraph_exit">
      <stateChange>
        <if>
          <condition>
            <field name="context._vtid"/>
            <stateValue type="long" value="0"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="IdleStack"/>
          <stateValue type="null" stack="pop"/>
        </then>
        <else>
          <stateAttribute type="location" value="Stack"/>
          <stateValue type="null" stack="pop"/>
        </else>
      </stateChange>
    </eventHandler>
  </stateProvider>

  <callstack id="function-calls.stacks">
    <callstackGroup name="Threads">
      <level path="Threads/*"/>
      <thread level="0" type="name"/>
    </callstackGroup>
    <callstackGroup name="Idle">
      <level path="Idle"/>
      <level path="*"/>
    </callstackGroup>
    <analysis id="function-calls"/>
  </callstack>
</tmfxml>
