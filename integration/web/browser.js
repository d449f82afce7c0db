// A headless browser for the Rust tests. Each line on stdin is `[command, ...arguments]`, and each
// gets one line on stdout: `{"value": …}` or `{"error": "…"}`.

import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
// An older Playwright, since the later one sends a command that Firefox ESR does not have yet.
import { firefox } from "playwright-for-firefox";

const [kind, executablePath, patience] = process.argv.slice(2);
const isFirefox = kind === "firefox";
// This channel drives an ordinary Firefox, through WebDriver BiDi.
const browser = await (isFirefox
  ? firefox.launch({ executablePath, channel: "moz-firefox" })
  : chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] }));
const problems = [];
let page;

const commands = {
  async open(url, options) {
    await page?.context().close();
    const permissions = ["clipboard-read", "clipboard-write"];
    const viewport = { width: 1440, height: 900 };
    const usual = isFirefox ? { viewport } : { viewport, locale: "en-US", permissions };
    page = await (await browser.newContext({ ...usual, ...options })).newPage();
    page.setDefaultTimeout(Number(patience));
    page.on("pageerror", (error) => problems.push(String(error)));
    page.on("console", (message) => {
      // A daemon that a test has stopped is no fault of the page's.
      const isExpected = /Failed to load resource|WebSocket connection/.test(message.text());
      if (message.type() === "error" && !isExpected) problems.push(message.text());
    });
    // The page is the first address that is not a file, since a file may lead on to it.
    let home;
    page.on("request", (request) => {
      const { protocol, origin } = new URL(request.url());
      if (!home && protocol === "file:") return;
      home ??= origin;
      if (origin !== home) problems.push(`loaded ${request.url()}`);
    });
    await page.goto(url);
  },
  // Anything that a Playwright locator can do.
  on(selector, method, ...rest) {
    const element = page.locator(selector).first();
    return element[method](...rest);
  },
  reload: async () => void (await page.reload()),
  texts: (selector) => page.locator(selector).allTextContents(),
  press: (key) => page.keyboard.press(key),
  type: (text) => page.keyboard.insertText(text),
  evaluate: (expression) => page.evaluate(expression),
  screenshot: async (path) => void (await page.screenshot({ path, fullPage: true })),
  mouse: (method, ...rest) => page.mouse[method](...rest),
  // What axe-core rates as serious or worse.
  async accessibility() {
    await page.evaluate(
      await readFile(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8"),
    );
    const violations = await page.evaluate("axe.run({preload: false}).then((it) => it.violations)");
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((it) => `${id}: ${it.target}: ${it.failureSummary}`));
  },
  problems: () => problems,
};

for await (const line of createInterface({ input: process.stdin })) {
  const [command, ...rest] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ value: (await commands[command](...rest)) ?? null }));
  } catch (error) {
    console.log(JSON.stringify({ error: [error, ...problems].join("\n") }));
  }
}
await browser.close();
