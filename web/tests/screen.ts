// The page as a user meets it, for the tests.
import assert from "node:assert/strict";
import { after, type TestContext } from "node:test";
import type { Locator, Page } from "playwright-core";
import { Scale, type Range } from "../src/time";
import { launch, Server, settle } from "./viewer";

const browser = launch();
after(async () => (await browser).close());

export class Screen {
  private constructor(
    readonly page: Page,
    readonly server: Server,
  ) {}

  /** The test fails if the page logs an error or asks any other server. */
  static async open(t: TestContext, ...words: string[]): Promise<Screen> {
    const server = await Server.start(...words),
      faults: string[] = [];
    const page = await (await browser).newPage({ viewport: { width: 1442, height: 900 } });
    t.after(async () => {
      await page.close();
      await server.stop();
      assert.deepEqual(faults, []);
    });
    page.on("pageerror", (error) => faults.push(error.stack ?? ""));
    page.on("console", (line) => /^Failed to load/.test(line.text()) || faults.push(line.text()));
    page.on("request", (call) => call.url().startsWith(server.url) || faults.push(call.url()));
    await page.goto(server.url);
    await settle(page);
    return new Screen(page, server);
  }

  async act(action: Promise<unknown>): Promise<void> {
    await action;
    await settle(this.page);
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.act(this.page.keyboard.press(key));
  }

  click(name: string): Promise<void> {
    return this.act(this.page.locator("button").getByText(name, { exact: true }).click());
  }

  async type(selector: string, text: string): Promise<void> {
    await this.page.fill(selector, text);
    await this.press("Enter", "Escape");
  }

  text(selector: string): Promise<string> {
    return this.page.locator(selector).innerText();
  }

  texts(selector: string): Promise<string[]> {
    return this.page.locator(selector).allTextContents();
  }

  /** The URL follows a change after a short delay. */
  async url(): Promise<string> {
    await this.page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 160)));
    return this.page.evaluate(() => location.href);
  }

  async range(name: "view" | "selection"): Promise<Range> {
    const [, start, end] = new RegExp(`[#&]${name}=(\\d+)_(\\d+)`).exec(await this.url()) ?? [];
    return start ? { start: BigInt(start), end: BigInt(end) } : this.server.range();
  }

  row(name: string): Locator {
    return this.page.locator(".name").filter({ has: this.page.getByTitle(name, { exact: true }) });
  }

  /** Where a time is on a row. */
  async spot(name: string, time: bigint): Promise<[number, number]> {
    const plot = await this.page.locator("#plot").boundingBox();
    const row = await this.row(name).last().boundingBox();
    assert.ok(plot && row, name);
    return [
      plot.x + new Scale(await this.range("view"), plot.width).x(time),
      row.y + row.height / 2,
    ];
  }

  async clickAt(name: string, time: bigint): Promise<void> {
    await this.act(this.page.mouse.click(...(await this.spot(name, time))));
  }

  async drag(from: [number, number], to: [number, number]): Promise<void> {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps: 3 });
    await this.act(this.page.mouse.up());
  }

  /** The colours of a line of the timeline's pixels, as "#rrggbb". */
  colours([x, y]: [number, number], width = 1): Promise<string[]> {
    return this.page.locator("#plot").evaluate(
      (plot: HTMLCanvasElement, [x, y, width]) => {
        const { left, top } = plot.getBoundingClientRect();
        const copy = new OffscreenCanvas(width, 1).getContext(
          "2d",
        ) as OffscreenCanvasRenderingContext2D;
        copy.drawImage(plot, Math.ceil(left - x), Math.ceil(top - y));
        const pixels = new DataView(copy.getImageData(0, 0, width, 1).data.buffer);
        return Array.from(
          { length: width },
          (_, i) => `#${(pixels.getUint32(4 * i) >>> 8).toString(16).padStart(6, "0")}`,
        );
      },
      [x, y, width],
    );
  }

  async colourAt(name: string, time: bigint): Promise<string> {
    return (await this.colours(await this.spot(name, time)))[0];
  }
}
