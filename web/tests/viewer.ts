// What the tests and the benchmark share: a running `sextant view`, and Chromium.
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium, type Browser, type Page } from "playwright-core";
import type { Range } from "../src/time";

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`set ${name}`);
  return value;
}

export class Server {
  private constructor(
    private readonly child: ChildProcess,
    readonly url: string,
  ) {}

  static async start(...words: string[]): Promise<Server> {
    const child = spawn(setting("SEXTANT"), ["view", "--no-open", ...words]);
    let messages = "";
    child.stderr.on("data", (data) => (messages += data));
    for await (const url of createInterface(child.stdout)) return new Server(child, url);
    throw new Error(`sextant view did not start: ${messages}`);
  }

  /** Of the trace that the server was started with. */
  async range(): Promise<Range> {
    const listed = await (await fetch(`${this.url}tsp/api/experiments`)).text();
    const [, start, end] = /"start":(\d+),"end":(\d+)/.exec(listed) ?? [];
    return { start: BigInt(start), end: BigInt(end) };
  }

  /** Press Ctrl-C, and give the exit status. */
  async stop(): Promise<number | null> {
    if (this.child.kill("SIGINT")) await once(this.child, "exit");
    return this.child.exitCode;
  }
}

export const launch = (): Promise<Browser> =>
  chromium.launch({ executablePath: setting("CHROMIUM") });

/** Wait until all that the page has asked for is drawn. */
export async function settle(page: Page): Promise<void> {
  await page.waitForFunction(() => document.body.ariaBusy === "false");
}
