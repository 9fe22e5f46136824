import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

const PAGE = join(import.meta.dirname, "../../ui/dist");
/** All of it is parsed before the first key is taken. `late` keeps a part out of it. */
const MAX_BYTES = 650_000;

test("the first screen's JavaScript stays within its size", () => {
  const scripts = readFileSync(join(PAGE, "index.html"), "utf8").match(/assets\/[^"]+\.js/g) ?? [];
  const bytes = scripts.reduce((sum, script) => sum + statSync(join(PAGE, script)).size, 0);
  expect(scripts).not.toEqual([]);
  expect(bytes).toBeLessThan(MAX_BYTES);
});
