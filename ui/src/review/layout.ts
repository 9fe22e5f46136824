import { create } from "zustand";
import { persist } from "zustand/middleware";

type Layout = { isSplit: boolean; wraps: boolean; hidesSpace: boolean; hasTree: boolean };

/** How diffs are drawn. That suits one screen, so it is kept by the window and not in the settings. */
export const useDiffLayout = create(
  persist<Layout>(() => ({ isSplit: false, wraps: true, hidesSpace: false, hasTree: true }), { name: "review" }),
);
