const MAC = navigator.userAgent.includes("Mac");

/** WebKit ends a composition before it sends the key that ended it, which then has only the code 229. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}

export function hasCommandKey(event: KeyboardEvent): boolean {
  return MAC ? event.metaKey : event.ctrlKey;
}

export function shortcut(key: string): string {
  return `${MAC ? "⌘" : "Ctrl"} ${key}`;
}
