// What the user should know about the trace and the XML files.
import { advice, button, byId, changes, el, fill } from "./dom";
import type { Note } from "./protocol";
import { redraw, status } from "./state";

/** The banner holds this many notes; the panel has them all. */
const BANNER_NOTES = 3;
const dismissed = new Set<string>(),
  hasChanged = changes();

function banner(note: Note): HTMLElement {
  const element = advice(note.kind, note.text, note.hint);
  element.append(
    button("×", "Dismiss", () => {
      for (const { kind, text } of status.notes) if (kind === note.kind) dismissed.add(text);
      redraw();
    }),
  );
  return element;
}

export function renderNotes(): void {
  byId("progress").hidden = !status.loading;
  byId("progress").style.width = `${5 + 95 * status.progress}%`;
  if (!hasChanged(JSON.stringify(status.notes), dismissed.size)) return;
  const notes = ["error", "warning", "remark"].flatMap((kind) =>
    status.notes.filter((note) => note.kind === kind),
  );
  for (const text of dismissed)
    if (!notes.some((note) => note.text === text)) dismissed.delete(text);
  const urgent = notes.filter(({ kind, text }) => kind !== "remark" && !dismissed.has(text));
  fill(byId("problems"), ...urgent.slice(0, BANNER_NOTES).map(banner));
  fill(
    byId("notes"),
    ...notes.map(({ kind, text, hint }) => advice(kind, text, hint)),
    !notes.length && advice("", "Nothing was lost, damaged or left out.", ""),
  );
  fill(byId("notes-tab"), "Notes", notes.length > 0 && el("small", "", String(notes.length)));
}
