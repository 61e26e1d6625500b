<?xml version="1.0" encoding="UTF-8"?>
<!-- The thread on each CPU: a state provider that every kernel trace can feed. -->
<tmfxml>
  <stateProvider id="running" version="1">
    <eventHandler eventName="sched_switch">
      <stateChange>
        <stateAttribute type="eventField" value="cpu"/>
        <stateValue type="eventField" value="next_tid"/>
      </stateChange>
    </eventHandler>
  </stateProvider>
</tmfxml>
