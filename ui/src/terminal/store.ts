/** Whether the terminal shows. The rest of this folder loads only once it does. */

import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";

type Dock = {
  isOpen: boolean;
  isMaximised: boolean;
  /** The user asked for the terminal, and it has not yet taken the focus. */
  wantsFocus: boolean;
};

const CLOSED: Dock = { isOpen: false, isMaximised: false, wantsFocus: false };

export const useDock = create(
  persist<Dock>(() => CLOSED, { name: "terminal", storage: createJSONStorage(() => sessionStorage) }),
);

export function showTerminal() {
  useDock.setState({ isOpen: true, wantsFocus: true });
}

export function hideTerminal() {
  useDock.setState(CLOSED);
}

export function toggleTerminal() {
  if (useDock.getState().isOpen) hideTerminal();
  else showTerminal();
}
