<?xml version="1.0" encoding="UTF-8"?>
<!-- The call stack of each thread. A program must be built with -finstrument-functions, and
     run with liblttng-ust-cyg-profile.so preloaded.
     Record the function_graph tracer, or lttng_ust_cyg_profile:* with the context vtid. -->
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
    <!-- In ftrace's text, a call that makes no others has a duration and no exit. It can reach
         past the next event, which then waits for this time. -->
    <location id="LeafEnd">
      <stateAttribute type="constant" value="CPUs"/>
      <stateAttribute type="eventField" value="cpu"/>
      <stateAttribute type="constant" value="Leaf end"/>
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

    <eventHandler eventName="lttng_ust_cyg_profile*:func_exit">
      <stateChange>
        <stateAttribute type="location" value="Stack"/>
        <stateValue type="null" stack="pop"/>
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
          <futureTime type="query"><stateAttribute type="location" value="LeafEnd"/></futureTime>
        </then>
        <else>
          <stateAttribute type="location" value="Stack"/>
          <stateValue type="eventField" value="func" stack="push"/>
          <futureTime type="query"><stateAttribute type="location" value="LeafEnd"/></futureTime>
        </else>
      </stateChange>
      <stateChange>
        <if>
          <condition operator="ne">
            <field name="duration_ns"/>
            <stateValue type="null"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="LeafEnd"/>
          <stateValue type="script" forcedType="long" value="Math.max(now + length, before + 1)">
            <stateValue id="now" type="eventField" value="timestamp"/>
            <stateValue id="length" type="eventField" value="duration_ns"/>
            <stateValue id="before" type="query"><stateAttribute type="location" value="LeafEnd"/></stateValue>
          </stateValue>
        </then>
      </stateChange>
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
            <futureTime type="query"><stateAttribute type="location" value="LeafEnd"/></futureTime>
          </then>
          <else>
            <stateAttribute type="location" value="Stack"/>
            <stateValue type="null" stack="pop"/>
            <futureTime type="query"><stateAttribute type="location" value="LeafEnd"/></futureTime>
          </else>
        </then>
      </stateChange>
    </eventHandler>

    <eventHandler eventName="ftrace:funcgraph_exit">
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
          <futureTime type="query"><stateAttribute type="location" value="LeafEnd"/></futureTime>
        </then>
        <else>
          <stateAttribute type="location" value="Stack"/>
          <stateValue type="null" stack="pop"/>
          <futureTime type="query"><stateAttribute type="location" value="LeafEnd"/></futureTime>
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
