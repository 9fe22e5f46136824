import { useEffect, useEffectEvent } from "react";
import { isComposing } from "../kit/keys";

const TAKES_KEYS = 'textarea, select, input:not([type="checkbox"]), .dialog, .menu';
/** Holding any other key down must not do its work again. */
const REPEATING = ["j", "k"];

/** Runs the action of a bare key, by its name in lower case, unless a field, a menu or a dialog has the keys. */
export function useKeys(actions: Partial<Record<string, () => void>>) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const key = event.key.toLowerCase();
    const action = actions[key];
    if (!action || event.defaultPrevented || isComposing(event)) return;
    if (event.ctrlKey || event.metaKey || event.altKey || (event.repeat && !REPEATING.includes(key))) return;
    if (event.target instanceof Element && event.target.closest(TAKES_KEYS)) return;
    if (document.querySelector(".dialog, .menu")) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}
