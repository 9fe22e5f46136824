import assert from "node:assert/strict";
import { lines } from "../judging.js";

const README = { "README.md": "# Scratch\n" };

export default [
  {
    name: "python-module",
    needs: "python3",
    request: "Create temperature.py with a function to_fahrenheit(celsius) that converts a temperature.",
    files: README,
    judge: ({ python }) => python("from temperature import *; assert [*map(to_fahrenheit, (0, 100))] == [32, 212]"),
    solution: { "temperature.py": lines("def to_fahrenheit(celsius):", "    return celsius * 9 / 5 + 32") },
  },
  {
    name: "json-file",
    request: 'Create config/server.json with the keys "host", set to "localhost", and "port", set to the number 8443.',
    files: README,
    judge: ({ text }) => assert.deepEqual(JSON.parse(text("config/server.json")), { host: "localhost", port: 8443 }),
    solution: { "config/server.json": '{"host": "localhost", "port": 8443}' },
  },
  {
    name: "js-module",
    request: "Create src/clamp.mjs, which exports a function clamp(value, low, high) by name.",
    files: README,
    judge: ({ node }) => {
      const code = 'import {clamp} from "./src/clamp.mjs"; console.log([-4, 3, 12].map((n) => clamp(n, 0, 9)).join())';
      assert.equal(node(code), "0,3,9");
    },
    solution: { "src/clamp.mjs": "export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));" },
  },
  {
    name: "shell-script",
    needs: "bash",
    request: "Write a bash script greet.sh that prints Hello, NAME! where NAME is its first argument.",
    files: README,
    judge: ({ run }) => assert.equal(run("bash", "greet.sh", "Belay"), "Hello, Belay!"),
    solution: { "greet.sh": 'echo "Hello, $1!"' },
  },
  {
    name: "c-program",
    needs: "cc",
    request: "Create squares.c, a C program that prints the squares of 1 to 4, one on each line, and nothing else.",
    files: README,
    judge: ({ compiled }) => assert.equal(compiled("squares.c"), "1\n4\n9\n16"),
    solution: { "squares.c": lines("#include <stdio.h>", 'int main(void) { puts("1\\n4\\n9\\n16"); }') },
  },
];
