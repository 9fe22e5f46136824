import { expect, test } from "vitest";
import { blocksOf } from "./blocks";

test.each([
  [["One.\n", "# Two\nThree."]],
  [["```py\na\n\nb\n```\n", "After."]],
  [["````\n```\n\nstill code\n````\n", "After."]],
  [["1. a\n\n   more\n\n2. b\n", "After."]],
  [["- ```\n  a\n  ```\n", "```\na\n\nnot closed yet"]],
])("%j are the blocks of their text", (blocks) => {
  expect(blocksOf(blocks.join("\n"))).toEqual(blocks);
});
