// The selected range or state, and the bar that says what it is.
import { byId, changes, el, fill } from "./dom";
import { reveal } from "./layout";
import type { Details } from "./protocol";
import { rowByKey, stateAt, threadRow, titleOf, type Row } from "./sections";
import {
  bringIntoView,
  jump,
  Query,
  rangeText,
  selectedSpan,
  selection,
  state,
  track,
  trace,
  update,
  view,
  viewAround,
} from "./state";
import { holds, middle, seconds, span } from "./time";
import { exactly } from "./tooltip";

const details = new Query<Details>(),
  hasChanged = changes();
const zoomButton = byId<HTMLButtonElement>("zoom"),
  whyButton = byId<HTMLButtonElement>("ask");

/** Where the row shows nothing, only the instant is selected. */
export async function selectState(row: Row, time: bigint): Promise<void> {
  const found = await track(stateAt(row, time));
  const range = found.model.State ? found : { start: time, end: time };
  update({ row: row.key, selection: rangeText(range) });
}

/** Select the state before or after the selection, on the selected row. */
export async function stepState(direction: number): Promise<void> {
  const row = rowByKey(state.row),
    from = selection();
  const time = !from ? middle(view()) : direction < 0 ? from.start - 1n : from.end;
  if (!row?.strip || !holds(trace, time)) return;
  update({ selection: rangeText(await track(stateAt(row, time))) });
  bringIntoView(time);
}

export function zoomToSelection(): void {
  const range = selectedSpan();
  if (range) jump({ view: viewAround(range) });
}

/** The state that is selected, if the selection is exactly one. */
function selectedState(): Details["model"] | undefined {
  const row = rowByKey(state.row),
    range = selectedSpan();
  if (!row?.entry.hasData || row.section.isChart || !range) return undefined;
  const found = details.want([row.key, range.start], () => stateAt(row, range.start));
  return details.isCurrent && found?.start === range.start && found.end === range.end
    ? found.model
    : undefined;
}

/** The thread of the selected row, or the one that runs in a CPU's selected state. */
function selectedThread(): number | undefined {
  return threadRow(rowByKey(state.row)?.tid ?? Number(selectedState()?.TID))?.tid;
}

export function goToThread(): void {
  const row = threadRow(selectedThread() ?? -1);
  if (row) reveal(row);
}

export function askWhy(): void {
  const tid = selectedThread(),
    range = selectedSpan();
  if (tid !== undefined) jump({ tab: "why", why: range ? `${tid}_${rangeText(range)}` : `${tid}` });
}

export function renderSelection(): void {
  const row = rowByKey(state.row),
    range = selection(),
    known = selectedState();
  zoomButton.disabled = !selectedSpan();
  whyButton.disabled = selectedThread() === undefined;
  byId("go").hidden = whyButton.disabled || row?.tid !== undefined;
  if (!hasChanged(row, state.selection, known)) return;
  const call = known?.["System call"],
    waker = known?.["Woken by"];
  fill(
    byId("selection"),
    row && el("b", "", titleOf(row)),
    known?.State &&
      el("span", "", known.State, call && ` (${call})`, waker && `, woken by ${waker}`),
    range && span(range) > 0n && el("b", "length", exactly(span(range))),
    range &&
      el("span", "times", seconds(range.start), span(range) > 0n && ` – ${seconds(range.end)}`),
    !row && !range && el("span", "times", "Click a state, or drag with Shift to select a range"),
  );
}

zoomButton.onclick = zoomToSelection;
byId("go").onclick = goToThread;
whyButton.onclick = askWhy;
