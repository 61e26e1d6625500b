// The panel that says where a thread's time went.
import { advice, button, byId, changes, el, fill, link, meter, type Child } from "./dom";
import { reveal } from "./layout";
import { explanation, why, type Explanation, type Part } from "./path";
import { threadRow } from "./sections";
import { rangeOf, rangeText, state, update, viewAround } from "./state";
import { count, duration, seconds } from "./time";

const hasChanged = changes();

/** Parts below this share of the whole are listed only on request. */
const SMALL_SHARE = 0.01;

function line(
  length: bigint,
  total: number,
  kind: string,
  depth: number,
  ...text: Child[]
): HTMLElement {
  const share = Number(length) / total,
    label = el("span", "", ...text);
  label.style.paddingLeft = `${depth * 18}px`;
  return el(
    "div",
    "part",
    el("b", "", duration(length)),
    el("span", "share", `${(100 * share).toFixed(1)}%`),
    meter(share, kind),
    label,
  );
}

/** Where the part `above` names a waker, these parts are that thread's. */
function list(parts: Part[], above: Part | undefined, total: number, depth: number): HTMLElement[] {
  const whole = (part: Part): HTMLElement[] => {
    const row = threadRow(part.tid ?? above?.tid ?? -1);
    const element = line(
      part.duration_ns,
      total,
      part.state,
      depth,
      above?.tid !== undefined && el("b", "", `${above.comm ?? "thread"} (${above.tid}) `),
      part.text,
      part.count > 1 && el("small", "", `${count(part.count)} times`),
    );
    if (row) link(element, () => reveal(row));
    return [element, ...list(part.parts ?? [], part, total, depth + 1)];
  };
  const isSmall = (part: Part): boolean => Number(part.duration_ns) < total * SMALL_SHARE;
  const small = parts.filter(isSmall);
  if (small.length < 2) return parts.flatMap(whole);
  const length = small.reduce((sum, part) => sum + part.duration_ns, 0n);
  const rest = line(length, total, "", depth, `${count(small.length)} smaller parts…`);
  link(rest, () => rest.replaceWith(...small.flatMap(whole)));
  return [...parts.filter((part) => !isSmall(part)).flatMap(whole), rest];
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
    ...list(found.parts, undefined, total, 0),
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
