import { fireEvent, render, screen } from "@testing-library/react";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { useFollow } from "./follow";

const VIEW = 600;

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function Log() {
  const { scroller, content } = useFollow();
  return (
    <div ref={scroller} role="log">
      <div ref={content}>A row</div>
    </div>
  );
}

/** A box that is at the end of 1,800 pixels. `scroll` moves it, and says whether it went back to the end. */
function openLog() {
  render(<Log />);
  const box = screen.getByRole("log");
  const scroll = (top, height) => {
    Object.defineProperties(box, {
      scrollHeight: { value: height, configurable: true },
      clientHeight: { value: VIEW, configurable: true },
    });
    box.scrollTop = top;
    fireEvent.scroll(box);
    return box.scrollTop >= height - VIEW;
  };
  scroll(1200, 1800);
  vi.advanceTimersByTime(5_000);
  return { box, row: screen.getByText("A row"), scroll };
}

test("a list that corrects its position while it grows is still followed", () => {
  expect(openLog().scroll(1100, 2200)).toBe(true);
});

test.each([
  ["a turn of the wheel downwards", ({ box }) => fireEvent.wheel(box, { deltaY: 50 })],
  ["a click on a row", ({ row }) => fireEvent.mouseDown(row) && fireEvent.mouseUp(row, { buttons: 0 })],
  ["Enter", ({ row }) => fireEvent.keyDown(row, { key: "Enter" })],
])("it is also followed just after %s", (_, gesture) => {
  const log = openLog();
  gesture(log);
  expect(log.scroll(1100, 2200)).toBe(true);
});

test.each([
  ["the wheel", ({ box }) => fireEvent.wheel(box, { deltaY: -50 })],
  ["Page Up", () => fireEvent.keyDown(document.body, { key: "PageUp" })],
  ["a click in the scrollbar", ({ box }) => fireEvent.mouseDown(box) && fireEvent.mouseUp(box, { buttons: 0 })],
  ["a drag that starts late", ({ box }) => fireEvent.mouseDown(box) && vi.advanceTimersByTime(5_000)],
])("the user can leave a growing list by %s", (_, gesture) => {
  const log = openLog();
  gesture(log);
  expect(log.scroll(1100, 2200)).toBe(false);
  vi.advanceTimersByTime(5_000);
  expect(log.scroll(1090, 2600)).toBe(false);
});

test("a list that grows under a held button goes to its end at the release", () => {
  const { box, row, scroll } = openLog();
  fireEvent.mouseDown(row);
  expect(scroll(1200, 2200)).toBe(false);
  fireEvent.mouseUp(row, { buttons: 0 });
  expect(box.scrollTop).toBe(2200);
});

test("a list at rest can be left with no gesture, as a screen reader does", () => {
  expect(openLog().scroll(1100, 1800)).toBe(false);
});
