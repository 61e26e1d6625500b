// The Trace Server Protocol, with the additions that docs/protocol.md lists.
import type { Range } from "./time";

export const HISTOGRAM =
  "org.eclipse.tracecompass.internal.tmf.core.histogram.HistogramDataProvider";

export interface Experiment extends Range {
  UUID: string;
  name: string;
}

export interface Output {
  id: string;
  name: string;
  description: string;
  type: "TABLE" | "TIME_GRAPH" | "TREE_TIME_XY";
  version: number;
  optional: number;
}

export interface Entry {
  id: number;
  parentId: number;
  labels: [name: string, detail: string];
  hasData: boolean;
  metadata: { tid?: [number]; cpu?: [number] };
}

export interface Tree {
  entries: Entry[];
  autoExpandLevel: number;
}

export interface StyleValues {
  "style-name": string;
  "background-color": string;
  opacity: number;
}

/** Times count from the start of the range that was asked for. */
export type CompactState = [start: number, end: number, style: number, label?: string];

/** Where states are narrower than a column, `mix` has BANDS letters for each of `columns`. */
export interface CompactRow {
  entryId: number;
  states: CompactState[];
  columns: number[];
  mix: string;
  firstStyle: number;
}

export const BANDS = 16;

export interface Series {
  seriesId: number;
  yValues: number[];
  yValuesDescription: { unit: string };
}

export interface Arrow extends Range {
  sourceId: number;
  targetId: number;
}

export interface Annotation {
  time: bigint;
  duration: bigint;
  entryId: number;
  label?: string;
}

export interface Line {
  index: number;
  cells: { content: string }[];
  fields?: [name: string, value: string][];
}

export interface Lines {
  size: number;
  lowIndex: number;
  lines: Line[];
}

/** The reply to a tooltip call: one state, and what is known about it. */
export interface Details extends Range {
  model: Record<string, string>;
}

export interface Note {
  kind: "error" | "warning" | "remark";
  text: string;
  hint: string;
}

export interface Status {
  revision: number;
  loading: number;
  hasTable: number;
  progress: number;
  notes: Note[];
  outputs: Output[];
}

export class Failure extends Error {
  constructor(
    message: string,
    readonly hint = "",
  ) {
    super(message);
  }
}

const TIME_KEY = /"(start|end|time|duration|\w+_ns)":(-?\d+)/g;

/** JSON.parse would round the times, so they pass through it as strings. */
function parse(text: string): unknown {
  const marked = text.replace(TIME_KEY, '"$1":{"ns":"$2"}');
  if (marked.length === text.length) return JSON.parse(text);
  return JSON.parse(marked, (_, value) =>
    typeof value?.ns === "string" ? BigInt(value.ns) : value,
  );
}

export function serialize(value: unknown): string {
  return JSON.stringify(value, (_, item) =>
    typeof item === "bigint" ? { ns: `${item}` } : item,
  ).replace(/\{"ns":"(-?\d+)"\}/g, "$1");
}

/** A GET, or with parameters a POST. */
export async function call<T>(path: string, parameters?: object): Promise<T> {
  const response = await fetch(
    `tsp/api/${path}`,
    parameters && {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: serialize({ parameters }),
    },
  ).catch(() => {
    throw new Failure("sextant view is no longer running");
  });
  const text = await response.text();
  if (!/^[[{]/.test(text)) throw new Failure(text);
  const reply = parse(text) as Record<string, string>;
  if (!response.ok) throw new Failure(reply.title, reply.details);
  if (reply.status === "FAILED") {
    const [message, ...hint] = reply.statusMessage.split("\n");
    throw new Failure(message, hint.join("\n"));
  }
  return reply as T;
}

export const over = (range: Range, nbTimes = 1): object => ({
  requested_timerange: { start: range.start, end: range.end, nbTimes },
});
