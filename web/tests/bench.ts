// Times the viewer on the trace that the arguments name, and prints seconds as JSON.
import type { Page } from "playwright-core";
import { launch, Server, settle } from "./viewer";

/** This leaves 1,500 pixels by 60 rows for the timeline. */
const VIEWPORT = { width: 1742, height: 1810 };
const ROWS = 60,
  REPEATS = 5,
  ZOOMS = 8;

const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];

/** From the start of the program until the threads, the overview and the table are drawn. */
async function open(page: Page, words: string[]): Promise<[Server, number]> {
  const start = performance.now(),
    server = await Server.start(...words);
  await Promise.all([
    ...[/threads\/states$/, /Histogram.*\/xy$/].map(async (url) =>
      (await page.waitForResponse(url)).finished(),
    ),
    page.goto(server.url),
  ]);
  await page.waitForFunction(() => document.querySelector("#lines .line"));
  await page.evaluate(() => new Promise(requestAnimationFrame));
  return [server, (performance.now() - start) / 1000];
}

/** From the event that `act` causes until the page has drawn all that follows from it. */
async function respond(page: Page, event: string, act: () => Promise<unknown>): Promise<number> {
  const watch = await page.evaluateHandle(
    (name) => ({
      seconds: new Promise<number>((resolve) =>
        addEventListener(
          name,
          ({ timeStamp }) => {
            new MutationObserver((_, observer) => {
              if (document.body.ariaBusy === "true") return;
              observer.disconnect();
              resolve((performance.now() - timeStamp) / 1000);
            }).observe(document.body, { attributes: true });
          },
          { once: true, capture: true },
        ),
      ),
    }),
    event,
  );
  await act();
  return watch.evaluate(({ seconds }) => seconds);
}

/** The slowest of the zooms from the whole trace down, each a tenth of the one before. */
async function redraw(page: Page, server: Server): Promise<number> {
  const { start, end } = await server.range(),
    medians = [];
  for (let zoom = 0n; zoom < ZOOMS; zoom++) {
    const length = (end - start) / 10n ** zoom - 9n,
      times = [];
    for (let i = 1n; i <= REPEATS; i++) {
      const from = start + ((end - start - length) * i) / BigInt(REPEATS + 1);
      times.push(
        await respond(page, "popstate", () =>
          page.evaluate((hash) => (location.hash = hash), `view=${from}_${from + length}`),
        ),
      );
    }
    medians.push(median(times));
  }
  const rows = await page.locator(".name").count();
  if (rows < ROWS) throw new Error(`only ${rows} rows were drawn`);
  return Math.max(...medians);
}

/** The slowest of some places in the table, each reached through its scrollbar. */
async function jump(page: Page): Promise<number> {
  const bar = page.locator("#table .scrollbar"),
    height = (await bar.boundingBox())?.height ?? 0;
  const places = [0.9, 0.1, 0.5, 0.97, 0.3],
    times = places.map((): number[] => []);
  for (let i = 0; i < REPEATS; i++) {
    for (const [k, place] of places.entries()) {
      times[k].push(
        await respond(page, "pointerdown", () =>
          bar.click({ position: { x: 5, y: height * place - i } }),
        ),
      );
    }
  }
  return Math.max(...times.map(median));
}

async function main(words: string[]): Promise<void> {
  const browser = await launch(),
    page = await browser.newPage({ viewport: VIEWPORT }),
    times = [];
  page.setDefaultTimeout(300_000);
  for (let i = 1; ; i++) {
    const [server, seconds] = await open(page, words);
    try {
      times.push(seconds);
      if (i < REPEATS) continue;
      await settle(page);
      console.log(
        JSON.stringify({
          open: median(times),
          redraw: await redraw(page, server),
          jump: await jump(page),
        }),
      );
      return await browser.close();
    } finally {
      await server.stop();
    }
  }
}

void main(process.argv.slice(2));
