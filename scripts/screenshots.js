// Photographs the real window into tests/output/screenshots, and remakes the README's picture.

import { copyFileSync, mkdirSync } from "node:fs";
import { run, tool } from "./run.js";
import { FOR_THE_TESTS, setUp } from "./setup.js";

setUp(FOR_THE_TESTS);
tool("vite", "build", "ui");
run("cargo", "build", "--locked", "--workspace", "--bin", "belay-desktop");
tool("vitest", "run", "--root", "tests/e2e", "--project", "screenshots");
mkdirSync("docs/images", { recursive: true });
copyFileSync("tests/output/screenshots/chat-light.png", "docs/images/chat.png");
