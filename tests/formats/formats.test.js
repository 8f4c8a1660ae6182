// What only other programs can tell: SARIF against its schema, and the GitHub Action. ASCEND is the binary's path.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import Ajv from "ajv";

const ascend = process.env.ASCEND ?? "";
const root = fileURLToPath(new URL("../..", import.meta.url));
const [app, shop] = [join(root, "tests/formats/app"), join(root, "examples/shop")];
const scratch = mkdtempSync(join(tmpdir(), "ascend formats "));
after(() => rmSync(scratch, { recursive: true }));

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
