<?xml version="1.0" encoding="UTF-8"?>
<!-- The task that a program's runtime runs on each CPU and in each thread.
     Record your tracepoints *task_begin (with the field id), *task_end and perhaps *task_label
     (id, label), with the contexts vpid, vtid and procname. -->
<tmfxml>
  <stateProvider id="user-tasks" version="1">
    <head>
      <traceType id="org.eclipse.linuxtools.lttng2.ust.tracetype"/>
      <label value="User-space tasks"/>
    </head>

    <location id="Label">
      <stateAttribute type="constant" value="Labels"/>
      <stateAttribute type="eventField" value="context._vpid"/>
      <stateAttribute type="eventField" value="id"/>
    </location>
    <location id="Thread">
      <stateAttribute type="constant" value="Threads"/>
      <stateAttribute type="eventField" value="context._vtid"/>
    </location>
    <!-- Where the thread's task began. It may end on another CPU. -->
    <location id="Cpu">
      <stateAttribute type="constant" value="CPUs"/>
      <stateAttribute type="query">
        <stateAttribute type="location" value="Thread"/>
        <stateAttribute type="constant" value="CPU"/>
      </stateAttribute>
    </location>

    <eventHandler eventName="*task_label">
      <stateChange>
        <stateAttribute type="location" value="Label"/>
        <stateValue type="eventField" value="label"/>
      </stateChange>
    </eventHandler>

    <!-- A thread's task ends here, or when it begins another. -->
    <eventHandler eventName="*task_end|*task_begin">
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="Cpu"/>
            <stateAttribute type="constant" value="Thread"/>
            <stateValue type="eventField" value="context._vtid"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="Cpu"/>
          <stateAttribute type="constant" value="Task"/>
          <stateValue type="null"/>
        </then>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="Thread"/>
        <stateAttribute type="constant" value="Task"/>
        <stateValue type="null"/>
      </stateChange>
    </eventHandler>

    <eventHandler eventName="*task_begin">
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="Thread"/>
            <stateValue type="null"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="Thread"/>
          <stateValue type="script" value="(name || 'thread') + ' (' + tid + ')'">
            <stateValue id="name" type="eventField" value="context._procname"/>
            <stateValue id="tid" type="eventField" value="context._vtid"/>
          </stateValue>
        </then>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="Thread"/>
        <stateAttribute type="constant" value="CPU"/>
        <stateValue type="eventField" value="cpu"/>
      </stateChange>
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="Label"/>
            <stateValue type="null"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="Thread"/>
          <stateAttribute type="constant" value="Task"/>
          <stateValue type="eventField" value="id" forcedType="string"/>
        </then>
        <else>
          <stateAttribute type="location" value="Thread"/>
          <stateAttribute type="constant" value="Task"/>
          <stateValue type="query">
            <stateAttribute type="location" value="Label"/>
          </stateValue>
        </else>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="Cpu"/>
        <stateAttribute type="constant" value="Thread"/>
        <stateValue type="eventField" value="context._vtid"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="Cpu"/>
        <stateAttribute type="constant" value="Task"/>
        <stateValue type="query">
          <stateAttribute type="location" value="Thread"/>
          <stateAttribute type="constant" value="Task"/>
        </stateValue>
      </stateChange>
    </eventHandler>
  </stateProvider>

  <timeGraphView id="user-tasks.cpus">
    <head>
      <analysis id="user-tasks"/>
      <label value="Tasks on each CPU"/>
    </head>
    <entry path="CPUs/*" displayText="true">
      <display type="constant" value="Task"/>
    </entry>
  </timeGraphView>

  <timeGraphView id="user-tasks.threads">
    <head>
      <analysis id="user-tasks"/>
      <label value="Tasks in each thread"/>
    </head>
    <entry path="Threads/*" displayText="true">
      <display type="constant" value="Task"/>
      <name type="self"/>
    </entry>
  </timeGraphView>
</tmfxml>
