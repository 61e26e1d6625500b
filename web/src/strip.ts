// One row of states, turned into pixels once so that panning and zooming only move an image.
import { theme, type Context } from "./canvas";
import { BANDS, type CompactRow, type CompactState, type StyleValues } from "./protocol";
import { span, type Range, type Scale } from "./time";

export interface Style {
  name: string;
  css: string;
  pixel: number;
  /** For the last column of a state, which parts it from a neighbour of the same colour. */
  edge: number;
  /** For a label; none where the page shows through. */
  ink?: string;
}

const FIRST_LETTER = "#".charCodeAt(0),
  MIXED_STYLES = 56;
const pack = (...bytes: number[]): number => new Uint32Array(new Uint8Array(bytes).buffer)[0];

export function toStyle(values: StyleValues): Style {
  const colour = values["background-color"],
    alpha = values.opacity;
  const [r, g, b] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  const isLight = 0.299 * r + 0.587 * g + 0.114 * b > 140;
  return {
    name: values["style-name"],
    css: `rgb(${r} ${g} ${b} / ${alpha})`,
    pixel: pack(r, g, b, alpha * 255),
    edge: pack(r, g, b, alpha * 130),
    ink: alpha < 0.5 ? undefined : isLight ? "#14181d" : "#fff",
  };
}

const widths = new Map<string, number>();
let scratch = new ImageData(1, BANDS);

/** As much of `text` as fits. */
function fit(context: Context, text: string, room: number): string {
  if (widths.size > 5000) widths.clear();
  if (!widths.has(text)) widths.set(text, context.measureText(text).width);
  const width = widths.get(text) as number,
    letters = Math.floor((text.length * (room - 9)) / width);
  return width <= room ? text : letters > 1 ? `${text.slice(0, letters)}…` : "";
}

export class Strip {
  private readonly image = new OffscreenCanvas(1, BANDS);
  private range: Range = { start: 0n, end: 1n };
  private data?: CompactRow;
  private styles: Style[] = [];

  set(data: CompactRow, range: Range, width: number, styles: Style[]): void {
    Object.assign(this, { data, range, styles });
    if (scratch.width !== width) scratch = new ImageData(width, BANDS);
    if (this.image.width !== width) this.image.width = width;

    const pixels = new Uint32Array(scratch.data.buffer),
      perNs = width / Number(span(range));
    const short: CompactState[] = [];
    pixels.fill(0, 0, width);
    for (const state of data.states) {
      const left = Math.floor(state[0] * perNs),
        right = Math.floor(state[1] * perNs);
      if ((state[1] - state[0]) * perNs < 1) short.push(state);
      else pixels.fill(styles[state[2]].pixel, left, right);
      if (right - left > 8 && right < width && perNs < 1) pixels[right - 1] = styles[state[2]].edge;
    }
    // Short states go on top, a whole column wide, so that long ones cannot hide them.
    for (const [start, , style] of short) pixels[Math.floor(start * perNs)] = styles[style].pixel;
    for (let y = 1; y < BANDS; y++) pixels.copyWithin(y * width, 0, width);

    const palette = new Uint32Array(128),
      { mix, columns } = data;
    const mixed = styles.slice(data.firstStyle, data.firstStyle + MIXED_STYLES);
    palette.set(
      mixed.map((style) => style.pixel),
      FIRST_LETTER,
    );
    for (let i = 0, at = 0; i < columns.length; i++) {
      for (let y = BANDS - 1; y >= 0; y--) {
        pixels[y * width + columns[i]] = palette[mix.charCodeAt(at++)];
      }
    }
    this.image.getContext("2d")?.putImageData(scratch, 0, 0);
  }

  paint(context: Context, scale: Scale, y: number, height: number): void {
    const origin = scale.x(this.range.start),
      width = scale.x(this.range.end) - origin;
    const perNs = width / Number(span(this.range));
    context.drawImage(this.image, origin, y, width, height);
    for (const [start, end, style, label] of this.data?.states ?? []) {
      if (!label) continue;
      const left = Math.max(0, origin + start * perNs) + 4;
      const text = fit(context, label, Math.min(scale.width, origin + end * perNs) - left - 2);
      if (!text) continue;
      context.fillStyle = this.styles[style].ink ?? theme.faint;
      context.fillText(text, left, y + height / 2 + 0.5);
    }
  }

  /** A time inside what is drawn at `x`. A narrow state is easier to hit than it is wide. */
  pick(scale: Scale, x: number): bigint {
    const origin = scale.x(this.range.start),
      perNs = scale.width / Number(span(scale.range));
    let best = 3,
      time = scale.time(x);
    for (const [start, end] of this.data?.states ?? []) {
      const distance = Math.abs(origin + ((start + end) / 2) * perNs - x);
      if ((end - start) * perNs < 3 && distance < best) {
        [best, time] = [distance, this.range.start + BigInt(Math.floor((start + end) / 2))];
      }
    }
    return time;
  }

  /** The styles that share the column at `time`, if its states are too short to draw. */
  mixAt(time: bigint): Style[] {
    const { columns = [], mix = "", firstStyle = 0 } = this.data ?? {};
    const share = Number(time - this.range.start) / Number(span(this.range));
    const at = columns.indexOf(Math.floor(share * this.image.width));
    const letters = new Set(at < 0 ? "" : mix.slice(at * BANDS, (at + 1) * BANDS).trim());
    return [...letters].map((c) => this.styles[firstStyle + c.charCodeAt(0) - FIRST_LETTER]);
  }
}
