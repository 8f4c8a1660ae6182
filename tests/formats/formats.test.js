// What only other programs can tell: the HTML report in Chromium, SARIF against its schema, and the GitHub Action.
// ASCEND and CHROMIUM are the paths of the two binaries.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import Ajv from "ajv";
import { chromium } from "playwright-core";

const ascend = process.env.ASCEND ?? "";
const root = fileURLToPath(new URL("../..", import.meta.url));
const [app, shop] = [join(root, "tests/formats/app"), join(root, "examples/shop")];
const scratch = mkdtempSync(join(tmpdir(), "ascend formats "));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-quic"] });
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/**
 * @param {string} folder
 * @param {string} name
 * @returns {string} The path of the report.
 */
function report(folder, name) {
  const path = join(scratch, name);
  execFileSync(ascend, ["audit", folder, "--to", "13", "--notes", "--fail-on", "never", "--output", path]);
  return path;
}

/** @param {import("playwright-core").BrowserContextOptions} options */
async function openReport(options = {}) {
  const page = await browser.newPage(options);
  /** @type {string[]} */
  const events = [];
  page.on("request", (request) => request.isNavigationRequest() || events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  page.on("pageerror", (error) => events.push(error.message));
  page.on("dialog", (dialog) => events.push(dialog.message()) && dialog.dismiss());
  await page.goto(pathToFileURL(report(app, "report.html")).href);
  return { page, events };
}

test("the page loads nothing, and shows the app's code as text", async () => {
  const { page, events } = await openReport();
  assert.match(await page.locator(".place").first().textContent(), /<\/pre><script>alert/);
  assert.equal(await page.locator("script").count(), 1);
  assert.deepEqual(events, []);
});

test("the filters, the changes and the ticks work by keyboard", async () => {
  const { page } = await openReport();
  await page.locator(".route a[data-step='12']").press("Enter");
  assert.equal(await page.locator(".change[data-step='11']:visible").count(), 0);
  await page.locator("select").press("Home");
  await page.locator("[type=search]").pressSequentially("maild.php");
  assert.match(await page.locator("#shown").textContent(), /^1 of \d+ shown$/);

  await page.locator("#expand").press("Enter");
  assert.deepEqual(await page.locator(".place:visible .file").allTextContents(), ["app/MailD.php:3"]);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.equal(await page.locator(".place:visible").count(), 0);
  await page.locator("[name=level][value=error]").press("Space");
  assert.equal(await page.locator(".change:visible").count(), 0);

  await page.locator("[value=acme-queue-drained]").press("Space");
  await page.reload();
  assert.match(await page.locator("#ticked").textContent(), /^1 of \d+ done$/);
});

test("the theme follows the system and the button, and paper is light and unfolded", async () => {
  const { page } = await openReport({ colorScheme: "dark" });
  const isDark = () => page.evaluate(() => parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128);
  assert.equal(await isDark(), true);
  await page.locator("#theme").press("Enter");
  assert.equal(await isDark(), false);
  await page.locator("#theme").press("Enter");
  await page.emulateMedia({ media: "print" });
  await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
  assert.equal(await isDark(), false);
  assert.equal(await page.locator("details:not([open])").count(), 0);
});

test("the page reads on a phone without its script", async () => {
  const { page } = await openReport({ javaScriptEnabled: false, viewport: { width: 360, height: 700 } });
  assert.match(await page.locator("h1").textContent(), /in the way of Laravel 13/);
  assert.equal(await page.locator("#filters").isVisible(), false);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("SARIF fits the published schema", () => {
  const require = createRequire(import.meta.url);
  const ajv = new Ajv({ schemaId: "auto", format: "full" }).addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json"));
  const validate = ajv.compile(require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));
  for (const folder of [app, shop]) {
    const log = JSON.parse(readFileSync(report(folder, "report.sarif"), "utf8"));
    assert.ok(validate(log), JSON.stringify(validate.errors));
    assert.ok(log.runs[0].results.length > 0);
  }
});

test("the action installs what the release packs, and audits with it", () => {
  const [dist, tools, path, summary, sarif] = ["dist", "tools", "path", "summary", "a.sarif"].map((name) => join(scratch, name));
  execFileSync("bash", [".github/pack.sh", dirname(ascend), "x86_64-unknown-linux-musl", dist], { cwd: root });
  execFileSync("bash", ["-c", "sha256sum ascend-* > SHA256SUMS"], { cwd: dist });
  mkdirSync(tools);
  writeFileSync(join(tools, "gh"), '#!/bin/sh\ncp "$RELEASE"/* .\n', { mode: 0o755 });
  /**
   * @param {string} script
   * @param {string} bin
   * @param {Record<string, string>} variables
   */
  const step = (script, bin, variables, cwd = root) =>
    spawnSync("bash", [join(root, "integrations/github", script)], {
      cwd,
      encoding: "utf8",
      env: { PATH: `${bin}:${process.env.PATH}`, RUNNER_TEMP: scratch, RUNNER_OS: "Linux", RUNNER_ARCH: "X64", ...variables },
    });
  const install = () => step("install.sh", tools, { RELEASE: dist, ACTION_REF: "v0.1.0", ACTION_REPOSITORY: "a/b", GITHUB_PATH: path });
  assert.equal(install().status, 0);

  /** @param {string} level */
  const audit = (level) =>
    step("audit.sh", readFileSync(path, "utf8").trim(), {
      INPUT_PATH: "examples/shop",
      INPUT_TO: "11",
      INPUT_FAIL_ON: level,
      INPUT_SARIF_FILE: sarif,
      GITHUB_STEP_SUMMARY: summary,
    });
  const { status, stdout } = audit("error");
  assert.deepEqual([status, audit("never").status], [1, 0]);
  assert.match(stdout, /^::error file=(examples\/shop\/)?app\//);
  assert.match(readFileSync(summary, "utf8"), /^## .* in the way of Laravel 11/);
  assert.equal(JSON.parse(readFileSync(sarif, "utf8")).version, "2.1.0");

  const repository = join(scratch, "repository");
  cpSync(shop, join(repository, "api"), { recursive: true });
  execFileSync(ascend, ["audit", "api", "--write-baseline"], { cwd: repository, stdio: "ignore" });
  for (const baseline of ["ascend-baseline.json", "api/ascend-baseline.json"]) {
    const inputs = { INPUT_PATH: "api", INPUT_BASELINE: baseline, INPUT_FAIL_ON: "error", INPUT_SARIF_FILE: "" };
    const done = step("audit.sh", dirname(ascend), { ...inputs, GITHUB_STEP_SUMMARY: summary }, repository);
    assert.equal(done.status, 0, done.stderr);
  }

  writeFileSync(join(dist, "ascend-x86_64-unknown-linux-musl.tar.gz"), "damaged");
  assert.match(install().stdout, /FAILED/);
});
