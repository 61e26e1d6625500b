// What is under the pointer.
import { extent } from "./canvas";
import { byId, el, facts, fill, swatch, type Child } from "./dom";
import { laneAt } from "./layout";
import { losses } from "./losses";
import { canvas, plotScale } from "./plot";
import type { Details } from "./protocol";
import { stateAt, titleOf, type Row } from "./sections";
import { Query, redraw } from "./state";
import { clamp, count, duration, quantity, Scale, seconds, span } from "./time";

const OFFSET = 14,
  REACH = 3;
const tooltip = byId("tooltip"),
  details = new Query<Details & { row: Row }>();

/** Where the pointer is on the plot, unless it is elsewhere or dragging. */
export let pointer: { x: number; y: number } | undefined;

export function point(event?: MouseEvent): void {
  pointer = event && { x: event.offsetX, y: event.offsetY };
  redraw();
}

export const exactly = (length: bigint): string =>
  length < 1000n ? duration(length) : `${duration(length)} (${count(length)} ns)`;

function describeCurve(row: Row, time: bigint): Child[] {
  if (!row.curve) return [];
  const { range, values, unit } = row.curve;
  const value = values[Math.floor(new Scale(range, values.length).x(time))] ?? 0;
  return [
    el("h3", "", quantity(value, unit)),
    facts([
      ["Row", titleOf(row)],
      ["At", seconds(time)],
    ]),
  ];
}

function describeState(row: Row, time: bigint): Child[] {
  const found = details.want([row.key, time], async () => ({ ...(await stateAt(row, time)), row }));
  if (found?.row !== row || !found.model.State) return [];
  const { State: name, ...rest } = found.model,
    mix = row.strip?.mixAt(time) ?? [];
  const style = row.section.styles.find((other) => other.name === name);
  return [
    el("h3", "", style && swatch(style.css), name),
    facts([
      ["Duration", exactly(span(found))],
      ["Start", seconds(found.start)],
      ...Object.entries(rest),
    ]),
    mix.length > 0 &&
      el("p", "", ...mix.map((other) => swatch(other.css)), "Several states share this pixel."),
  ];
}

function describe(x: number, y: number): Child[] {
  const scale = plotScale(),
    row = laneAt(y)?.row;
  const lost = losses
    .inView(canvas.width)
    .filter((loss) => x > scale.x(loss.time) - REACH && x < scale.x(extent(loss).end) + REACH);
  return [
    ...(row?.strip ? describeState(row, row.strip.pick(scale, x)) : []),
    ...(row ? describeCurve(row, scale.time(x)) : []),
    ...lost.slice(0, 4).map((loss) => el("p", "alarm", loss.label)),
  ];
}

export function renderTooltip(): void {
  fill(tooltip, ...(pointer ? describe(pointer.x, pointer.y) : []));
  tooltip.hidden = !tooltip.firstChild;
  if (!pointer || tooltip.hidden) return;
  const { left, top } = canvas.getBoundingClientRect(),
    x = left + pointer.x,
    y = top + pointer.y;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  tooltip.style.left = `${x + OFFSET + width < innerWidth ? x + OFFSET : x - OFFSET - width}px`;
  tooltip.style.top = `${clamp(y + OFFSET, 0, innerHeight - height)}px`;
}
