import { fireEvent, render, screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { backend } from "../test/backend";
import { highlight } from "./highlighter";
import { Markdown } from "./Markdown";
import { markTokens } from "./tokens";

test.each([
  ["<img src=x onerror=alert(1)>", "<img src=x onerror=alert(1)>"],
  ["a <script>alert(1)</script>", "a <script>alert(1)</script>"],
  ["<iframe src=x></iframe>", "<iframe src=x></iframe>"],
  ["![cat](https://example.com/c.png)", "![cat](https://example.com/c.png)"],
  ["[click](javascript:alert(1))", "click"],
  ["[click](file:///notes.txt)", "click"],
  ["[click](//example.com)", "click"],
])("%s is only text", (text, shown) => {
  const { container } = render(<Markdown text={text} />);
  expect(container.textContent).toBe(shown);
  expect(container.querySelector("a, img, script, iframe, [src], [href]")).toBeNull();
});

test("a web link opens in the browser, not in the window", () => {
  const calls = backend({ link_open: () => null });
  render(<Markdown text="[docs](https://example.com/a)" />);
  const followed = fireEvent.click(screen.getByRole("link"));
  expect([followed, calls("link_open")]).toEqual([false, [{ url: "https://example.com/a" }]]);
});

test("code is coloured by its file's extension, and an unknown one is left plain", async () => {
  const [line] = await highlight("def f(): pass", "py");
  expect(line[0]).toMatchObject({ content: "def", color: "var(--shiki-token-keyword)" });
  expect(await highlight("x", "constructor")).toEqual([]);
});

test("changed words are marked across tokens", () => {
  const pieces = markTokens(
    [{ content: "ab" }, { content: "cde" }],
    [
      [1, 3],
      [4, 5],
    ],
  );
  expect(pieces.map(({ content, marked }) => (marked ? `[${content}]` : content)).join("")).toBe("a[b][c]d[e]");
});
