/** Decides when a stream is drawn, so that it never stands between a key and its letter. */

import type { ChatEvent, Update } from "../api";

const PIECES: ChatEvent["type"][] = ["text", "reasoning", "toolCallDelta", "toolOutput"];
/** The rest after a drawing is this many times as long as the drawing, so a slow machine draws less often. */
const REST_FACTOR = 4;
export const MAX_HOLD_MS = 1_000;
export const REST_WHILE_TYPING_MS = 500;
const TYPING_PAUSE_MS = 600;

/**
 * Holds back the pieces of a stream, and passes on any other event at once, with all before it.
 * An empty batch passes on what is held.
 * While the user types, it draws just after a key has shown, which is when the next key is furthest off.
 */
export function paced(draw: (batch: Update[]) => void): (batch: Update[]) => void {
  const held: Update[] = [];
  const page = document.documentElement;
  let [drawnAt, rest] = [-Infinity, 0];
  let due: ReturnType<typeof setTimeout> | undefined;
  let pause: ReturnType<typeof setTimeout> | undefined;

  const flush = () => {
    clearTimeout(due);
    if (held.length === 0) return;
    const start = performance.now();
    // A hidden window has no frames, and keeps the longest rest.
    [drawnAt, rest] = [start, MAX_HOLD_MS];
    draw(held.splice(0));
    afterFrame(() => {
      rest = Math.min((performance.now() - start) * REST_FACTOR, MAX_HOLD_MS);
      plan();
    });
  };
  const plan = () => {
    clearTimeout(due);
    const wait = page.hasAttribute("data-typing") ? MAX_HOLD_MS : rest;
    if (held.length > 0) due = setTimeout(flush, drawnAt + wait - performance.now());
  };
  // The style sheet also stops the spinners by this.
  const setTyping = (typing: boolean) => {
    page.toggleAttribute("data-typing", typing);
    plan();
  };
  window.addEventListener("input", () => {
    setTyping(true);
    clearTimeout(pause);
    pause = setTimeout(setTyping, TYPING_PAUSE_MS, false);
    afterFrame(() => performance.now() - drawnAt >= REST_WHILE_TYPING_MS && flush());
  });

  return (batch) => {
    for (const envelope of batch) held.push(envelope);
    if (batch.length > 0 && batch.every(({ event }) => PIECES.includes(event.type))) plan();
    else flush();
  };
}

function afterFrame(act: () => void) {
  requestAnimationFrame(() => setTimeout(act));
}
