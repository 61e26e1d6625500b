// Where each row is: pinned ones stay at the top, and the rest scroll beneath them.
import { byId, changes } from "./dom";
import { explanation, pathThreads } from "./path";
import {
  isOpen,
  listRows,
  rowByKey,
  sections,
  threadRow,
  titleOf,
  type Row,
  type Section,
} from "./sections";
import { items, state, toggled, update } from "./state";
import { clamp } from "./time";

export interface Lane {
  section: Section;
  row?: Row;
  /** Of a lane that is no row. */
  kind?: "heading" | "message";
  /** From the top of the pinned lanes, or of the scrolling ones. */
  top: number;
  height: number;
  isPinned: boolean;
}

const HEIGHTS = { row: 18, chart: 38, heading: 24, message: 52 };
const PIN_GAP = 5,
  PINNED_SHARE = 0.6;

const timeline = byId("timeline"),
  isStale = changes();
let pinned: Lane[] = [],
  scrolling: Lane[] = [],
  places = new Map<Row, Lane>();

const bottom = (lanes: Lane[]): number =>
  lanes.length && lanes[lanes.length - 1].top + lanes[lanes.length - 1].height;

export const pinnedHeight = (): number => pinned.length && bottom(pinned) + PIN_GAP;
export const scrollRoom = (): number => timeline.clientHeight - pinnedHeight();
export const scrollHeight = (): number => bottom(scrolling);

const confined = (top: number): number => clamp(top, 0, Math.max(0, scrollHeight() - scrollRoom()));

export const scrollTop = (): number => confined(Number(state.scroll) || 0);
export const scrollTo = (top: number): void =>
  update({ scroll: String(Math.round(confined(top)) || "") });

/** Where a lane is on the screen. */
export const yOf = (lane: Lane): number =>
  lane.isPinned ? lane.top : lane.top + pinnedHeight() - scrollTop();

function add(lanes: Lane[], section: Section, what: Row | "heading" | "message"): void {
  const place = { section, top: bottom(lanes), isPinned: lanes === pinned };
  if (typeof what === "string") {
    lanes.push({ ...place, kind: what, height: HEIGHTS[what] });
    return;
  }
  const height = section.isChart && what.entry.hasData ? HEIGHTS.chart : HEIGHTS.row;
  lanes.push({ ...place, row: what, height });
  if (!places.has(what)) places.set(what, lanes[lanes.length - 1]);
}

/** A row passes if its name holds any of the words, or its number is one of them. */
function searchTest(): ((row: Row) => boolean) | undefined {
  const words = state.search
    .toLowerCase()
    .split(",")
    .map((word) => word.trim())
    .filter(Boolean);
  if (!words.length) return undefined;
  return (row) => words.some((word) => titleOf(row).toLowerCase().includes(word));
}

export function arrange(): void {
  const path = explanation(),
    shown = sections.filter((section) => section.isShown);
  const contents = shown.flatMap((section) => [
    section.content.value ?? section.content.failure,
    section.activeRows(),
  ]);
  const height = timeline.clientHeight;
  if (!isStale(state.flipped, state.search, state.pins, path, height, ...contents)) return;

  [pinned, scrolling, places] = [[], [], new Map()];
  const wanted = [
    ...(path ? pathThreads(path).map(threadRow) : []),
    ...items(state.pins).map(rowByKey),
  ];
  for (const row of new Set(wanted)) {
    if (row && bottom(pinned) < height * PINNED_SHARE) add(pinned, row.section, row);
  }
  const passes = searchTest();
  for (const section of shown) {
    const rows = listRows(section, passes);
    if ((passes || section.activeRows()) && !rows.length) continue;
    add(scrolling, section, "heading");
    if (!rows.length) add(scrolling, section, "message");
    for (const row of rows)
      if (row.children.length || !places.has(row)) add(scrolling, section, row);
  }
}

/** The lanes on the screen, the scrolling ones first, with `margin` more pixels of those. */
export function visibleLanes(margin = 0): Lane[] {
  const from = scrollTop() - margin,
    to = scrollTop() + scrollRoom() + margin;
  let low = 0;
  for (let high = scrolling.length; low < high;) {
    const middle = (low + high) >> 1;
    if (scrolling[middle].top + scrolling[middle].height <= from) low = middle + 1;
    else high = middle;
  }
  let end = low;
  while (end < scrolling.length && scrolling[end].top < to) end++;
  return [...scrolling.slice(low, end), ...pinned];
}

export const laneAt = (y: number): Lane | undefined =>
  visibleLanes().find(
    (lane) => lane.isPinned === y < pinnedHeight() && y >= yOf(lane) && y < yOf(lane) + lane.height,
  );

export const laneOf = (row: Row | undefined): Lane | undefined => row && places.get(row);

/** The row with states that is listed `step` places after `row`, or the first one. */
export function neighbour(row: Row | undefined, step: number): Row | undefined {
  const rows = [...places.keys()].filter((other) => other.entry.hasData);
  return rows[row ? clamp(rows.indexOf(row) + step, 0, rows.length - 1) : 0];
}

/** Select a row, and do whatever it takes to get it on the screen. */
export function reveal(row: Row): void {
  update({ row: row.key });
  if (!laneOf(row)) {
    const flip = (key: string): void => update({ flipped: toggled(state.flipped, key) });
    if (!row.section.isShown) flip(row.section.output.id);
    for (let above = row.parent; above; above = above.parent) if (!isOpen(above)) flip(above.key);
    arrange();
    if (!laneOf(row)) update({ search: "", active: "" });
    arrange();
  }
  const lane = laneOf(row);
  if (!lane || lane.isPinned) return;
  const offset = lane.top - scrollTop(),
    last = scrollRoom() - lane.height;
  if (offset < -2 * lane.height || offset > last + 2 * lane.height) scrollTo(lane.top - last / 2);
  else scrollTo(lane.top - clamp(offset, 0, last));
}
