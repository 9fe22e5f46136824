import assert from "node:assert/strict";
import { crlf, lines } from "../judging.js";

const STACK = lines(
  "class Stack:",
  "    def __init__(self):",
  "        self.items = []",
  "",
  "    def push(self, item):",
  "        self.items.append(item)",
  "",
  "    def pop(self):",
  "        return self.items.pop()",
);
const TEXT = lines("export function shout(text) {", "  return text.toUpperCase();", "}");
const SHAPES = lines("# 图形的面积", "", "", "def square_area(side):", "    return side * side");
const PACKAGE = { name: "shop", version: "1.2.0", scripts: { start: "node index.js" } };
const LINTED = { ...PACKAGE, scripts: { ...PACKAGE.scripts, lint: "eslint ." } };
const IGNORED = crlf(lines("node_modules/", "*.log"));

export default [
  {
    name: "js-function",
    request: "Add an exported function reverse(text) to text.mjs that returns the text backwards.",
    files: { "text.mjs": TEXT },
    judge: ({ node }) => {
      const code = 'import * as text from "./text.mjs"; console.log(text.reverse("abc"), text.shout("a"))';
      assert.equal(node(code), "cba A");
    },
    solution: { "text.mjs": `${TEXT}export const reverse = (text) => [...text].reverse().join("");` },
  },
  {
    name: "package-script",
    request: 'Add a script "lint" that runs "eslint ." to package.json.',
    files: { "package.json": `${JSON.stringify(PACKAGE, null, 2)}\n` },
    judge: ({ text }) => assert.deepEqual(JSON.parse(text("package.json")), LINTED),
    solution: { "package.json": JSON.stringify(LINTED) },
  },
  {
    name: "python-method",
    needs: "python3",
    request: "Add a method peek to the class in stack.py. It returns the top item and does not remove it.",
    files: { "stack.py": STACK },
    judge: ({ python }) =>
      python(
        "from stack import *; s = Stack(); s.push(1); s.push(2); assert (s.peek(), s.pop(), s.peek()) == (2, 2, 1)",
      ),
    solution: { "stack.py": STACK + lines("", "    def peek(self):", "        return self.items[-1]") },
  },
  {
    name: "crlf-ignore",
    request: "Add dist/ to .gitignore.",
    files: { ".gitignore": IGNORED },
    judge: ({ text }) => {
      assert.deepEqual(text(".gitignore").split("\r\n").filter(Boolean).sort(), ["*.log", "dist/", "node_modules/"]);
    },
    solution: { ".gitignore": `${IGNORED}dist/\r\n` },
  },
  {
    name: "bom-in-chinese",
    needs: "python3",
    request: "在 shapes.py 中添加函数 rectangle_area(width, height)，返回长方形的面积。",
    files: { "shapes.py": `\uFEFF${SHAPES}` },
    judge: ({ python, text }) => {
      python("from shapes import *; assert (rectangle_area(2, 5), square_area(3)) == (10, 9)");
      assert.ok(text("shapes.py").startsWith("\uFEFF# 图形的面积"), "the file's start has changed");
    },
    solution: { "shapes.py": `\uFEFF${SHAPES}def rectangle_area(width, height):\n    return width * height\n` },
  },
];
