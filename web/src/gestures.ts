// What the mouse does on the timeline.
import { byId, drag, wheelPixels } from "./dom";
import { laneAt, scrollTo, scrollTop } from "./layout";
import { canvas, plotScale } from "./plot";
import { dragSelection } from "./ruler";
import { selectState, zoomToSelection } from "./selection";
import { rangeText, setView, update, view } from "./state";
import { clamp, scaled, shift, span, stretch } from "./time";
import { point, pointer } from "./tooltip";

const ZOOM_PER_PIXEL = 0.0035;
let selecting = Promise.resolve();

/** The time under `x` stays in its place. */
export function zoom(factor: number, x = pointer?.x ?? canvas.clientWidth / 2): void {
  setView(stretch(view(), factor, plotScale().time(x)));
}

/** By a share of the screen, and at least a nanosecond. */
export function pan(share: number): void {
  setView(shift(view(), scaled(span(view()), share) || BigInt(Math.sign(share))));
}

function onWheel(event: WheelEvent): void {
  const [dx, dy] = wheelPixels(event),
    x = event.clientX - canvas.getBoundingClientRect().left;
  event.preventDefault();
  if (x < 0 || event.shiftKey) scrollTo(scrollTop() + (dy || dx));
  else if (Math.abs(dx) > Math.abs(dy)) pan(dx / canvas.clientWidth);
  else zoom(Math.exp(clamp(dy, -400, 400) * ZOOM_PER_PIXEL * (event.ctrlKey ? 2 : 1)), x);
}

function click(x: number, y: number): void {
  const row = laneAt(y)?.row,
    scale = plotScale(),
    time = scale.time(x);
  if (row?.strip) selecting = selectState(row, row.strip.pick(scale, x));
  else update({ row: row?.key ?? "", selection: rangeText({ start: time, end: time }) });
}

for (const id of ["timeline", "ruler"])
  byId(id).addEventListener("wheel", onWheel, { passive: false });

canvas.onpointerdown = (down) => {
  if (down.button) return;
  point();
  if (down.shiftKey) return dragSelection(down);
  const before = view(),
    top = scrollTop(),
    { offsetX, offsetY } = down;
  drag(
    down,
    (event) => {
      setView(
        shift(before, scaled(span(before), (down.clientX - event.clientX) / canvas.clientWidth)),
      );
      scrollTo(top + down.clientY - event.clientY);
    },
    (hasMoved) => hasMoved || click(offsetX, offsetY),
  );
};
canvas.ondblclick = () => void selecting.then(zoomToSelection);
canvas.onpointermove = (event) => point(event.buttons ? undefined : event);
canvas.onpointerleave = () => point();
