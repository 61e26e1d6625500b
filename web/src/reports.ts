// The tables of `sextant report`, for the selected range.
import { advice, button, byId, changes, el, fill, link, meter, press } from "./dom";
import { reveal } from "./layout";
import { over } from "./protocol";
import { threadRow } from "./sections";
import { ask, jump, Query, rangeText, selectedSpan, state, update, viewAround } from "./state";
import { count, duration, seconds, span, type Range } from "./time";

interface Figures {
  cells: string[];
  share?: number;
  tid?: number;
  begin_ns?: bigint;
  end_ns?: bigint;
}

interface Table {
  title: string;
  columns: { name: string; numeric: boolean }[];
  rows: Figures[];
  more: number;
}

const KINDS = {
  sched: "Scheduling",
  cpu: "CPU time",
  syscalls: "System calls",
  irq: "Interrupts",
  io: "Disks",
  mem: "Memory",
  freq: "Frequency",
};

const report = new Query<{ notes: string[]; tables: Table[] }>();
const hasChanged = changes(),
  hasKindChanged = changes();

/** A jump to an outlier selects it, but the report stays about its range, for the next jump. */
let scope: Range | undefined, outlier: string | undefined;

function visit({ tid, begin_ns: start, end_ns: end }: Figures): void {
  const row = threadRow(tid ?? -1);
  if (start !== undefined && end !== undefined) {
    outlier = rangeText({ start, end });
    jump({ selection: outlier, view: viewAround({ start, end }), row: "", why: "" });
  }
  if (row) reveal(row);
}

function tableElement({ title, columns, rows, more }: Table): HTMLElement {
  const cell = (tag: "th" | "td", text: string, column: number): HTMLElement =>
    el(tag, columns[column].numeric ? "number" : "", text);
  const lines = rows.map((row) => {
    const line = el(
      "tr",
      "",
      ...row.cells.map((text, i) => cell("td", text, i)),
      Boolean(row.share) && el("td", "", meter(row.share ?? 0)),
    );
    if (row.begin_ns !== undefined || threadRow(row.tid ?? -1)) link(line, () => visit(row));
    return line;
  });
  return el(
    "table",
    "",
    el("caption", "", title, more > 0 && el("small", "", `and ${count(more)} more`)),
    el("tr", "", ...columns.map(({ name }, i) => cell("th", name, i))),
    ...lines,
  );
}

export function renderReports(): void {
  if (state.selection !== outlier) scope = selectedSpan();
  const question = { kind: state.report, ...(scope && over(scope)) };
  const found = report.want(question, () => ask("report", question)),
    { failure } = report;
  byId("report").classList.toggle("stale", !report.isCurrent);
  byId("scope").textContent = !report.isCurrent
    ? "Working…"
    : scope
      ? `${duration(span(scope))} from ${seconds(scope.start)}`
      : "The whole trace";
  if (hasKindChanged(state.report)) {
    fill(
      byId("kinds"),
      ...Object.entries(KINDS).map(([kind, name]) =>
        press(
          button(name, `sextant report ${kind}`, () => update({ report: kind })),
          kind === state.report,
        ),
      ),
    );
  }
  if (!hasChanged(found, failure)) return;
  fill(
    byId("report"),
    failure && advice("error", failure.message, failure.hint),
    ...(found?.tables.map(tableElement) ?? []),
    ...(found?.notes.map((note) => advice("", note, "")) ?? []),
  );
}
