// The keyboard, and the list that `?` shows.
import { switchTheme } from "./canvas";
import { byId, el, fill } from "./dom";
import { pan, zoom } from "./gestures";
import { neighbour, reveal, scrollRoom, scrollTo, scrollTop } from "./layout";
import { pin } from "./names";
import { rowByKey } from "./sections";
import { askWhy, goToThread, stepState, zoomToSelection } from "./selection";
import { jump, state, update } from "./state";
import { stepEvent } from "./table";

/** An action gets -1 for the first of its keys, and 1 for the second. */
type Binding = [keys: string[], help: string, action: (direction: number) => unknown];

const dialog = byId<HTMLDialogElement>("keys");
const fit = (): void => jump({ view: "" });
const switchArrows = (): void => update({ arrows: state.arrows ? "" : "on" });

const switchActive = (): void => update({ active: state.active ? "" : "on", scroll: "" });

function stepRow(direction: number): void {
  const row = neighbour(rowByKey(state.row), direction);
  if (row) reveal(row);
}

function focusFilter(): void {
  update({ tab: "events" });
  requestAnimationFrame(() => byId("filter").focus());
}

/** These go on smoothly while their key is held, and get a fraction of a step. */
const GLIDING: Binding[] = [
  [["w", "s"], "Zoom in, out", (steps) => zoom(1.5 ** steps)],
  [["a", "d"], "Pan left, right", (steps) => pan(steps / 8)],
];

const BINDINGS: Binding[] = [
  ...GLIDING,
  [["f"], "Zoom to the selection", zoomToSelection],
  [["0"], "Show the whole trace", fit],
  [["ArrowUp", "ArrowDown"], "Previous, next row", stepRow],
  [["ArrowLeft", "ArrowRight"], "Previous, next state of the row", stepState],
  [["PageUp", "PageDown"], "Scroll the rows", (way) => scrollTo(scrollTop() + way * scrollRoom())],
  [["k", "j"], "Previous, next event of the table", stepEvent],
  [["y"], "Why did this wait?", askWhy],
  [["g"], "Go to the thread that runs in a CPU's state", goToThread],
  [["p"], "Pin the row", () => state.row && pin(state.row)],
  [["/"], "Find a thread", () => byId("search").focus()],
  [["e"], "Filter the events", focusFilter],
  [["h"], "Hide or show the rows in which nothing happens", switchActive],
  [["r"], "Show or hide wake-up arrows", switchArrows],
  [["t"], "Light or dark", switchTheme],
  [
    ["Escape"],
    "Clear the path, then the selection",
    () => update(state.why ? { why: "" } : { selection: "", row: "" }),
  ],
  [["?"], "This list", () => dialog.showModal()],
];

const MOUSE = [
  ["Wheel", "Zoom; over the names or with Shift, scroll"],
  ["Drag", "Pan and scroll"],
  ["Shift+drag", "Select a range; on the ruler, without Shift"],
  ["Click", "Select a state; twice to zoom to it"],
  ["Back", "Undo a jump"],
];

const SIGNS: Record<string, string> = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
};
const HOLD_MS = 150,
  STEP_MS = 110;
const held = new Map<string, object>();

function glide(code: string, action: (steps: number) => void): void {
  const press = {};
  let before = performance.now() + HOLD_MS;
  const frame = (now: number): void => {
    if (held.get(code) !== press) return;
    if (now > before) action(Math.min(1, (now - before) / STEP_MS));
    before = Math.max(before, now);
    requestAnimationFrame(frame);
  };
  held.set(code, press);
  requestAnimationFrame(frame);
}

onkeydown = (event) => {
  if (event.target instanceof HTMLInputElement) {
    if (event.key === "Escape" || (event.key === "Enter" && !event.target.form))
      event.target.blur();
    return;
  }
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const binding = BINDINGS.find(([keys]) => keys.includes(key));
  if (!binding || event.ctrlKey || event.metaKey || event.altKey || dialog.open) return;
  event.preventDefault();
  if (held.has(event.code)) return;
  const [keys, , action] = binding,
    direction = key === keys[0] ? -1 : 1;
  action(direction);
  if (GLIDING.includes(binding)) glide(event.code, (steps) => action(direction * steps));
};
onkeyup = (event) => held.delete(event.code);
onblur = () => held.clear();

const entry = (keys: string[], help: string): HTMLElement[] => [
  el(
    "dt",
    "",
    ...keys.map((key) => el("kbd", "", SIGNS[key] ?? key.replace(/^./, (c) => c.toUpperCase()))),
  ),
  el("dd", "", help),
];

fill(
  dialog,
  el("h3", "", "Keys and mouse"),
  el(
    "dl",
    "",
    ...BINDINGS.flatMap(([keys, help]) => entry(keys, help)),
    ...MOUSE.flatMap(([name, help]) => entry([name], help)),
  ),
);
dialog.onclick = () => dialog.close();
byId("help").onclick = () => dialog.showModal();
byId("active").onclick = switchActive;
byId("fit").onclick = fit;
byId("theme").onclick = switchTheme;
byId("arrows").onclick = switchArrows;
