import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  cacheDir: "../node_modules/.vite",
  // The pages are read from the program itself, so size matters little. The CSP allows no inlined font.
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 1500, reportCompressedSize: false },
  test: { environment: "happy-dom", setupFiles: "src/test/setup.ts", testTimeout: 60_000 },
});
