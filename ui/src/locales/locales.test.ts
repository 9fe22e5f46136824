import { afterEach, beforeAll, expect, test } from "vitest";
import generated from "../api/generated.ts?raw";
import { loadLanguage, setLanguage } from ".";
import { explainFailure, explainRefusal, translate } from "./backend";
import en from "./en.json";
import zh from "./zh-CN.json";

const sources = import.meta.glob(["../**/*.{ts,tsx}", "!../**/*.test.*"], {
  query: "?raw",
  import: "default",
  eager: true,
});
const used = new Set(
  Object.values(sources).flatMap((source) =>
    [...source.matchAll(/\bt\(\s*("(?:[^"\\]|\\.)*")/g)].map(([, key]) => JSON.parse(key)),
  ),
);
const translated = Object.keys(zh).filter((key) => !/^(error|sentence):/.test(key));
const blanks = (text) => (text.match(/{{.*?}}/g) ?? []).sort();

beforeAll(() => loadLanguage("zh-CN"));
afterEach(() => setLanguage("en"));

test("every string has a Chinese one with the same blanks, and none is left over", () => {
  expect(used.size).toBeGreaterThan(200);
  expect([...used].filter((key) => !(key in zh))).toEqual([]);
  expect([...translated, ...Object.keys(en)].filter((key) => !used.has(key.replace(/_(one|zero)$/, "")))).toEqual([]);
  expect(translated.filter((key) => String(blanks(key)) !== String(blanks(zh[key])))).toEqual([]);
});

test("every error code has a Chinese explanation", () => {
  const codes = /type ErrorCode = (.*);/.exec(generated)[1].match(/\w+/g);
  expect(codes.filter((code) => !(`error:${code}` in zh))).toEqual([]);
});

test.each([
  ["system", "zh-CN", "zh-CN"],
  ["system", "zh", "zh-CN"],
  ["system", "de-DE", "en"],
  ["en", "zh-CN", "en"],
])("%s on a %s system is %s", async (chosen, system, language) => {
  expect(await loadLanguage(chosen, system)).toBe(language);
});

test("a failure is explained in Chinese, and keeps the backend's words", () => {
  const failure = { code: "bad_key", message: "Refused." };
  expect(explainFailure(failure)).toBe("Refused.");
  setLanguage("zh-CN");
  expect(explainFailure(failure)).toBe(`${zh["error:bad_key"]}\nRefused.`);
});

test("every typed sentence has a Chinese one with a blank for each field, and none is left over", () => {
  const wanted = {};
  for (const name of ["Notice", "ApprovalReason", "PartNote", "Hazard", "Diagnosis"]) {
    const [, variants] = new RegExp(`export type ${name} = (.*?);\\n`, "s").exec(generated);
    for (const [, type, fields] of variants.matchAll(/{ "type": "(\w+)"(.*?)}/gs)) {
      expect(wanted).not.toHaveProperty([`sentence:${type}`]);
      wanted[`sentence:${type}`] = [...fields.matchAll(/(\w+): /g)].map(([, field]) => `{{${field}}}`).sort();
    }
  }
  const present = Object.keys(zh).filter((key) => key.startsWith("sentence:"));
  expect(present.length).toBeGreaterThan(100);
  expect(Object.fromEntries(present.map((key) => [key, blanks(zh[key])]))).toEqual(wanted);
});

test("a sentence is translated with those inside it, and its names stay as they are", () => {
  const notes = [
    { type: "hazard", hazard: { type: "deletesFiles" } },
    { type: "writes", path: "{{part}} $& no rule" },
  ];
  const reason = { type: "commandPart", part: "rm", notes };
  expect(translate(reason, "In English.")).toBe("In English.");
  setLanguage("zh-CN");
  expect(translate(reason, "In English.")).toBe("需要批准。`rm`：删除文件 · 写入 {{part}} $& no rule。");
  expect(translate(undefined, "From an older chat.")).toBe("From an older chat.");
  expect(translate({ type: "fromANewerBelay" }, "Something new.")).toBe("Something new.");
});

test.each([
  [{ type: "byUser" }, ""],
  [{ type: "byUserWithWords", words: "use\nyarn" }, "You said: use\nyarn"],
  [{ type: "byRule", rule: "git push" }, "Your rule denies this: git push"],
  [
    { type: "blocked", hazard: { type: "forkBomb" }, cause: "it is a fork bomb" },
    "Blocked in every mode: it is a fork bomb",
  ],
  [{ type: "editInPlanMode" }, "Plan mode does not allow this."],
  [undefined, "An order to the model."],
])("the refusal %j shows as %j", (refusal, shown) => {
  expect(explainRefusal({ code: "denied", message: "An order to the model.", refusal })).toBe(shown);
});
