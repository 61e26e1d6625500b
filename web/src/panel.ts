// The panel under the timeline: its tabs and its height.
import { byId, drag, press } from "./dom";
import { renderReports } from "./reports";
import { state, update } from "./state";
import { renderTable } from "./table";
import { clamp } from "./time";

const LEAST_ABOVE = 200;
const tabs = [...byId("tabs").querySelectorAll("button")],
  panel = byId("panel"),
  bar = byId("bar");

export function renderPanel(): void {
  for (const tab of tabs) {
    press(tab, tab.name === state.tab);
    byId(tab.name).hidden = tab.name !== state.tab;
  }
  if (state.tab === "events") renderTable();
  if (state.tab === "reports") renderReports();
}

for (const tab of tabs) tab.onclick = () => update({ tab: tab.name });

bar.onpointerdown = (down) => {
  if (down.target !== bar && down.target !== byId("selection")) return;
  const height = panel.clientHeight;
  drag(down, (event) => {
    const wanted = height + down.clientY - event.clientY;
    panel.style.height = `${clamp(wanted, 0, innerHeight - LEAST_ABOVE)}px`;
  });
};
