<?xml version="1.0" encoding="UTF-8"?>
<!-- Each request, from when it is given to a disk until that completes it.
     Record block:block_rq_issue and block:block_rq_complete. -->
<tmfxml>
  <pattern id="block-requests" version="1">
    <head>
      <traceType id="org.eclipse.linuxtools.lttng2.kernel.tracetype"/>
      <label value="Block requests"/>
    </head>

    <location id="Disk">
      <stateAttribute type="constant" value="Disks"/>
      <stateAttribute type="eventField" value="dev"/>
    </location>
    <!-- The pool gives each request in flight a row of its own. -->
    <location id="Slot">
      <stateAttribute type="location" value="Disk"/>
      <stateAttribute type="constant" value="Requests"/>
      <stateAttribute type="pool"/>
    </location>
    <location id="Dev">
      <stateAttribute type="constant" value="#CurrentScenario"/>
      <stateAttribute type="constant" value="dev"/>
    </location>
    <location id="Sector">
      <stateAttribute type="constant" value="#CurrentScenario"/>
      <stateAttribute type="constant" value="sector"/>
    </location>

    <patternHandler>
      <test id="same_disk">
        <if>
          <condition>
            <stateAttribute type="location" value="Dev"/>
            <stateValue type="eventField" value="dev"/>
          </condition>
        </if>
      </test>
      <test id="same_sector">
        <if>
          <condition>
            <stateAttribute type="location" value="Sector"/>
            <stateValue type="eventField" value="sector"/>
          </condition>
        </if>
      </test>
      <test id="no_data">
        <if>
          <condition>
            <field name="nr_sector"/>
            <stateValue type="long" value="0"/>
          </condition>
        </if>
      </test>
      <test id="data">
        <if>
          <condition operator="ne">
            <field name="nr_sector"/>
            <stateValue type="long" value="0"/>
          </condition>
        </if>
      </test>

      <action id="begin">
        <stateChange>
          <stateAttribute type="location" value="Dev"/>
          <stateValue type="eventField" value="dev"/>
        </stateChange>
        <stateChange>
          <stateAttribute type="location" value="Sector"/>
          <stateValue type="eventField" value="sector"/>
        </stateChange>
        <stateChange>
          <stateAttribute type="location" value="Disk"/>
          <stateValue type="script" value="(dev >>> 20) + ':' + (dev &amp; 0xfffff)">
            <stateValue id="dev" type="eventField" value="dev"/>
          </stateValue>
        </stateChange>
        <stateChange>
          <stateAttribute type="location" value="Slot"/>
          <stateValue type="script"
              value="sectors == 0 &amp;&amp; flags &amp; 0x500 ? 'flush' : flags &amp; 2 ? 'discard' :
                     flags &amp; 1 ? 'write' : flags &amp; 12 ? 'read' : 'other'">
            <stateValue id="flags" type="eventField" value="rwbs" forcedType="long"/>
            <stateValue id="sectors" type="eventField" value="nr_sector"/>
          </stateValue>
        </stateChange>
        <stateChange>
          <stateAttribute type="location" value="Disk"/>
          <stateAttribute type="constant" value="In flight"/>
          <stateValue type="int" value="1" increment="true"/>
        </stateChange>
      </action>
      <action id="report">
        <segment>
          <segType>
            <segName>
              <stateValue type="query"><stateAttribute type="location" value="Slot"/></stateValue>
            </segName>
          </segType>
          <segContent>
            <segField name="disk" type="string">
              <stateValue type="query"><stateAttribute type="location" value="Disk"/></stateValue>
            </segField>
            <segField name="sector" type="long">
              <stateValue type="query"><stateAttribute type="location" value="Sector"/></stateValue>
            </segField>
            <segField name="sectors" type="long">
              <stateValue type="eventField" value="nr_sector"/>
            </segField>
          </segContent>
        </segment>
      </action>
      <action id="end">
        <stateChange>
          <stateAttribute type="location" value="Disk"/>
          <stateAttribute type="constant" value="In flight"/>
          <stateValue type="int" value="-1" increment="true"/>
        </stateChange>
      </action>

      <!-- A request that is issued again was requeued, or its completion was lost. That ends one
           scenario and begins the next, so the event is not consumed. -->
      <fsm id="transfer" consuming="false">
        <state id="idle">
          <transition event="block_rq_issue" cond="data" target="in flight" action="begin"/>
        </state>
        <state id="in flight">
          <transition event="block_rq_complete" cond="same_disk:same_sector:data" target="done" action="report:end"/>
          <transition event="block_rq_issue" cond="same_disk:same_sector:data" target="done" action="end"/>
        </state>
        <final id="done"/>
      </fsm>
      <!-- A flush has no sector to be known by. -->
      <fsm id="command">
        <state id="idle">
          <transition event="block_rq_issue" cond="no_data" target="in flight" action="begin"/>
        </state>
        <state id="in flight">
          <transition event="block_rq_complete" cond="same_disk:no_data" target="done" action="report:end"/>
        </state>
        <final id="done"/>
      </fsm>
    </patternHandler>
  </pattern>

  <timeGraphView id="block-requests.disks">
    <head>
      <analysis id="block-requests"/>
      <label value="Block requests on each disk"/>
    </head>
    <definedValue name="read" value="0" color="#3182BD"/>
    <definedValue name="write" value="1" color="#E6550D"/>
    <definedValue name="flush" value="2" color="#756BB1"/>
    <entry path="Disks/*">
      <name type="self"/>
      <entry path="Requests/*" displayText="true">
        <display type="self"/>
      </entry>
    </entry>
  </timeGraphView>

  <xyView id="block-requests.depth">
    <head>
      <analysis id="block-requests"/>
      <label value="Block requests in flight"/>
    </head>
    <entry path="Disks/*">
      <display type="constant" value="In flight"/>
      <name type="self"/>
    </entry>
  </xyView>
</tmfxml>
