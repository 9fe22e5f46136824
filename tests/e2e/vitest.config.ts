import { defineConfig } from "vitest/config";

// Each test has a desktop of its own, and two cores run one at a time best.
const shared = {
  testTimeout: 300_000,
  hookTimeout: 120_000,
  fileParallelism: false,
  expect: { poll: { timeout: 60_000, interval: 100 } },
};

export default defineConfig({
  cacheDir: "../../node_modules/.vite",
  test: {
    projects: [
      { test: { ...shared, name: "tests", include: ["*.test.ts"] } },
      { test: { ...shared, name: "screenshots", testTimeout: 900_000, include: ["screenshots.ts", "guide.ts"] } },
      { test: { ...shared, name: "benchmarks", include: ["*.bench.ts"] } },
    ],
  },
});
