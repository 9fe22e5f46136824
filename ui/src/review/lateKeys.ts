/** On a busy machine, a click can reach the page before the last keys that were typed. */

import type { MouseEvent } from "react";

const QUIET_MS = 300;

/** For a button's `onMouseDown`, so that those keys still go to their field. */
export function leaveFocus(event: MouseEvent) {
  event.preventDefault();
}

export function lateKeys(): Promise<void> {
  return new Promise((resolve) => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const finish = () => {
      window.removeEventListener("input", restart);
      resolve();
    };
    const restart = () => {
      clearTimeout(timer);
      timer = setTimeout(finish, QUIET_MS);
    };
    window.addEventListener("input", restart);
    restart();
  });
}
