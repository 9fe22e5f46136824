/** All of the review that the window needs at its start. The view itself is loaded when it first opens. */

import { create } from "zustand";
import type { ReviewScope } from "../api";

type Store = {
  isOpen: boolean;
  /** Null shows the changes of the chat in view, or without a chat all that is uncommitted. */
  scope: ReviewScope | null;
};

export const useReview = create<Store>(() => ({ isOpen: false, scope: null }));

export function openReview(scope?: ReviewScope) {
  useReview.setState({ isOpen: true, scope: scope ?? null });
}

export function closeReview() {
  useReview.setState({ isOpen: false });
}
