import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { finished, text } from "../test/events";
import { MAX_HOLD_MS, paced, REST_WHILE_TYPING_MS } from "./pace";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.runAllTimers().useRealTimers());

const type = () => window.dispatchEvent(new Event("input"));

/** Starts just after a drawing, with the user typing. */
function start() {
  const drawn = [];
  const take = paced((batch) => drawn.push(batch.map(({ event }) => event.text ?? event.type).join(" ")));
  const send = (event) => take([{ chatId: "c", seq: 1, event }]);
  send(text("a"));
  vi.advanceTimersByTime(1);
  type();
  return { drawn, send };
}

test("while the user types, a stream is drawn after a key, and not after each", () => {
  const { drawn, send } = start();
  send(text("b"));
  vi.advanceTimersByTime(REST_WHILE_TYPING_MS);
  send(text("c"));
  type();
  expect(drawn).toEqual(["a"]);
  vi.advanceTimersByTime(50);
  expect(drawn).toEqual(["a", "b c"]);
});

test("any other event is passed on at once, after the pieces before it", () => {
  const { drawn, send } = start();
  send(text("b"));
  send(finished("done"));
  expect(drawn).toEqual(["a", "b finished"]);
});

test("a piece is drawn within a second even if no frame comes", () => {
  const frames = vi.spyOn(globalThis, "requestAnimationFrame").mockReturnValue(0);
  const { drawn, send } = start();
  send(text("b"));
  vi.advanceTimersByTime(MAX_HOLD_MS);
  frames.mockRestore();
  expect(drawn).toEqual(["a", "b"]);
});
