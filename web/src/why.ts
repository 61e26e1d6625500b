// The panel that says where a thread's time went.
import { advice, button, byId, changes, el, fill, meter, type Child } from "./dom";
import { reveal } from "./layout";
import { explanation, why, type Explanation, type Part } from "./path";
import { threadRow } from "./sections";
import { rangeOf, rangeText, state, update, viewAround } from "./state";
import { duration, seconds } from "./time";

const hasChanged = changes();

function partLines(part: Part, total: number, depth: number): HTMLElement[] {
  const share = Number(part.duration_ns) / total,
    row = threadRow(part.tid ?? -1);
  const text = el("span", "text", part.text);
  const line = el(
    "div",
    "part",
    el("b", "", duration(part.duration_ns)),
    el("span", "share", `${(100 * share).toFixed(1)}%`),
    meter(share, part.state),
    text,
  );
  text.style.paddingLeft = `${depth * 18}px`;
  if (row) {
    line.classList.add("link");
    line.onclick = () => reveal(row);
  }
  return [line, ...(part.parts ?? []).flatMap((below) => partLines(below, total, depth + 1))];
}

function describe(found: Explanation): Child[] {
  const total = Number(found.end_ns - found.begin_ns);
  return [
    el(
      "div",
      "tools",
      el(
        "h3",
        "",
        `${found.comm} ${found.tid}: ${duration(total)} from ${seconds(found.begin_ns)}`,
      ),
      button("Close", "Stop drawing the path (Esc)", () => update({ why: "" })),
    ),
    found.path_is_cut && advice("warning", "The path is too long to draw whole.", ""),
    ...found.notes.map((note) => advice("warning", note, "")),
    ...found.parts.flatMap((part) => partLines(part, total, 0)),
  ];
}

export function renderWhy(): void {
  const found = explanation(),
    failure = state.why && why.isCurrent ? why.failure : undefined;
  /* The server has chosen the thread's longest wait, so go there. */
  if (found && !rangeOf(state.why)) {
    const range = { start: found.begin_ns, end: found.end_ns },
      selection = rangeText(range);
    update({ why: `${found.tid}_${selection}`, selection, view: viewAround(range) });
  }
  if (!hasChanged(found, failure, state.why)) return;
  fill(
    byId("why"),
    ...(found
      ? describe(found)
      : [
          failure
            ? advice("error", failure.message, failure.hint)
            : advice(
                "",
                state.why
                  ? "Following the wake-ups…"
                  : "Select a thread's state or a range on " +
                      "its row, and press Y. With only the row selected, Y finds its longest wait.",
                "",
              ),
        ]),
  );
}
