/** Keeps a press that was meant for one control from reaching another. */

import { useEffect, useState } from "react";
import { takesAllKeys } from "./keys";

export const GUARD_MS = 500;
const SAME_SPOT_PX = 8;
const CONTROLS =
  'button, summary, a, label:has([type="checkbox"]), [type="checkbox"], [role="menuitem"], [role="option"]';
/** Pressing one of these twice means doing it twice. */
const REPEATS = '[data-repeats], summary, [type="checkbox"], [aria-expanded]:not([aria-haspopup])';

/**
 * Swallows the second half of a double click, or of a double Enter on a button. The first half may have put another
 * control there, or changed what this one does.
 */
export function guardSecondPresses(): () => void {
  let click = { at: -Infinity, x: 0, y: 0, control: null as Element | null };
  let keyAt = -Infinity;
  let isSecond = false;

  const onPointerDown = (event: MouseEvent) => {
    const { clientX: x, clientY: y } = event;
    const control = controlOf(event);
    const isNear = performance.now() - click.at < GUARD_MS && Math.hypot(x - click.x, y - click.y) < SAME_SPOT_PX;
    isSecond = isNear && control !== null && !(control === click.control && control.matches(REPEATS));
    if (isSecond) swallow(event);
    else click = { at: performance.now(), x, y, control };
  };
  const onRestOfClick = (event: MouseEvent) => isSecond && swallow(event);
  const onKeyDown = (event: KeyboardEvent) => {
    isSecond = false;
    if (takesAllKeys(event)) return;
    const control = controlOf(event);
    if (event.key !== "Enter" && !(event.key === " " && control)) keyAt = -Infinity;
    else if (event.repeat ? event.key === "Enter" && !event.shiftKey : performance.now() - keyAt < GUARD_MS) {
      swallow(event);
    } else if (control && !control.matches(`${REPEATS}, [aria-haspopup]`)) keyAt = performance.now();
  };

  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  window.addEventListener("pointerdown", onPointerDown, options);
  for (const type of ["mousedown", "pointerup", "click"] as const)
    window.addEventListener(type, onRestOfClick, options);
  window.addEventListener("keydown", onKeyDown, options);
  return () => listening.abort();
}

/** False for a control's first moment, and again after its `meaning` has changed. */
export function useSettled(meaning: unknown = true): boolean {
  const [settled, setSettled] = useState<{ meaning: unknown }>();
  useEffect(() => {
    setSettled(undefined);
    const timer = setTimeout(setSettled, GUARD_MS, { meaning });
    return () => clearTimeout(timer);
  }, [meaning]);
  return settled !== undefined && settled.meaning === meaning;
}

/** False for a dialog's first moment, and for as long after as keys keep coming. */
export function useArmed(): boolean {
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    if (armed) return;
    let timer = setTimeout(() => setArmed(true), GUARD_MS);
    const restart = () => {
      clearTimeout(timer);
      timer = setTimeout(() => setArmed(true), GUARD_MS);
    };
    window.addEventListener("keydown", restart, true);
    return () => {
      clearTimeout(timer);
      window.removeEventListener("keydown", restart, true);
    };
  }, [armed]);
  return armed;
}

function controlOf({ target }: Event): Element | null {
  return target instanceof Element ? target.closest(CONTROLS) : null;
}

function swallow(event: Event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}
