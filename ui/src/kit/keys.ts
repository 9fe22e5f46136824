const MAC = navigator.userAgent.includes("Mac");

/** WebKit ends a composition before it sends the key that ended it, which then has only the code 229. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}

export function hasCommandKey(event: KeyboardEvent): boolean {
  return MAC ? event.metaKey : event.ctrlKey;
}

/** In a terminal every key has a meaning of its own. */
export function takesAllKeys({ target }: Event): boolean {
  return target instanceof Element && target.closest("[data-takes-keys]") !== null;
}

export function shortcut(key: string): string {
  return `${MAC ? "⌘" : "Ctrl"} ${key}`;
}
