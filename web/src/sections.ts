// The views of the timeline: their trees of rows, and which of those are shown.
import { choice } from "./choice";
import {
  HISTOGRAM,
  over,
  serialize,
  type Annotation,
  type Arrow,
  type CompactRow,
  type Details,
  type Entry,
  type Output,
  type Series,
  type StyleValues,
  type Tree,
} from "./protocol";
import { ask, items, model, Query, state, view } from "./state";
import { Strip, toStyle, type Style } from "./strip";
import type { Range } from "./time";

export interface Row {
  key: string;
  section: Section;
  entry: Entry;
  parent?: Row;
  children: Row[];
  depth: number;
  tid?: number;
  cpu?: number;
  /** What was last fetched, which is drawn stretched until newer data arrives. */
  strip?: Strip;
  curve?: { range: Range; values: number[]; unit: string };
  sampledFor?: string;
}

interface Content {
  rows: Map<number, Row>;
  roots: Row[];
  threads: Map<number, Row>;
  styles: Style[];
  openDepth: number;
}

export class Section {
  readonly content = new Query<Content>();
  readonly arrows = new Query<Arrow[]>();
  readonly marks = new Query<Annotation[]>();
  private readonly samples = new Query<void>();
  private readonly active = new Query<Set<Row>>();
  private sampled: Row[] = [];

  constructor(public output: Output) {}

  get isChart(): boolean {
    return this.output.type === "TREE_TIME_XY";
  }

  get isShown(): boolean {
    return !this.output.optional !== items(state.flipped).includes(this.output.id);
  }

  get isFetching(): boolean {
    return !this.samples.isCurrent || !this.arrows.isCurrent || !this.marks.isCurrent;
  }

  get styles(): Style[] {
    return this.content.value?.styles ?? [];
  }

  load(): void {
    this.content.want(this.output.version, async () => {
      const { id } = this.output;
      const [tree, { styles }] = await Promise.all([
        model<Tree>(`${this.isChart ? "XY" : "timeGraph"}/${id}/tree`, { compact: true }),
        model<{ styles: Record<string, { values: StyleValues }> }>(`${id}/style`, {}),
      ]);
      return {
        ...this.link(tree.entries),
        styles: Object.values(styles).map(({ values }) => toStyle(values)),
        openDepth: tree.autoExpandLevel < 0 ? Infinity : tree.autoExpandLevel,
      };
    });
  }

  private link(entries: Entry[]): Pick<Content, "rows" | "roots" | "threads"> {
    const rows = new Map<number, Row>(),
      threads = new Map<number, Row>(),
      roots: Row[] = [];
    for (const entry of entries) {
      const parent = rows.get(entry.parentId);
      const row: Row = {
        key: `${this.output.id}/${entry.id}`,
        section: this,
        entry,
        parent,
        children: [],
        depth: parent ? parent.depth + 1 : 0,
        tid: entry.metadata.tid?.[0],
        cpu: entry.metadata.cpu?.[0],
      };
      rows.set(entry.id, row);
      if (row.tid !== undefined) threads.set(row.tid, row);
      (parent?.children ?? roots).push(row);
    }
    return { rows, roots, threads };
  }

  /** The rows in which something happens in the view, with those above them, if that is asked. */
  activeRows(): Set<Row> | undefined {
    const content = this.content.value,
      question = over(view());
    if (!state.active || !content || this.isChart) return undefined;
    return this.active.want([question, this.output.version, this.content.isCurrent], async () => {
      const rows = new Set<Row>();
      for (const id of await model<number[]>(`timeGraph/${this.output.id}/active`, question)) {
        for (let row = content.rows.get(id); row; row = row.parent) rows.add(row);
      }
      return rows;
    });
  }

  /** Fetch what the rows on the screen show of `range`. */
  sample(rows: Row[], range: Range, width: number): void {
    if (!this.content.isCurrent) return;
    const { id, version } = this.output,
      frame = serialize([range, width, version]);
    const about = (some: Row[]): object => ({
      ...over(range, width),
      requested_items: some.map((row) => row.entry.id),
    });
    const question = about(rows),
      key = [question, version],
      events = choice();
    this.samples.want(key, async () => {
      const stale = rows.filter((row) => row.sampledFor !== frame);
      if (!stale.length) return;
      await (this.isChart ? this.fetchCurves : this.fetchStrips).call(
        this,
        { ...about(stale), compact: true },
        range,
      );
      for (const row of stale) row.sampledFor = frame;
      for (const row of this.sampled) {
        if (!rows.includes(row)) row.strip = row.curve = row.sampledFor = undefined;
      }
      this.sampled = rows;
    });
    if (state.arrows && this.content.value?.threads.size) {
      this.arrows.want(key, () => model(`timeGraph/${id}/arrows`, question));
    }
    if (events && rows.some((row) => row.tid !== undefined || row.cpu !== undefined)) {
      this.marks.want([key, events], () => annotations(id, "Events", { ...question, ...events }));
    }
  }

  private async fetchStrips(question: object, range: Range): Promise<void> {
    const { rows, columns } = await model<{ rows: CompactRow[]; columns: number }>(
      `timeGraph/${this.output.id}/states`,
      question,
    );
    for (const data of rows) {
      const row = this.content.value?.rows.get(data.entryId);
      if (row) (row.strip ??= new Strip()).set(data, range, columns, this.styles);
    }
  }

  private async fetchCurves(question: object, range: Range): Promise<void> {
    const { series } = await model<{ series: Series[] }>(`XY/${this.output.id}/xy`, question);
    for (const {
      seriesId,
      yValues,
      yValuesDescription: { unit },
    } of series) {
      const row = this.content.value?.rows.get(seriesId);
      if (row) row.curve = { range, values: yValues, unit };
    }
  }
}

export async function annotations(
  id: string,
  category: string,
  question: object,
): Promise<Annotation[]> {
  const reply = await model<{ annotations: Record<string, Annotation[]> }>(`${id}/annotations`, {
    ...question,
    requested_marker_categories: [category],
  });
  return reply.annotations[category];
}

export let sections: Section[] = [];

/** Take a new list of outputs. Those that stay keep their rows until the new ones have loaded. */
export function setOutputs(outputs: Output[]): void {
  const views = outputs.filter(({ type, id }) => type !== "TABLE" && id !== HISTOGRAM);
  sections = views.map((output) => {
    const old = sections.find((section) => section.output.id === output.id);
    return Object.assign(old ?? new Section(output), { output });
  });
}

export function rowByKey(key: string): Row | undefined {
  const cut = key.lastIndexOf("/");
  return sections
    .find(({ output }) => output.id === key.slice(0, cut))
    ?.content.value?.rows.get(Number(key.slice(cut + 1)));
}

export const threadRow = (tid: number): Row | undefined =>
  sections.find(({ output }) => output.id === "threads")?.content.value?.threads.get(tid);

export const titleOf = (row: Row): string => row.entry.labels.join(" ").trim();

export const stateAt = (row: Row, time: bigint): Promise<Details> =>
  ask(`outputs/timeGraph/${row.section.output.id}/tooltip`, {
    requested_times: [time],
    requested_items: [row.entry.id],
  });

export function isOpen(row: Row, flipped = items(state.flipped)): boolean {
  return row.depth < (row.section.content.value?.openDepth ?? 0) !== flipped.includes(row.key);
}

/** The rows in order. With a test, those that pass, with the rows above and below them. */
export function listRows(section: Section, passes?: (row: Row) => boolean): Row[] {
  const listed: Row[] = [],
    flipped = items(state.flipped);
  const active = section.activeRows();
  const visit = (row: Row, isWanted: boolean): void => {
    if (active && !active.has(row)) return;
    const place = listed.push(row);
    isWanted ||= passes?.(row) ?? true;
    if (!isWanted || isOpen(row, flipped)) for (const child of row.children) visit(child, isWanted);
    if (!isWanted && listed.length === place) listed.pop();
  };
  for (const root of section.content.value?.roots ?? []) visit(root, false);
  return listed;
}
