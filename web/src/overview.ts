// The strip with the events of the whole trace, on which the view is a window.
import { area, band, box, looks, paintLosses, prepare, theme } from "./canvas";
import { choice, isFiltered } from "./choice";
import { byId, changes, drag } from "./dom";
import { losses } from "./losses";
import { HISTOGRAM, over, type Series } from "./protocol";
import { model, Query, selection, setView, status, view, whole } from "./state";
import { between, clamp, middle, Scale, shift, span } from "./time";

const COLUMN_PIXELS = 2,
  GRIP_PIXELS = 4;
const canvas = byId<HTMLCanvasElement>("overview"),
  hasChanged = changes();
const all = new Query<number[]>(),
  some = new Query<number[]>();

/** Square roots, so that one burst does not flatten the rest. */
function counts(query: Query<number[]>, events: object): number[] | undefined {
  const columns = Math.max(1, Math.floor(canvas.clientWidth / COLUMN_PIXELS));
  const question = { ...over(whole(), columns), ...events, requested_items: [0], compact: true };
  return query.want(question, async () =>
    (await model<{ series: Series[] }>(`XY/${HISTOGRAM}/xy`, question)).series[0].yValues.map(
      Math.sqrt,
    ),
  );
}

export function renderOverview(): void {
  const scale = new Scale(whole(), canvas.clientWidth),
    events = choice(),
    selected = selection();
  const every = status.hasTable ? counts(all, {}) : undefined;
  const matching = events && isFiltered() ? counts(some, events) : undefined;
  const lost = losses.inTrace(Math.max(1, scale.width)),
    height = canvas.clientHeight;
  if (!hasChanged(looks(canvas), every, matching, ...lost)) return;

  const context = prepare(canvas);
  const plot = (values: number[], colour: string): void =>
    area(context, values, 0, Math.max(...values), [0, 4, scale.width, height - 4], colour);
  if (every) plot(every, isFiltered() ? theme.line : theme.chart);
  if (matching) plot(matching, theme.accent);

  const left = Math.floor(scale.x(view().start)),
    right = Math.max(scale.x(view().end), left + 2);
  box(context, theme.back, 0.45, 0, 0, left, height);
  box(context, theme.back, 0.45, right, 0, scale.width - right, height);
  paintLosses(context, scale, lost, height);
  if (selected) band(context, scale, selected, theme.accent, height);
  context.strokeStyle = theme.text;
  if (span(view()) < span(whole()))
    context.strokeRect(left + 0.5, 0.5, right - left - 1, height - 1);
}

/** Dragging the window moves it, dragging elsewhere draws a new one, and a click centres it. */
canvas.onpointerdown = (down) => {
  const { left, width } = canvas.getBoundingClientRect(),
    scale = new Scale(whole(), width);
  const timeAt = (event: PointerEvent): bigint => scale.time(clamp(event.clientX - left, 0, width));
  const before = view(),
    anchor = timeAt(down),
    x = down.clientX - left;
  const isMove =
    span(before) < span(whole()) &&
    x > scale.x(before.start) - GRIP_PIXELS &&
    x < scale.x(before.end) + GRIP_PIXELS;
  drag(
    down,
    (event) =>
      setView(isMove ? shift(before, timeAt(event) - anchor) : between(anchor, timeAt(event))),
    (hasMoved) => hasMoved || setView(shift(before, anchor - middle(before))),
  );
};
