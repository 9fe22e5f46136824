// Photographs the real window into tests/output/screenshots, and remakes the pictures of the README and the guide.

import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { run, tool } from "./run.js";
import { FOR_THE_TESTS, setUp } from "./setup.js";

setUp(FOR_THE_TESTS);
tool("vite", "build", "ui");
run("cargo", "build", "--locked", "--workspace", "--bin", "belay-desktop");
tool("vitest", "run", "--root", "tests/e2e", "--project", "screenshots");
mkdirSync("docs/images", { recursive: true });
copyFileSync("tests/output/screenshots/chat-light.png", "docs/images/chat.png");
for (const [name] of readFileSync("docs/guide.md", "utf8").matchAll(/guide-\w+\.png/g)) {
  copyFileSync(`tests/output/screenshots/${name}`, `docs/images/${name}`);
}
