/** The messages that were sent in this workspace, for the arrow keys. */

import { type KeyboardEvent, useRef } from "react";
import { useApp } from "../app/store";

const KEPT_MESSAGES = 50;
/** Drafts share the storage's 5 MB, and matter more. */
const MAX_CHARACTERS = 4_000;

export function useHistory(text: string, show: (text: string) => void) {
  const key = `history:${useApp((app) => app.state?.workspace?.path)}`;
  const position = useRef(-1);
  const read = (): string[] => JSON.parse(localStorage.getItem(key) ?? "[]");
  return {
    remember() {
      if (text.length > MAX_CHARACTERS) return;
      const newestFirst = [text, ...read().filter((old) => old !== text)];
      try {
        localStorage.setItem(key, JSON.stringify(newestFirst.slice(0, KEPT_MESSAGES)));
      } catch {
        // The message is sent, and a full storage must not say otherwise.
      }
    },

    /** Only an empty field, or a recalled message that is unchanged, gives way: no draft is lost. */
    takes({ key: pressed, shiftKey, altKey, currentTarget: field }: KeyboardEvent<HTMLTextAreaElement>): boolean {
      const back = pressed === "ArrowUp";
      if ((!back && pressed !== "ArrowDown") || shiftKey || altKey) return false;
      const messages = read();
      if (text === "") position.current = -1;
      else if (text !== messages[position.current]) return false;
      const ahead = back ? text.slice(0, field.selectionStart) : text.slice(field.selectionEnd);
      const next = position.current + (back ? 1 : -1);
      if (ahead.includes("\n") || next < -1 || next >= messages.length) return false;
      position.current = next;
      show(messages[next] ?? "");
      return true;
    },
  };
}
