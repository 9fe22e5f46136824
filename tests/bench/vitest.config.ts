import { defineConfig } from "vitest/config";

export default defineConfig({
  cacheDir: "../../node_modules/.vite",
  test: { include: ["*.bench.ts"], fileParallelism: false, testTimeout: 900_000, hookTimeout: 300_000 },
});
