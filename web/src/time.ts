// Times are nanoseconds in a bigint, as a double would round a clock that counts from 1970.

export interface Range {
  start: bigint;
  end: bigint;
}

const SHORTEST_VIEW = 20n;
const UNITS: [bigint, string][] = [
  [10n ** 9n, "s"],
  [10n ** 6n, "ms"],
  [1000n, "µs"],
  [1n, "ns"],
];

export const span = (range: Range): bigint => range.end - range.start;
export const middle = (range: Range): bigint => range.start + span(range) / 2n;
export const holds = (range: Range, time: bigint): boolean =>
  time >= range.start && time <= range.end;
export const between = (a: bigint, b: bigint): Range =>
  a < b ? { start: a, end: b } : { start: b, end: a };
export const scaled = (length: bigint, factor: number): bigint =>
  BigInt(Math.round(Number(length) * factor));

export function clamp<T extends number | bigint>(value: T, low: T, high: T): T {
  return value < low ? low : value > high ? high : value;
}

/** The nearest range to `range` that can be shown of `whole`. */
export function confine(range: Range, whole: Range): Range {
  const longest = span(whole) > SHORTEST_VIEW ? span(whole) : SHORTEST_VIEW;
  const length = clamp(span(range), SHORTEST_VIEW, longest);
  const start = clamp(middle(range) - length / 2n, whole.start, whole.start + longest - length);
  return { start, end: start + length };
}

/** `range` made `factor` times as long, with `fixed` staying where it is. */
export function stretch(range: Range, factor: number, fixed: bigint): Range {
  const start = fixed - scaled(fixed - range.start, factor);
  const length = scaled(span(range), factor);
  return { start, end: start + (length > SHORTEST_VIEW ? length : SHORTEST_VIEW) };
}

export const shift = (range: Range, by: bigint): Range => ({
  start: range.start + by,
  end: range.end + by,
});

/** A range laid over a number of pixels. */
export class Scale {
  constructor(
    readonly range: Range,
    readonly width: number,
  ) {}

  x(time: bigint): number {
    return (Number(time - this.range.start) / Number(span(this.range))) * this.width;
  }

  /** The same, but never so far outside that a canvas loses precision. */
  near(time: bigint): number {
    return clamp(this.x(time), -50, this.width + 50);
  }

  time(x: number): bigint {
    return this.range.start + BigInt(Math.floor((Number(span(this.range)) * x) / this.width));
  }
}

/** Seconds as `sextant print` shows them. */
export function seconds(time: bigint, decimals = 9): string {
  const digits = (time < 0n ? -time : time).toString().padStart(10, "0");
  const fraction = decimals ? "." + digits.slice(-9).slice(0, decimals) : "";
  return (time < 0n ? "-" : "") + digits.slice(0, -9) + fraction;
}

export function unitOf(length: bigint): [bigint, string] {
  return UNITS.find(([size]) => length >= size) ?? UNITS[3];
}

/** Three digits and a unit. */
export function duration(length: bigint | number): string {
  const [size, name] = unitOf(BigInt(Math.round(Number(length))));
  const value = Number(length) / Number(size);
  return `${size === 1n || value >= 999.5 ? Math.round(value) : value.toPrecision(3)} ${name}`;
}

export const count = (value: bigint | number): string => value.toLocaleString("en-US");

/** Four digits and a metric prefix. */
export function quantity(value: number, unit: string): string {
  const power = clamp(Math.floor(Math.log10(Math.abs(value) || 1) / 3), 0, 6);
  const digits = Number((value / 1000 ** power).toPrecision(4));
  return `${digits} ${" kMGTPE"[power].trim()}${unit}`.trim();
}
