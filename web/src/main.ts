// Finding the trace to show, and keeping up with the server's news about it.
import { applyTheme } from "./canvas";
import { choice } from "./choice";
import { byId, press } from "./dom";
import "./gestures";
import "./keys";
import { arrange } from "./layout";
import { renderNames } from "./names";
import { renderNotes } from "./notes";
import { renderOverview } from "./overview";
import { renderPanel } from "./panel";
import { renderPlot } from "./plot";
import { call, type Experiment, type Failure, type Status } from "./protocol";
import { renderRuler } from "./ruler";
import { sections, setOutputs } from "./sections";
import { renderSelection } from "./selection";
import { ask, items, onRender, redraw, restore, state, status, trace, update } from "./state";
import { renderTooltip } from "./tooltip";
import { renderWhy } from "./why";

function loadSections(): void {
  const pinned = items(state.pins).map((key) => key.split("/")[0]);
  for (const section of sections) {
    if (section.isShown || pinned.includes(section.output.id)) section.load();
  }
}

function render(): void {
  loadSections();
  press(byId("arrows"), Boolean(state.arrows));
  press(byId("active"), Boolean(state.active));
  arrange();
  renderPlot();
  renderNames();
  renderRuler();
  renderOverview();
  renderSelection();
  renderPanel();
  renderWhy();
  renderTooltip();
}

function fail({ message, hint }: Failure): void {
  Object.assign(status, { loading: 0, notes: [{ kind: "error", text: message, hint }] });
  redraw();
}

/** The server holds each of these calls until it has news, or for a short while. */
async function listen(): Promise<never> {
  for (;;) {
    const news = await ask<Status>("status", { revision: status.revision });
    if (news.revision !== status.revision) setOutputs(news.outputs);
    if (JSON.stringify(news) !== JSON.stringify(status)) redraw();
    Object.assign(status, news);
    loadSections();
    choice();
  }
}

async function show(experiment: Experiment): Promise<void> {
  const name = experiment.name
    .split(" + ")
    .map((path) => /([^/]*)\/*$/.exec(path)?.[1])
    .join(" + ");
  Object.assign(trace, experiment);
  Object.assign(byId("title"), { textContent: name, title: experiment.name });
  document.title = `${name} – sextant`;
  byId("open").hidden = true;
  byId("main").hidden = false;
  onRender(render);
  new ResizeObserver(redraw).observe(byId("timeline"));
  await listen();
}

async function openPath(uri: string): Promise<void> {
  const { UUID } = await call<Experiment>("traces", { uri });
  const experiment = await call<Experiment>("experiments", { name: uri, traces: [UUID] });
  Object.assign(status, { loading: 1, notes: [] });
  update({ experiment: experiment.UUID });
  await show(experiment);
}

async function start(): Promise<void> {
  const all = await call<Experiment[]>("experiments");
  const experiment = all.find(({ UUID }) => UUID === state.experiment) ?? all[0];
  if (experiment) return show(experiment);
  status.loading = 0;
  byId("open").hidden = false;
  byId("path").focus();
  redraw();
}

byId("open").onsubmit = (event) => {
  event.preventDefault();
  openPath(byId<HTMLInputElement>("path").value.trim()).catch(fail);
};
onpopstate = restore;
onRender(renderNotes);
applyTheme();
restore();
start().catch(fail);
