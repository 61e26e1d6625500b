// What all canvases share: the theme's colours, sharp pixels, and a few shapes.
import type { Annotation } from "./protocol";
import { redraw, state } from "./state";
import type { Range, Scale } from "./time";

export type Context = CanvasRenderingContext2D;

export const FONT = "11px system-ui, sans-serif";
export const theme = { back: "", text: "", faint: "", line: "", accent: "", chart: "", alarm: "" };

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export function applyTheme(): void {
  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light");
  const style = getComputedStyle(root);
  for (const name of Object.keys(theme) as (keyof typeof theme)[]) {
    theme[name] = style.getPropertyValue(`--${name}`).trim();
  }
  redraw();
}

export function switchTheme(): void {
  const isDark = document.documentElement.dataset.theme === "dark";
  localStorage.setItem("theme", isDark ? "light" : "dark");
  applyTheme();
}

prefersDark.onchange = applyTheme;

/** What a canvas must be painted again for, whatever it shows. */
export const looks = (canvas: HTMLCanvasElement): string =>
  JSON.stringify([state, theme, canvas.clientWidth, canvas.clientHeight, devicePixelRatio]);

/** Clear a canvas, and give a context that counts in CSS pixels. */
export function prepare(canvas: HTMLCanvasElement): Context {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d", { alpha: false }) as Context;
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  box(context, theme.back, 1, 0, 0, width / devicePixelRatio + 1, height / devicePixelRatio + 1);
  context.imageSmoothingEnabled = false;
  context.font = FONT;
  context.textBaseline = "middle";
  return context;
}

export function box(
  context: Context,
  colour: string,
  alpha: number,
  x: number,
  y: number,
  w: number,
  h: number,
): void {
  context.fillStyle = colour;
  context.globalAlpha = alpha;
  context.fillRect(x, y, w, h);
  context.globalAlpha = 1;
}

type Highlight = (
  context: Context,
  scale: Scale,
  range: Range,
  colour: string,
  height: number,
) => void;

export const shade: Highlight = (context, scale, range, colour, height) => {
  const left = Math.floor(scale.near(range.start));
  box(context, colour, 0.11, left, 0, Math.floor(scale.near(range.end)) - left, height);
};

export const edges: Highlight = (context, scale, range, colour, height) => {
  for (const time of [range.start, range.end])
    box(context, colour, 1, Math.floor(scale.near(time)), 0, 1, height);
};

export const band: Highlight = (...where) => {
  shade(...where);
  edges(...where);
};

/** Losses can be many, so they have a cap in place of edges, which would hide the states. */
export function paintLosses(
  context: Context,
  scale: Scale,
  losses: Annotation[],
  height: number,
): void {
  for (const loss of losses) {
    const left = Math.floor(scale.near(loss.time)),
      width = Math.max(1, scale.near(extent(loss).end) - left);
    box(context, theme.alarm, width < 3 ? 0.4 : 0.11, left, 0, width, height);
    box(context, theme.alarm, 1, left - 1, 0, width + 2, 3);
  }
}

export const extent = (mark: Annotation): Range => ({
  start: mark.time,
  end: mark.time + mark.duration,
});

/** Values as steps that fill a rectangle from below. */
export function area(
  context: Context,
  values: number[],
  low: number,
  high: number,
  [x, y, width, height]: number[],
  colour: string,
): void {
  const step = width / values.length,
    zero = y + (height * high) / (high - low || 1);
  context.fillStyle = colour;
  for (let from = 0, to = 1; from < values.length; from = to++) {
    while (values[to] === values[from]) to++;
    const size = (values[from] / (high - low || 1)) * height;
    const shown = Math.sign(size) * Math.max(1, Math.round(Math.abs(size)));
    const left = Math.floor(x + from * step),
      right = Math.floor(x + to * step);
    if (shown) context.fillRect(left, Math.round(zero) - shown, Math.max(1, right - left), shown);
  }
}
