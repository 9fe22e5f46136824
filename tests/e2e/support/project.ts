import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { startDesktop } from "./desktop";
import { MODEL, startModel } from "./model";
import { openWindow } from "./window";

export function makeProject(desktop, files, name = "invoicer") {
  const root = join(desktop.home, "code", name);
  const path = (file) => join(root, file);
  const write = (file, content) => {
    mkdirSync(dirname(path(file)), { recursive: true });
    writeFileSync(path(file), content);
  };
  mkdirSync(root, { recursive: true });
  for (const [file, content] of Object.entries(files)) write(file, content);
  return { root, path, write, read: (file) => readFileSync(path(file), "utf8"), has: (file) => existsSync(path(file)) };
}

export function writeSettings(desktop, settings) {
  mkdirSync(desktop.env.BELAY_HOME, { recursive: true });
  writeFileSync(join(desktop.env.BELAY_HOME, "settings.json"), JSON.stringify(settings));
}

/** A window that the environment opens straight on a new chat. */
export async function startChat(files = {}, settings = {}) {
  const [desktop, model] = [await startDesktop(), await startModel()];
  const project = makeProject(desktop, files);
  writeSettings(desktop, settings);
  const env = { BELAY_PROVIDER: "openai-compatible", BELAY_MODEL: MODEL, BELAY_BASE_URL: model.url };
  const open = () => openWindow(desktop, [project.root], env);
  return { desktop, model, project, open, window: await open() };
}

/** Fills in the first run's form for the scripted model. */
export async function enterProvider(window, model, key) {
  await window.click('//option[@value="openai-compatible"]');
  await window.fill("Base URL", model.url);
  await window.fill("API key", key);
  await window.press("Next");
}

/** The reference MCP server, as an entry of `mcpServers`. */
export const EVERYTHING = {
  command: process.execPath,
  args: [join(import.meta.dirname, "../../../node_modules/@modelcontextprotocol/server-everything/dist/index.js")],
};

export const TOTAL = `# Totals of invoices
from decimal import Decimal


def net(quantity, price):
    return Decimal(quantity) * Decimal(price)


def is_empty(lines):
    return len(lines) == 0


def total(lines):
    parts = [round(net(*line), 2) for line in lines]
    return sum(parts)
`;

/** A project whose test fails until `FIX` is made in billing/total.py. */
export const INVOICER = {
  ".gitignore": "__pycache__/\n.pytest_cache/\n",
  "pytest.ini": "[pytest]\npythonpath = .\n",
  "billing/total.py": TOTAL,
  "tests/test_total.py": `from billing.total import total


def test_rounds_once():
    assert str(total([(1, "0.333")] * 3)) == "1.00"
`,
};

export const FIX = [
  ["from decimal import Decimal", "from decimal import ROUND_HALF_UP, Decimal"],
  [
    "    parts = [round(net(*line), 2) for line in lines]\n    return sum(parts)",
    '    exact = sum(net(*line) for line in lines)\n    cent = Decimal("0.01")\n    return exact.quantize(cent, ROUND_HALF_UP)',
  ],
];
