// What the user is looking at. Every change redraws the page and is kept in the URL.
import { call, Failure, serialize, type Experiment, type Status } from "./protocol";
import { confine, holds, middle, shift, span, stretch, type Range } from "./time";

/** Each of these is a parameter of the URL. Lists have commas between their items. */
const DEFAULTS = {
  experiment: "",
  view: "", // START_END
  selection: "", // the same; a point if both are equal
  row: "", // the selected one, as OUTPUT/ENTRY
  pins: "",
  flipped: "", // views and rows that are not open or closed as they start
  scroll: "",
  search: "",
  arrows: "on",
  active: "", // only the rows in which something happens
  tab: "events",
  events: "",
  filter: "",
  only: "", // tids:N or cpus:N
  report: "sched",
  why: "", // TID_START_END, or TID for its longest wait
};

type Settings = typeof DEFAULTS;

export const state: Readonly<Settings> = { ...DEFAULTS };
export const trace: Experiment = { UUID: "", name: "", start: 0n, end: 0n };
export const status: Status = {
  revision: -1,
  loading: 1,
  hasTable: 0,
  progress: 0,
  notes: [],
  outputs: [],
};

const renderers: (() => void)[] = [];
let isScheduled = false;
let saving = 0;
let running = 0;

export function onRender(render: () => void): void {
  renderers.push(render);
}

export function redraw(): void {
  document.body.ariaBusy = "true";
  if (isScheduled) return;
  isScheduled = true;
  requestAnimationFrame(() => {
    isScheduled = false;
    for (const render of renderers) render();
    document.body.ariaBusy = String(isScheduled || running > 0 || status.loading > 0);
  });
}

function save(): void {
  const changed = Object.entries(state).filter(([k, v]) => v !== DEFAULTS[k as keyof Settings]);
  history.replaceState(null, "", `#${new URLSearchParams(changed)}`);
}

export function update(change: Partial<Settings>): void {
  Object.assign(state, change);
  clearTimeout(saving);
  saving = window.setTimeout(save, 150);
  redraw();
}

/** The same, as a step that the browser's Back button undoes. */
export function jump(change: Partial<Settings>): void {
  save();
  history.pushState(null, "");
  update(change);
}

export function restore(): void {
  const given = new URLSearchParams(location.hash.slice(1));
  clearTimeout(saving);
  for (const [key, value] of Object.entries(DEFAULTS)) {
    Object.assign(state, { [key]: given.get(key) ?? value });
  }
  redraw();
}

export const items = (list: string): string[] => list.split(",").filter(Boolean);

export function toggled(list: string, item: string): string {
  const all = items(list);
  return (all.includes(item) ? all.filter((other) => other !== item) : [...all, item]).join();
}

export const rangeText = (range: Range): string => `${range.start}_${range.end}`;

export function rangeOf(text: string): Range | undefined {
  const [, start, end] = /(-?\d{1,19})_(-?\d{1,19})$/.exec(text) ?? [];
  return start && BigInt(start) <= BigInt(end)
    ? { start: BigInt(start), end: BigInt(end) }
    : undefined;
}

export const whole = (): Range => confine(trace, trace);
export const view = (): Range => confine(rangeOf(state.view) ?? trace, trace);
export const selection = (): Range | undefined => rangeOf(state.selection);
export const setView = (range: Range): void => update({ view: rangeText(confine(range, trace)) });

/** The view that shows `range` with some room around it. */
export const viewAround = (range: Range): string =>
  rangeText(confine(stretch(range, 1.25, middle(range)), trace));

/** Pan, if need be, until `time` is on the screen. */
export function bringIntoView(time: bigint): void {
  if (!holds(view(), time)) setView(shift(view(), time - middle(view())));
}

/** The selection, unless it is a single instant. */
export function selectedSpan(): Range | undefined {
  const range = selection();
  return range && span(range) > 0n ? range : undefined;
}

export function ask<T>(path: string, parameters?: object): Promise<T> {
  return call<T>(`experiments/${trace.UUID}/${path}`, parameters);
}

/** The model of a reply about an output. */
export async function model<T>(path: string, parameters?: object): Promise<T> {
  return (await ask<{ model: T }>(`outputs/${path}`, parameters)).model;
}

/** The page counts as busy until `work` ends, and is then drawn again. */
export async function track<T>(work: Promise<T>): Promise<T> {
  running++;
  document.body.ariaBusy = "true";
  try {
    return await work;
  } finally {
    running--;
    redraw();
  }
}

/**
 * The answer to a question that keeps changing. One request runs at a time, and the newest
 * question goes next, so that fast zooming never builds a queue. The last answer stays meanwhile.
 */
export class Query<T> {
  value?: T;
  failure?: Failure;
  private wanted?: string;
  private answered?: string;
  private next?: () => Promise<T>;
  private isBusy = false;

  get isCurrent(): boolean {
    return this.wanted === this.answered;
  }

  want(question: unknown, load: () => Promise<T>): T | undefined {
    const key = serialize(question);
    if (key !== this.wanted) {
      [this.wanted, this.next] = [key, load];
      if (!this.isBusy) void track(this.run());
    }
    return this.value;
  }

  private async run(): Promise<void> {
    this.isBusy = true;
    while (this.next) {
      const [key, load] = [this.wanted, this.next];
      this.next = undefined;
      try {
        [this.value, this.failure] = [await load(), undefined];
      } catch (error) {
        this.value = undefined;
        this.failure = error instanceof Failure ? error : new Failure(String(error));
      }
      this.answered = key;
      redraw();
    }
    this.isBusy = false;
  }
}
