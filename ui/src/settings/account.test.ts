import { expect, test } from "vitest";
import { readAccount } from "./account";

const read = (fields) => readAccount({ provider: "openai", toolsInPrompt: false }, fields);

test("empty fields are left out, and a zero is not", () => {
  const account = read({
    baseUrl: " ",
    temperature: "0",
    maxOutputTokens: "",
    headers: "A: b:c\n\n",
    extraBody: '{"a":null}',
  });
  expect(account).toEqual({
    provider: "openai",
    temperature: 0,
    headers: { A: "b:c" },
    extraBody: { a: null },
    toolsInPrompt: false,
  });
});

test.each([
  [{ headers: "A: b\nc" }, "Header 2 has no name"],
  [{ extraBody: "{" }, "not valid JSON"],
  [{ extraBody: "[1]" }, "not a JSON object"],
])("%j is refused", (fields, message) => {
  expect(() => read(fields)).toThrow(message);
});
