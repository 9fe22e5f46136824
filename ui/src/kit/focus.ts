/** Where the focus and the keys go when no control has them. */

import { useEffect, useState } from "react";
import { isComposing, takesAllKeys } from "./keys";

/** After a key in a field, a dialog waits this long. With words in that field, it waits as one does in mid-sentence. */
export const TYPING_PAUSE_MS = 1_000;
export const THINKING_PAUSE_MS = 8_000;
/** A button is often disabled only while its work runs. */
const DISABLED_PATIENCE_MS = 400;
const FIELDS = 'textarea, select, input:not([type="checkbox"]), [role="listbox"]';

/** Focuses the field marked `data-home` in the dialog on top or on the page, or else that dialog. */
export function focusHome() {
  const dialog = topDialog();
  ((dialog ?? document).querySelector<HTMLElement>("[data-home]") ?? dialog)?.focus({ preventScroll: true });
}

/** When the control with the focus goes or is disabled, the focus goes home instead of nowhere. */
export function keepFocus(): () => void {
  let last: HTMLElement | null = null;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const isLost = () => last !== null && [document.body, last].includes(document.activeElement as HTMLElement);
  const settle = () => {
    timer = undefined;
    if (!isLost()) return;
    if (last?.isConnected && !last.matches(":disabled")) last.focus({ preventScroll: true });
    else focusHome();
  };
  const changes = new MutationObserver(() => {
    if (!isLost() || timer !== undefined) return;
    // A dialog or a menu that closes gives the focus back by itself, a moment later.
    if (!last?.isConnected) timer = setTimeout(settle, 20);
    else if (last.matches(":disabled")) timer = setTimeout(settle, DISABLED_PATIENCE_MS);
  });
  changes.observe(document.body, { childList: true, subtree: true, attributeFilter: ["disabled"] });
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  const remember = (element: EventTarget | null) => {
    last = element instanceof HTMLElement ? element : null;
  };
  window.addEventListener("focusin", ({ target }) => remember(target), options);
  // Whoever clicks on text wants to select it.
  window.addEventListener("mousedown", ({ target }) => last?.contains(target as Node) || remember(null), options);
  return () => {
    changes.disconnect();
    listening.abort();
    clearTimeout(timer);
  };
}

/**
 * A letter that no field would take goes to the home field. Under a dialog that opened by itself and has none,
 * `keep` gets it.
 */
export function catchStrayKeys(keep: (letter: string) => void): () => void {
  const onKeyDown = (event: KeyboardEvent) => {
    const { key, target } = event;
    const isLetter = [...key].length === 1 || key === "Dead" || isComposing(event);
    if (!isLetter || !(target instanceof Element) || target.closest(FIELDS)) return;
    if (event.ctrlKey || event.metaKey) {
      if (key === "v") focusHome();
      return;
    }
    const dialog = topDialog();
    const isInMenu = target.closest('[role="menu"]') !== null;
    // A space presses a button, and scrolls a page.
    if (key === " " && target !== dialog && !isInMenu) return;
    if (dialog?.matches("[data-uninvited]:not(:has([data-home]))") && [...key].length === 1) {
      event.preventDefault();
      keep(key);
    } else if ((dialog ?? document).querySelector("[data-home]")) focusHome();
    else return;
    // The menu's own guard would swallow the letter.
    if (isInMenu) event.stopPropagation();
  };
  window.addEventListener("keydown", onKeyDown, true);
  return () => window.removeEventListener("keydown", onKeyDown, true);
}

/** True while the user writes, or has a dialog or a menu open. A dialog that opened then would take their keys. */
export function useOccupied(isWatching: boolean): boolean {
  const typing = useTyping();
  const [, redraw] = useState(0);
  const isCovered = document.querySelector('.dialog:not([role="alertdialog"]), .menu') !== null;
  useEffect(() => {
    if (!isWatching || !isCovered) return;
    const timer = setInterval(() => redraw(Date.now()), 250);
    return () => clearInterval(timer);
  }, [isWatching, isCovered]);
  return typing || isCovered;
}

export function useTyping(): boolean {
  const [typing, setTyping] = useState(false);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let field: HTMLInputElement | undefined;
    let lastKeyAt = 0;
    let isInTerminal = false;
    const check = () => {
      const isMidSentence = field === document.activeElement && (isInTerminal || field?.value !== "");
      const isTyping = isMidSentence && Date.now() - lastKeyAt < THINKING_PAUSE_MS;
      setTyping(isTyping);
      if (isTyping) timer = setTimeout(check, TYPING_PAUSE_MS);
    };
    const onInput = (event: Event) => {
      [field, lastKeyAt] = [event.target as HTMLInputElement, Date.now()];
      isInTerminal = takesAllKeys(event);
      setTyping(true);
      clearTimeout(timer);
      timer = setTimeout(check, TYPING_PAUSE_MS);
    };
    // A terminal sends no input events, and its field is always empty.
    const onKeyDown = (event: Event) => takesAllKeys(event) && onInput(event);
    const onSubmit = () => {
      field = undefined;
    };
    window.addEventListener("input", onInput);
    window.addEventListener("keydown", onKeyDown, true);
    window.addEventListener("submit", onSubmit);
    return () => {
      clearTimeout(timer);
      window.removeEventListener("input", onInput);
      window.removeEventListener("keydown", onKeyDown, true);
      window.removeEventListener("submit", onSubmit);
    };
  }, []);
  return typing;
}

function topDialog(): HTMLElement | undefined {
  return [...document.querySelectorAll<HTMLElement>(".dialog")].at(-1);
}
