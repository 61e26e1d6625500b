// The timeline's canvas: states and curves, with marks, arrows and the critical path over them.
import {
  area,
  box,
  edges,
  looks,
  paintLosses,
  prepare,
  shade,
  theme,
  type Context,
} from "./canvas";
import { isFiltered } from "./choice";
import { byId, changes } from "./dom";
import { laneOf, pinnedHeight, visibleLanes, yOf, type Lane } from "./layout";
import { losses } from "./losses";
import { explanation, type Explanation } from "./path";
import { ticks } from "./ruler";
import { sections, threadRow, type Row, type Section } from "./sections";
import { selection, state, view } from "./state";
import { clamp, quantity, Scale, type Range } from "./time";

export const canvas = byId<HTMLCanvasElement>("plot");
export const plotScale = (): Scale => new Scale(view(), canvas.clientWidth);

/** Rows this near to the screen are fetched too, so that scrolling shows no blanks. */
const MARGIN = 120;
const hasSceneChanged = changes(),
  hasDataChanged = changes();

function paintCurve(context: Context, scale: Scale, row: Row, y: number, height: number): void {
  if (!row.curve) return;
  const { range, values, unit } = row.curve,
    left = scale.x(range.start);
  const low = Math.min(0, ...values),
    high = Math.max(unit === "%" ? 100 : 0, ...values);
  area(
    context,
    values,
    low,
    high,
    [left, y + 3, scale.x(range.end) - left, height - 4],
    theme.chart,
  );
  box(context, theme.line, 1, 0, y + height - 1, scale.width, 1);
  const text = quantity(high, unit);
  box(context, theme.back, 0.75, 0, y + 2, context.measureText(text).width + 8, 14);
  context.fillStyle = theme.faint;
  context.fillText(text, 4, y + 9.5);
}

function paintLanes(context: Context, scale: Scale, lanes: Lane[]): void {
  for (const lane of lanes) {
    const { row, height } = lane,
      y = yOf(lane);
    if (!row) continue;
    if (row.key === state.row) box(context, theme.accent, 0.16, 0, y, scale.width, height);
    row.strip?.paint(context, scale, y + 1, height - 2);
    paintCurve(context, scale, row, y, height);
  }
}

/** The lane of an entry, if it is on the screen or scrolled away. */
const entryLane = (section: Section, id: number): Lane | undefined =>
  laneOf(section.content.value?.rows.get(id));

function paintMarks(context: Context, scale: Scale, section: Section, isPinned: boolean): void {
  context.beginPath();
  for (const mark of section.marks.value ?? []) {
    const lane = entryLane(section, mark.entryId);
    if (lane?.isPinned !== isPinned) continue;
    const x = scale.near(mark.time),
      y = yOf(lane) + lane.height - 1;
    if (!isFiltered()) {
      context.rect(Math.floor(x), y - 3, 1, 3);
      continue;
    }
    context.moveTo(x - 3.5, y);
    context.lineTo(x + 3.5, y);
    context.lineTo(x, y - 6);
  }
  context.fillStyle = theme.text;
  context.fill();
}

/** The middle of a lane. One that has scrolled under the pinned lanes is at their edge. */
const centre = (lane: Lane): number =>
  Math.max(yOf(lane) + lane.height / 2, lane.isPinned ? 0 : pinnedHeight());

function paintArrows(context: Context, scale: Scale, section: Section): void {
  context.fillStyle = context.strokeStyle = theme.text;
  context.lineWidth = 1;
  for (const arrow of section.arrows.value ?? []) {
    const source = entryLane(section, arrow.sourceId),
      target = entryLane(section, arrow.targetId);
    if (!source || !target || centre(source) === centre(target)) continue;
    const x = Math.floor(scale.near(arrow.start)) + 0.5,
      to = centre(target);
    const from = clamp(centre(source), -9, canvas.clientHeight + 9),
      back = Math.sign(from - to) * 6;
    context.globalAlpha = 0.55;
    context.stroke(new Path2D(`M${x} ${from}V${to + back}`));
    context.globalAlpha = 0.9;
    context.fill(new Path2D(`M${x} ${to}l3 ${back}h-6zM${x - 1.5} ${from - 1.5}h3v3h-3z`));
  }
  context.globalAlpha = 1;
}

/** The path's states keep their colours, the rest of the wakers' rows fades, and a line joins them. */
function paintPath(context: Context, scale: Scale, { tid, path }: Explanation): void {
  const line = new Path2D(),
    veil = new Path2D(),
    clear = new Map<Lane, number>();
  let isDown = false;
  // The path starts on the row that was asked about.
  for (const segment of path.length
    ? [{ ...path[0], tid, end_ns: path[0].begin_ns }, ...path]
    : []) {
    const lane = laneOf(threadRow(segment.tid));
    if (!lane?.isPinned) {
      isDown = false;
      continue;
    }
    const left = Math.round(scale.near(segment.begin_ns)),
      y = lane.top + lane.height - 1;
    const right = Math.round(scale.near(segment.end_ns)),
      from = clear.get(lane) ?? 0;
    if (segment.tid !== tid) {
      if (left > from) veil.rect(from, lane.top, left - from, lane.height);
      clear.set(lane, right);
    }
    line[isDown ? "lineTo" : "moveTo"](left, y);
    line.lineTo(right, y);
    isDown = true;
  }
  for (const [lane, from] of clear) veil.rect(from, lane.top, scale.width + 50 - from, lane.height);
  Object.assign(context, { fillStyle: theme.back, strokeStyle: theme.alarm, lineWidth: 2 });
  context.globalAlpha = 0.7;
  context.fill(veil);
  context.globalAlpha = 1;
  context.stroke(line);
}

/** Ask for what the rows on and near the screen show, and give those rows. */
function fetchRows(range: Range, columns: number): Row[] {
  const near = new Set(
    visibleLanes(MARGIN).flatMap(({ row }) => (row?.entry.hasData ? [row] : [])),
  );
  for (const section of sections) {
    const rows = [...near].filter((row) => row.section === section);
    if (rows.length) section.sample(rows, range, columns);
  }
  return [...near];
}

export function renderPlot(): void {
  const scale = plotScale(),
    height = canvas.clientHeight;
  const columns = Math.max(1, Math.round(scale.width * devicePixelRatio));
  const shown = sections.filter((section) => section.isShown),
    rows = fetchRows(scale.range, columns);
  const path = explanation(),
    selected = selection(),
    lost = losses.inView(columns);
  // A gesture shows at once, with the old data stretched. New data waits for the rest of it.
  const hasMoved = hasSceneChanged(looks(canvas), path, ...visibleLanes());
  if (!hasMoved && sections.some((section) => section.isFetching)) return;
  const hasNews = hasDataChanged(
    ...lost,
    ...rows.map((row) => row.sampledFor),
    ...shown.flatMap(({ arrows, marks }) =>
      [arrows.value, marks.value].map((list) => list?.length && list),
    ),
  );
  if (!hasMoved && !hasNews) return;

  const context = prepare(canvas);
  for (const isPinned of [false, true]) {
    const bottom = isPinned ? pinnedHeight() : height;
    if (isPinned) box(context, theme.back, 1, 0, 0, scale.width + 1, bottom);
    if (selected) shade(context, scale, selected, theme.accent, bottom);
    for (const time of ticks(scale).times) {
      box(context, theme.line, 0.6, Math.floor(scale.x(time)), 0, 1, bottom);
    }
    paintLanes(
      context,
      scale,
      visibleLanes().filter((lane) => lane.isPinned === isPinned),
    );
    for (const section of shown) paintMarks(context, scale, section, isPinned);
  }
  if (selected) edges(context, scale, selected, theme.accent, height);
  if (path) paintPath(context, scale, path);
  else if (state.arrows) for (const section of shown) paintArrows(context, scale, section);
  paintLosses(context, scale, lost, height);
}
