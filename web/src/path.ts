// The answer to "why did this wait?", which the timeline draws and the panel lists.
import { over } from "./protocol";
import { ask, Query, rangeOf, state } from "./state";

export interface Part {
  state: string;
  duration_ns: bigint;
  count: number;
  text: string;
  tid?: number;
  comm?: string;
  parts?: Part[];
}

export interface Segment {
  tid: number;
  begin_ns: bigint;
  end_ns: bigint;
}

export interface Explanation extends Segment {
  comm: string;
  parts: Part[];
  path: Segment[];
  path_is_cut: boolean;
  notes: string[];
}

/** This many threads of a path move to the top of the timeline. */
const MOST_THREADS = 12;

export const why = new Query<Explanation>();

export function explanation(): Explanation | undefined {
  if (!state.why) return undefined;
  const range = rangeOf(state.why),
    thread = state.why.split("_")[0];
  why.want(state.why, () => ask("why", { thread, ...(range && over(range)) }));
  return why.isCurrent ? why.value : undefined;
}

/** The thread that was asked about, then those that the path spends most time in. */
export function pathThreads({ tid, path }: Explanation): number[] {
  const times = new Map([[tid, Infinity]]);
  for (const segment of path) {
    const length = Number(segment.end_ns - segment.begin_ns);
    times.set(segment.tid, (times.get(segment.tid) ?? 0) + length);
  }
  return [...times]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MOST_THREADS)
    .map(([id]) => id);
}
