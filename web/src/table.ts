// The table of events. It holds only the lines on the screen, and follows the timeline.
import { choice, chosen, isFiltered } from "./choice";
import { advice, byId, changes, el, facts, fill, press, Scrollbar, wheelPixels } from "./dom";
import { reveal } from "./layout";
import type { Line, Lines } from "./protocol";
import { rowByKey, threadRow } from "./sections";
import {
  bringIntoView,
  model,
  Query,
  rangeText,
  redraw,
  selection,
  state,
  status,
  trace,
  track,
  update,
  view,
} from "./state";
import { clamp, count, holds, seconds } from "./time";

const LINE_HEIGHT = 19,
  TID = 3,
  EVENT = 4,
  NS = 6;
const table = byId("table"),
  form = byId<HTMLFormElement>("query");
const onlyButton = byId<HTMLButtonElement>("only");
const page = new Query<Lines>();
const haveLinesChanged = changes(),
  hasQueryChanged = changes();
const hasViewChanged = changes(),
  hasSelectionChanged = changes(),
  hasChoiceChanged = changes();

/** The first line on the screen: by its number, or by a time until its number is known. */
let top: number | bigint = 0;
/** The line that was clicked, as long as its time is the selection. */
let current: Line | undefined;

const timeOf = (line: Line): bigint => BigInt(line.cells[NS].content);
const room = (): number => Math.max(1, Math.floor(table.clientHeight / LINE_HEIGHT));
const size = (): number => chosen.value?.size ?? 0;
const topLine = (): number => (typeof top === "number" ? top : (page.value?.lowIndex ?? 0));

function scrollTo(line: number): void {
  top = clamp(line, 0, Math.max(0, size() - room()));
  redraw();
}

const scrollbar = new Scrollbar(table, scrollTo);
const fetchLines = (parameters: object): Promise<Lines> =>
  model("table/events/lines", { ...parameters, fields: true });

function choose(line: Line): void {
  const time = timeOf(line),
    row = threadRow(Number(line.cells[TID].content));
  current = line;
  update({ selection: rangeText({ start: time, end: time }) });
  hasSelectionChanged(state.selection);
  bringIntoView(time);
  hasViewChanged(state.view);
  if (row && !state.only) reveal(row);
  scrollTo(clamp(topLine(), line.index - room() + 1, line.index));
}

/** Go to the next or previous event, from the selection. */
export async function stepEvent(direction: number): Promise<void> {
  const events = choice(),
    times = [(selection() ?? view()).start];
  if (!events) return;
  const index = current
    ? current.index + direction
    : (await track(fetchLines({ ...events, requested_times: times }))).lowIndex -
      Number(direction < 0);
  if (index < 0 || index >= size()) return;
  const found = await track(
    fetchLines({ ...events, requested_table_index: index, requested_table_count: 1 }),
  );
  choose(found.lines[0]);
}

function follow(): void {
  const selected = selection(),
    range = view();
  const isNew = [hasSelectionChanged(state.selection), hasChoiceChanged(chosen.value)].includes(
    true,
  );
  const hasLeft =
    hasViewChanged(state.view) && !page.value?.lines.some((line) => holds(range, timeOf(line)));
  if (isNew) current = undefined;
  if (isNew || hasLeft)
    top = selected && holds(range, selected.start) ? selected.start : range.start;
}

function lineElement(line: Line): HTMLElement {
  const selected = selection(),
    cells = line.cells.slice(0, NS);
  const element = el("div", "line", ...cells.map(({ content }) => el("span", "", content)));
  element.classList.toggle("inside", Boolean(selected && holds(selected, timeOf(line))));
  element.classList.toggle("selected", line.index === current?.index);
  element.classList.toggle("alarm", line.cells[EVENT].content === "lost_events");
  element.onclick = () => choose(line);
  return element;
}

/** The selected row, as a value of `state.only`. */
function rowChoice(): string {
  const { tid, cpu } = rowByKey(state.row) ?? {};
  return tid !== undefined ? `tids:${tid}` : cpu !== undefined ? `cpus:${cpu}` : "";
}

const input = (name: string): HTMLInputElement => form.elements.namedItem(name) as HTMLInputElement;

function renderTools(isReady: boolean): void {
  if (hasQueryChanged(state.events, state.filter)) {
    input("events").value = state.events;
    input("filter").value = state.filter;
  }
  onlyButton.disabled = !state.only && !rowChoice();
  press(onlyButton, Boolean(state.only)).textContent =
    `Only ${state.only.replace("tids:", "thread ").replace("cpus:", "CPU ") || "this row"}`;
  byId("count").textContent = isReady
    ? `${count(size())} ${size() === 1 ? "event" : "events"}`
    : chosen.failure && chosen.isCurrent
      ? ""
      : `Reading… ${Math.round(status.progress * 100)}%`;
}

export function renderTable(): void {
  const events = choice();
  renderTools(Boolean(events));
  byId("events").style.setProperty("--time", `${seconds(trace.end).length}ch`);
  if (events) {
    follow();
    const question = {
      ...events,
      requested_table_count: room() + 1,
      ...(typeof top === "number" ? { requested_table_index: top } : { requested_times: [top] }),
    };
    page.want(question, () => fetchLines(question));
    if (page.isCurrent && topLine() > Math.max(0, size() - room())) scrollTo(size());
  }
  const failure = chosen.failure ?? page.failure;
  scrollbar.show(topLine(), room(), size());
  if (!haveLinesChanged(page.value, failure, state.selection, current)) return;
  fill(
    byId("lines"),
    ...(failure
      ? [advice("error", failure.message, failure.hint)]
      : page.value?.size === 0
        ? [advice("", isFiltered() ? "No event matches." : "No events.", "")]
        : (page.value?.lines.map(lineElement) ?? [])),
  );
  byId("fields").hidden = !current;
  if (current) {
    fill(byId("fields"), el("h3", "", current.cells[EVENT].content), facts(current.fields ?? []));
  }
}

form.onsubmit = (event) => {
  event.preventDefault();
  update({ events: input("events").value.trim(), filter: input("filter").value.trim() });
};
onlyButton.onclick = () => update({ only: state.only ? "" : rowChoice() });
table.addEventListener(
  "wheel",
  (event) => {
    const lines = wheelPixels(event)[1] / LINE_HEIGHT;
    scrollTo(topLine() + (Math.trunc(lines) || Math.sign(lines)));
  },
  { passive: true },
);
