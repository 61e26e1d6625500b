// The time axis. Its labels count from a round time, which is written once beside them.
import { band, box, looks, prepare, theme } from "./canvas";
import { byId, changes, drag } from "./dom";
import { rangeText, selection, update, view } from "./state";
import { between, clamp, count, Scale, seconds, span, unitOf } from "./time";

const TICK_PIXELS = 100,
  SECOND = 10n ** 9n,
  LONG_UPTIME = 100_000n * SECOND;
const canvas = byId<HTMLCanvasElement>("ruler"),
  hasChanged = changes();

const roundDown = (time: bigint, step: bigint): bigint => time - (((time % step) + step) % step);

export function ticks(scale: Scale): { step: bigint; times: bigint[] } {
  const least = (Number(span(scale.range)) * TICK_PIXELS) / Math.max(1, scale.width);
  const power = 10n ** BigInt(Math.max(0, Math.floor(Math.log10(least))));
  const step = power * ([1n, 2n, 5n].find((factor) => power * factor >= least) ?? 10n),
    times = [];
  for (let time = roundDown(scale.range.start, step); time <= scale.range.end; time += step) {
    times.push(time);
  }
  return { step, times };
}

export function renderRuler(): void {
  if (!hasChanged(looks(canvas))) return;
  const context = prepare(canvas),
    scale = new Scale(view(), canvas.clientWidth);
  const height = canvas.clientHeight,
    selected = selection(),
    { step, times } = ticks(scale);
  const [unit, name] = unitOf(step),
    round = unit < SECOND ? unit * 1000n : LONG_UPTIME;
  const base = roundDown(times[0], round);
  byId("base").textContent = base
    ? `${seconds(base, Math.max(0, 10 - round.toString().length))} s +`
    : "";
  if (selected) band(context, scale, selected, theme.accent, height);
  for (const time of times) {
    const x = Math.floor(scale.x(time));
    box(context, theme.line, 1, x, 0, 1, height);
    context.fillStyle = theme.faint;
    const label = `${count((time - base) / unit)} ${name}`;
    if (x < 0 || x + 5 + context.measureText(label).width > scale.width) continue;
    context.fillText(label, x + 5, height / 2 + 1);
  }
}

/** Select the times between where a pointer went down on a canvas of the view and where it is. */
export function dragSelection(down: PointerEvent): void {
  const { left, width } = (down.currentTarget as HTMLElement).getBoundingClientRect();
  const timeAt = (event: PointerEvent): bigint =>
    new Scale(view(), width).time(clamp(event.clientX - left, 0, width));
  const anchor = timeAt(down);
  const move = (event: PointerEvent): void =>
    update({ selection: rangeText(between(anchor, timeAt(event))) });
  move(down);
  drag(down, move);
}

canvas.onpointerdown = dragSelection;
