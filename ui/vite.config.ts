import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  cacheDir: "../node_modules/.vite",
  build: {
    // The CSP allows no inlined font.
    assetsInlineLimit: 0,
    // With one style sheet, a part that loads late can't restyle what is on show.
    cssCodeSplit: false,
    // The largest chunks are grammars, which load on first use.
    chunkSizeWarningLimit: 1500,
    reportCompressedSize: false,
  },
  test: { environment: "happy-dom", setupFiles: "src/test/setup.ts", testTimeout: 60_000 },
});
