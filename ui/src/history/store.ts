import { create } from "zustand";
import { shownFolder, useApp } from "../app/store";

export type Filter = { query: string; kind: "all" | "deleted" };

type Store = {
  /** Null unless the list of files is open, or is where the user came from. */
  filter: Filter | null;
  /** The file whose versions are shown. */
  path: string | null;
};

export const useHistory = create<Store>(() => ({ filter: null, path: null }));

useApp.subscribe((now, before) => {
  if (shownFolder(now) !== shownFolder(before)) closeHistory();
});

export function showFilesWithHistory(kind: Filter["kind"]) {
  useHistory.setState({ filter: { query: "", kind }, path: null });
}

export function showHistory(path: string | null) {
  useHistory.setState({ path });
}

export function closeHistory() {
  useHistory.setState({ filter: null, path: null });
}
