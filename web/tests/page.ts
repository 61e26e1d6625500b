// The page in Chromium, on tests/fixtures/view/handoff.txt, whose every state is known.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { span } from "../src/time";
import { Screen } from "./screen";
import { setting } from "./viewer";

const HANDOFF = `${setting("FIXTURES")}/view/handoff.txt`;
const PRODUCER = "producer 101",
  CONSUMER = "consumer 102",
  INTRUDER = "<img src=x> 200";
const RUNNING = "#009e73",
  WAITING = "#e69f00",
  INTERRUPTED = "#cc79a7";
const EVENT_NAMES = "#lines .line span:nth-child(5)";

const us = (offset: number): bigint => 1767370000_000000001n + BigInt(Math.round(offset * 1000));

test("states are drawn, however short, with arrows, losses and tooltips", async (t) => {
  const screen = await Screen.open(t, HANDOFF);
  assert.equal(await screen.colourAt(PRODUCER, us(150)), RUNNING);
  assert.equal(await screen.colourAt(PRODUCER, us(860)), INTERRUPTED);
  assert.equal(await screen.colourAt(CONSUMER, us(710)), WAITING);
  const [x, y] = await screen.spot(CONSUMER, us(800));
  assert.ok((await screen.colours([x - 2, y], 5)).includes(WAITING), "a wait of 3 ns shows");
  assert.match(await screen.text("#names"), /Threads\s+running\s+system call/);
  assert.match(await screen.text("#problems"), /318/);

  const arrow = await screen.spot(CONSUMER, us(700));
  const arrowPixels = (): Promise<string[]> => screen.colours([arrow[0] - 3, arrow[1] - 4], 6);
  const withArrow = await arrowPixels();
  await screen.press("r");
  assert.notDeepEqual(await arrowPixels(), withArrow);

  await screen.act(screen.page.mouse.move(...(await screen.spot(CONSUMER, us(300)))));
  assert.match(
    await screen.text("#tooltip"),
    /blocked\s+Duration\s+590 µs \(590,000 ns\)[^]*futex\s+Woken by\s+producer 101/,
  );
  await screen.act(screen.page.mouse.move(...(await screen.spot(PRODUCER, us(900)))));
  assert.match(await screen.text("#tooltip"), /318 events lost on CPU 2/);
});

test("wheel, drag, keys and the overview zoom and pan", async (t) => {
  const screen = await Screen.open(t, HANDOFF),
    { mouse } = screen.page;
  const [x, y] = await screen.spot(PRODUCER, us(500));
  await mouse.move(x, y);
  await mouse.wheel(0, -400);
  await screen.page.waitForURL(/view=/);
  const zoomed = await screen.range("view");
  assert.ok(span(zoomed) < 300_000n);
  assert.ok(Math.abs((await screen.spot(PRODUCER, us(500)))[0] - x) < 1);

  await screen.drag([x, y], [x - 300, y]);
  assert.ok(Math.abs((await screen.spot(PRODUCER, us(500)))[0] - (x - 300)) < 1);
  for (const [key, start, length] of [
    ["d", 1, 0],
    ["a", -1, 0],
    ["w", 1, -1],
    ["s", -1, 1],
  ] as const) {
    const before = await screen.range("view");
    await screen.press(key);
    const now = await screen.range("view");
    assert.deepEqual(
      [now.start - before.start, span(now) - span(before)].map(Number).map(Math.sign),
      [start, length],
      key,
    );
  }

  await screen.press("0");
  assert.deepEqual(await screen.range("view"), { start: us(0), end: us(1000) });
  const strip = await screen.page.locator("#overview").boundingBox();
  assert.ok(strip);
  await screen.drag([strip.x + 300, strip.y + 9], [strip.x + 600, strip.y + 9]);
  assert.deepEqual(await screen.range("view"), { start: us(250), end: us(500) });
});

test("nanoseconds stay exact, and the URL keeps the view", async (t) => {
  const screen = await Screen.open(t, HANDOFF);
  await screen.clickAt(CONSUMER, us(800));
  await screen.press("f");
  assert.deepEqual(await screen.range("selection"), { start: us(800), end: us(800.003) });
  assert.equal(span(await screen.range("view")), 20n);
  assert.match(
    await screen.text("#selection"),
    /waiting for CPU\s+3 ns\s+1767370000\.000800001 – 1767370000\.000800004/,
  );

  await screen.press("p");
  const url = await screen.url(),
    before = await screen.text("#selection");
  await screen.page.goto("about:blank");
  await screen.act(screen.page.goto(url));
  assert.equal(await screen.text("#selection"), before);
  assert.deepEqual(await screen.texts("#pinned .label"), ["consumer102"]);
  await screen.press("Escape");
  const [left, y] = await screen.spot(CONSUMER, us(799.999));
  assert.equal(
    (await screen.colours([left + 30, y], 300)).filter((c) => c === WAITING).length,
    180,
  );

  await screen.press("0");
  await screen.act(screen.page.goBack());
  assert.equal(span(await screen.range("view")), 20n);
});

test("the table filters, and is tied to the timeline", async (t) => {
  const screen = await Screen.open(t, HANDOFF);
  await screen.clickAt(PRODUCER, us(860));
  assert.equal(
    (await screen.texts("#lines .inside span:nth-child(5)")).join(),
    "irq:softirq_entry,irq:softirq_exit",
  );

  await screen.type("#filter", 'vec == "NET_RX"');
  assert.deepEqual(await screen.texts(EVENT_NAMES), ["irq:softirq_entry", "irq:softirq_exit"]);
  await screen.type("#filter", "nxt_pid == 1");
  assert.match(await screen.text("#lines"), /nxt_pid[^]*next_pid/);
  await screen.type("#filter", "");
  await screen.type("[name=events][placeholder]", "sched_waking irq_handler_en*");
  await screen.press("Escape");
  assert.equal(await screen.text("#count"), "3 events");

  await screen.act(screen.page.locator("#lines .line").last().click());
  assert.deepEqual(await screen.range("selection"), { start: us(700), end: us(700) });
  assert.equal(await screen.text(".name.selected"), "producer101");
  assert.match(await screen.text("#fields"), /comm\s+consumer\s+pid\s+102/);
  await screen.press("k");
  assert.equal((await screen.range("selection")).start, us(505));
  await screen.click("Only this row");
  assert.equal(await screen.text("#count"), "1 event");
});

test("a wait leads to its critical path", async (t) => {
  const screen = await Screen.open(t, HANDOFF);
  await screen.clickAt(CONSUMER, us(300));
  await screen.click("Why did this wait?");
  assert.match(await screen.text("#why"), /consumer 102: 590 µs[^]*futex[^]*producer[^]*virtio0/);
  assert.deepEqual(await screen.texts("#pinned .label"), ["consumer102", "producer101"]);
  const [x, y] = await screen.spot(PRODUCER, us(600));
  assert.deepEqual(await screen.colours([x, y + 8]), ["#c8410b"]);

  await screen.press("Escape", "Escape");
  assert.deepEqual(await screen.texts("#pinned .label"), []);
  await screen.act(screen.row(PRODUCER).click());
  await screen.press("y");
  assert.deepEqual(await screen.range("selection"), { start: us(210), end: us(520) });
});

test("a selected range has its reports, whose outliers lead to their places", async (t) => {
  const screen = await Screen.open(t, HANDOFF);
  await screen.click("Reports");
  assert.match(await screen.text("#report"), /consumer/);
  const [from, to] = [await screen.spot(PRODUCER, us(400)), await screen.spot(PRODUCER, us(650))];
  await screen.page.keyboard.down("Shift");
  await screen.drag(from, to);
  await screen.page.keyboard.up("Shift");
  assert.match(await screen.text("#selection"), /250 µs/);
  assert.doesNotMatch(await screen.text("#report"), /consumer/);

  await screen.act(
    screen.page.locator("#report .link", { hasText: "1767370000.000505001" }).last().click(),
  );
  assert.deepEqual(await screen.range("selection"), { start: us(505), end: us(520) });
  assert.ok(span(await screen.range("view")) < 20_000n);
  assert.match(await screen.text("#selection"), /producer 101\s+waiting for CPU/);
  assert.match(await screen.text("#scope"), /250 µs/);
  await screen.click("Disks");
  assert.match(await screen.text("#report"), /trace-cmd record.*block/);
});

test("search, folding, keys and themes", async (t) => {
  const screen = await Screen.open(t, HANDOFF);
  await screen.press("/", "C", "o", "n", "s", "Enter");
  assert.deepEqual(await screen.texts(".label"), ["shop100", "consumer102"]);
  await screen.press("ArrowDown", "ArrowRight", "ArrowRight");
  assert.deepEqual(await screen.range("selection"), { start: us(700), end: us(720) });
  await screen.page.fill("#search", "");
  await screen.act(screen.row("shop 100").first().click());
  assert.equal(await screen.row(CONSUMER).count(), 0);
  await screen.act(screen.page.selectOption("select", { label: "CPU idle states" }));
  assert.ok((await screen.texts("h2")).includes("CPU idle states"));
  await screen.click("Frequency");
  assert.ok((await screen.texts("h2")).includes("Frequency"));

  await screen.press("t", "?");
  assert.match(await screen.text("dialog"), /Zoom in, out/);
  assert.equal(await screen.colourAt("shop 100", us(333)), "#14181e");
});

test("quiet rows can be hidden, and a CPU leads to its thread", async (t) => {
  const screen = await Screen.open(t, HANDOFF);
  await screen.clickAt("CPU 0", us(100));
  await screen.press("g");
  assert.equal(await screen.text(".name.selected"), "producer101");
  await screen.clickAt(PRODUCER, us(600));
  await screen.press("ArrowLeft", "f", "h");
  assert.deepEqual(await screen.texts(".label"), ["All CPUs", "CPU 0", "shop100", "producer101"]);
  await screen.press("0");
  assert.equal(await screen.row(CONSUMER).count(), 1);
});

test("names and markers that hold HTML stay text", async (t) => {
  const screen = await Screen.open(t, HANDOFF);
  await screen.clickAt(INTRUDER, us(820));
  await screen.type("#filter", "common_pid == 200");
  await screen.act(screen.page.locator("#lines .line").first().click());
  assert.match(await screen.text("#lines"), /<script>document.title="owned"<\/script> & "more"/);
  await screen.clickAt(INTRUDER, us(820));
  await screen.press("y");
  assert.match(await screen.text("#why"), /<img src=x> 200/);
  assert.equal(await screen.page.locator("main img, main script").count(), 0);
  assert.equal(await screen.page.title(), "handoff.txt – sextant");
});

test("an XML view follows its file, and shows its errors", async (t) => {
  const path = `${setting("SCRATCH")}/clock.xml`;
  const text = readFileSync(`${setting("FIXTURES")}/view/clock.xml`, "utf8");
  writeFileSync(path, text);
  const screen = await Screen.open(t, HANDOFF, "--xml", path),
    error = "#problems .error";
  await screen.click("Rate");
  assert.equal(await screen.colourAt("0", us(750)), "#e69f00");

  writeFileSync(path, text.replace("eventName", "eventNmae"));
  await screen.act(screen.page.locator(error, { hasText: "eventNmae" }).waitFor());
  assert.match(await screen.text(error), /clock\.xml:5:\d+[^]*eventName/);
  assert.equal(await screen.colourAt("0", us(750)), "#e69f00");

  writeFileSync(path, text.replace("#e69f00", "#882255").replace("Gears", "Speeds"));
  await screen.act(screen.page.locator("h2", { hasText: "Speeds" }).waitFor());
  assert.equal(await screen.page.locator(error).count(), 0);
  assert.equal(await screen.colourAt("0", us(750)), "#882255");
});

test("with no trace the page asks for one, and says what it lacks", async (t) => {
  const screen = await Screen.open(t),
    path = `${setting("SCRATCH")}/bare.txt`;
  await screen.type("#path", path);
  await screen.page.locator("#problems", { hasText: "no such file" }).waitFor();
  writeFileSync(path, readFileSync(HANDOFF, "utf8").replace(/.*sched_switch.*\n/g, ""));
  await screen.type("#path", path);
  await screen.page.locator(".message", { hasText: /trace-cmd record.*sched_switch/ }).waitFor();

  assert.equal(await screen.server.stop(), 0);
  await screen.page.locator("#problems", { hasText: "no longer running" }).waitFor();
});
