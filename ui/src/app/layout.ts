/** The panes' widths and the zoom. They suit one screen, so they are kept by the window and not in the settings. */

import { create } from "zustand";
import { persist } from "zustand/middleware";

const ZOOMS = [0.8, 0.9, 1, 1.1, 1.25, 1.5];

/** A width is null until the user drags it. */
type Layout = { sidebar: number | null; panel: number | null; zoom: number };

export const useLayout = create(persist<Layout>(() => ({ sidebar: null, panel: null, zoom: 1 }), { name: "layout" }));

/** Null goes back to the actual size. */
export function zoomBy(steps: 1 | -1 | null) {
  useLayout.setState(({ zoom }) => ({ zoom: steps === null ? 1 : (ZOOMS[ZOOMS.indexOf(zoom) + steps] ?? zoom) }));
}
