/** Keeps keys and clicks that were meant for something else from answering a dialog. */

import { useEffect, useState } from "react";

export const GUARD_MS = 500;
export const TYPING_PAUSE_MS = 1_000;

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

/** True while the user writes in any field. A dialog that took the focus then would swallow their words. */
export function useTyping(): boolean {
  const [typing, setTyping] = useState(false);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const onInput = () => {
      setTyping(true);
      clearTimeout(timer);
      timer = setTimeout(() => setTyping(false), TYPING_PAUSE_MS);
    };
    window.addEventListener("input", onInput);
    return () => {
      clearTimeout(timer);
      window.removeEventListener("input", onInput);
    };
  }, []);
  return typing;
}
