<?xml version="1.0" encoding="UTF-8"?>
<!-- Spans and counters from the markers that atrace writes. Any program can write them:
       B|PID|NAME         begin a span in this thread; spans nest
       E                  end the innermost one
       S|PID|NAME|COOKIE  begin a span that any thread may end
       F|PID|NAME|COOKIE  end it
       C|PID|NAME|VALUE   set a counter
     Record writes to /sys/kernel/tracing/trace_marker or to /proc/lttng-logger. -->
<tmfxml>
  <stateProvider id="markers" version="1">
    <head>
      <traceType id="org.eclipse.linuxtools.lttng2.kernel.tracetype"/>
      <label value="Marker spans"/>
    </head>

    <location id="Kind">
      <stateAttribute type="constant" value="Marker"/>
      <stateAttribute type="constant" value="Kind"/>
    </location>
    <location id="Text">
      <stateAttribute type="constant" value="Marker"/>
      <stateAttribute type="constant" value="Text"/>
    </location>
    <location id="Key">
      <stateAttribute type="constant" value="Marker"/>
      <stateAttribute type="constant" value="Key"/>
    </location>
    <location id="Thread">
      <stateAttribute type="constant" value="Threads"/>
      <stateAttribute type="eventField" value="tid"/>
    </location>

    <eventHandler eventName="ftrace:print|lttng_logger">
      <!-- The parts of a marker are kept under Marker only while it is handled. -->
      <stateChange>
        <stateAttribute type="location" value="Kind"/>
        <stateValue type="script" value="m = /^([BECSF])(\||\s*$)/.exec(buf || msg); m &amp;&amp; m[1]">
          <stateValue id="buf" type="eventField" value="buf"/>
          <stateValue id="msg" type="eventField" value="msg"/>
        </stateValue>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="Text"/>
        <stateValue type="script" value="String(buf || msg).trim().split('|').slice(2).join('|')">
          <stateValue id="buf" type="eventField" value="buf"/>
          <stateValue id="msg" type="eventField" value="msg"/>
        </stateValue>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="Key"/>
        <stateValue type="script"
            value="p = String(buf || msg).trim().split('|');
                   kind == 'B' || p.length &lt; 4 ? null :
                   p[2] + ' (' + p[1] + (kind == 'C' ? '' : ', ' + p[3]) + ')'">
          <stateValue id="buf" type="eventField" value="buf"/>
          <stateValue id="msg" type="eventField" value="msg"/>
          <stateValue id="kind" type="query"><stateAttribute type="location" value="Kind"/></stateValue>
        </stateValue>
      </stateChange>

      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="Kind"/>
            <stateValue type="string" value="B"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="Thread"/>
          <stateAttribute type="constant" value="CallStack"/>
          <stateValue type="query" stack="push"><stateAttribute type="location" value="Text"/></stateValue>
        </then>
      </stateChange>
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="Kind"/>
            <stateValue type="string" value="E"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="location" value="Thread"/>
          <stateAttribute type="constant" value="CallStack"/>
          <stateValue type="null" stack="pop"/>
        </then>
      </stateChange>
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="Kind"/>
            <stateValue type="string" value="S"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="constant" value="Async"/>
          <stateAttribute type="query"><stateAttribute type="location" value="Key"/></stateAttribute>
          <stateAttribute type="constant" value="CallStack"/>
          <stateValue type="script" stack="push" value="String(text).split('|')[0]">
            <stateValue id="text" type="query"><stateAttribute type="location" value="Text"/></stateValue>
          </stateValue>
        </then>
      </stateChange>
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="Kind"/>
            <stateValue type="string" value="F"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="constant" value="Async"/>
          <stateAttribute type="query"><stateAttribute type="location" value="Key"/></stateAttribute>
          <stateAttribute type="constant" value="CallStack"/>
          <stateValue type="null" stack="pop"/>
        </then>
      </stateChange>
      <stateChange>
        <if>
          <condition>
            <stateAttribute type="location" value="Kind"/>
            <stateValue type="string" value="C"/>
          </condition>
        </if>
        <then>
          <stateAttribute type="constant" value="Counters"/>
          <stateAttribute type="query"><stateAttribute type="location" value="Key"/></stateAttribute>
          <stateValue type="script" forcedType="double"
              value="n = parseFloat(String(text).split('|')[1]); isFinite(n) ? n : null">
            <stateValue id="text" type="query"><stateAttribute type="location" value="Text"/></stateValue>
          </stateValue>
        </then>
      </stateChange>

      <stateChange>
        <stateAttribute type="location" value="Thread"/>
        <stateValue type="eventField" value="context._procname"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="Kind"/>
        <stateValue type="null"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="Text"/>
        <stateValue type="null"/>
      </stateChange>
      <stateChange>
        <stateAttribute type="location" value="Key"/>
        <stateValue type="null"/>
      </stateChange>
    </eventHandler>
  </stateProvider>

  <callstack id="markers.spans">
    <callstackGroup name="Threads">
      <level path="Threads/*"/>
      <thread level="0" type="name"/>
    </callstackGroup>
    <callstackGroup name="Async">
      <level path="Async/*"/>
    </callstackGroup>
    <analysis id="markers"/>
  </callstack>

  <xyView id="markers.counters">
    <head>
      <analysis id="markers"/>
      <label value="Marker counters"/>
    </head>
    <entry path="Counters/*">
      <display type="self"/>
    </entry>
  </xyView>
</tmfxml>
