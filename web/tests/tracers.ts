// The same walk through a real recording of each tracer.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { span } from "../src/time";
import { Screen } from "./screen";
import { setting } from "./viewer";

const COLOURS: Record<string, string> = { running: "#009e73", "system call": "#0072b2" };
const recordings: [paths: string[], event: string][] = JSON.parse(setting("RECORDINGS"));

/** The times of the events that `sextant print` gives. */
const printed = (...words: string[]): string[] =>
  execFileSync(setting("SEXTANT"), ["print", ...words], { maxBuffer: 1 << 28, stdio: "pipe" })
    .toString()
    .match(/^ *\d+\.\d{9}(?= .*(?<!lost_events.*)$)/gm)
    ?.map((time) => time.trim()) ?? [];

for (const [paths, event] of recordings) {
  test(paths.join(" + "), async (t) => {
    const screen = await Screen.open(t, ...paths),
      whole = await screen.range("view");
    const times = printed(...paths, "-e", event);
    await screen.type("[name=events][placeholder]", event);
    assert.equal(await screen.text("#count"), `${times.length.toLocaleString("en-US")} events`);
    assert.deepEqual(
      (await screen.texts("#lines span:first-child")).slice(0, 3),
      times.slice(0, 3),
    );

    for (const view of await screen.page
      .locator('#views [aria-pressed="true"]')
      .allTextContents()) {
      if (view !== "Threads") await screen.click(view);
    }
    await screen.press("ArrowDown", "y");
    assert.match(await screen.text("#why"), /\d%/);
    assert.ok(span(await screen.range("view")) < span(whole));
    assert.ok(await screen.page.locator("#pinned .name").count());

    await screen.press("Escape", "ArrowRight", "ArrowRight");
    let colour;
    for (let i = 0; i < 20 && !colour; i++) {
      await screen.press("ArrowLeft");
      colour = COLOURS[/running|system call/.exec(await screen.text("#selection"))?.[0] ?? ""];
    }
    const name = await screen.page.locator(".name.selected .label").getAttribute("title");
    await screen.press("f", "Escape");
    const { start, end } = await screen.range("view");
    assert.equal(await screen.colourAt(name ?? "", (start + end) / 2n), colour);
  });
}
