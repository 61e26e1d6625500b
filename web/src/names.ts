// The text of the timeline: the rows' names, and each view's heading with its legend.
import {
  advice,
  button,
  byId,
  changes,
  el,
  fill,
  press,
  Scrollbar,
  swatch,
  type Child,
} from "./dom";
import {
  pinnedHeight,
  scrollHeight,
  scrollRoom,
  scrollTo,
  scrollTop,
  visibleLanes,
  yOf,
  type Lane,
} from "./layout";
import { isOpen, sections, titleOf, type Row, type Section } from "./sections";
import { items, state, status, toggled, update } from "./state";

const INDENT = 12;
const scrollbar = new Scrollbar(byId("timeline"), scrollTo);
const haveLanesChanged = changes(),
  haveViewsChanged = changes();
const search = byId<HTMLInputElement>("search");

const flip = (key: string): void => update({ flipped: toggled(state.flipped, key) });

export const pin = (key: string): void => update({ pins: toggled(state.pins, key) });

function name(row: Row, isPinned: boolean): HTMLElement {
  const [text, detail] = row.entry.labels,
    hasPin = items(state.pins).includes(row.key);
  const fold = button("", "Fold or unfold", () => flip(row.key));
  const pinner = press(
    button("", hasPin ? "Unpin (P)" : "Pin to the top (P)", () => pin(row.key)),
    hasPin,
  );
  const label = el("span", "label", text || " ", el("small", "", detail));
  const element = el("div", "name", fold, label, row.entry.hasData && pinner);
  fold.className = "fold";
  fold.ariaExpanded = String(isOpen(row));
  fold.disabled = isPinned || !row.children.length;
  pinner.className = "pin";
  label.title = titleOf(row);
  label.onclick = () => (row.entry.hasData ? update({ row: row.key }) : flip(row.key));
  element.classList.toggle("selected", row.key === state.row);
  element.classList.toggle("group", !row.entry.hasData);
  element.style.paddingLeft = `${isPinned ? 0 : Math.min(row.depth, 10) * INDENT}px`;
  return element;
}

function heading({ output, styles }: Section): HTMLElement {
  const legend = styles
    .filter((style) => style.name)
    .map((style) => el("span", "", swatch(style.css), style.name));
  return el(
    "div",
    "heading",
    Object.assign(el("h2", "", output.name), { title: output.description }),
    el("div", "legend", ...legend),
  );
}

function message({ content: { failure, isCurrent } }: Section): HTMLElement {
  const text = failure?.message ?? (isCurrent ? "This view has no rows." : "Loading…");
  return advice("message", text, failure?.hint ?? "");
}

function place(lane: Lane): HTMLElement {
  const element = lane.row
    ? name(lane.row, lane.isPinned)
    : lane.kind === "heading"
      ? heading(lane.section)
      : message(lane.section);
  element.style.top = `${yOf(lane) - (lane.isPinned ? 0 : pinnedHeight())}px`;
  element.style.height = `${lane.height}px`;
  return element;
}

/** The shipped analyses have many views, so those wait in a menu until they are chosen. */
function viewSwitches(): Child[] {
  const spare = sections.filter(
    ({ output, isShown }) => output.optional && output.id.startsWith("xml") && !isShown,
  );
  const menu = el(
    "select",
    "",
    new Option(`${spare.length} more`, ""),
    ...spare.map(({ output }) => new Option(output.name, output.id)),
  );
  const show = (id: string): void => update({ flipped: toggled(state.flipped, id), scroll: "" });
  menu.ariaLabel = "More views";
  menu.onchange = () => show(menu.value);
  return [
    ...sections
      .filter((section) => !spare.includes(section))
      .map(({ output, isShown }) =>
        press(
          button(output.name, output.description, () => show(output.id)),
          isShown,
        ),
      ),
    spare.length > 0 && menu,
  ];
}

export function renderNames(): void {
  const lanes = visibleLanes();
  scrollbar.show(scrollTop(), scrollRoom(), scrollHeight());
  if (search.value !== state.search) search.value = state.search;
  if (haveViewsChanged(sections, state.flipped)) fill(byId("views"), ...viewSwitches());
  if (!haveLanesChanged(state.row, scrollTop(), status.loading, ...lanes)) return;
  byId("pinned").style.height = `${pinnedHeight()}px`;
  fill(byId("pinned"), ...lanes.filter((lane) => lane.isPinned).map(place));
  fill(byId("names"), ...lanes.filter((lane) => !lane.isPinned).map(place));
  if (!lanes.length) {
    const text = state.search
      ? "No row has that name."
      : status.loading
        ? "Reading the trace…"
        : state.active
          ? "Nothing happens here."
          : "Choose a view above.";
    fill(byId("names"), advice("message", text, ""));
  }
}

search.oninput = () => update({ search: search.value, scroll: "" });
