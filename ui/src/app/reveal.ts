/** The review and a maximised terminal each cover what is under them. */

import { flushSync } from "react-dom";
import { openReview, useReview } from "../review/store";
import { useDock } from "../terminal/store";

/** It draws at once, since a hidden field can't take the focus. */
export function revealChat() {
  flushSync(() => {
    useReview.setState({ isOpen: false });
    useDock.setState({ isMaximised: false });
  });
}

export function revealReview() {
  useDock.setState({ isMaximised: false });
  openReview();
}
