import { useLayoutEffect, useRef } from "react";

const NEAR_THE_END_PX = 24;

/** Keeps `scroller` at its end while `content` grows, until the user scrolls up. */
export function useFollow() {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || !content.current) return;
    let last = { top: 0, height: 0, view: 0 };
    const onScroll = () => {
      const now = { top: box.scrollTop, height: box.scrollHeight, view: box.clientHeight };
      if (now.height - now.top - now.view < NEAR_THE_END_PX) following.current = true;
      // Content that shrinks, or a box that grows, also moves the position up.
      else if (now.top < last.top && now.height >= last.height && now.view <= last.view) following.current = false;
      last = now;
    };
    const sizes = new ResizeObserver(() => {
      if (following.current) box.scrollTop = box.scrollHeight;
      last = { top: box.scrollTop, height: box.scrollHeight, view: box.clientHeight };
    });
    sizes.observe(content.current);
    sizes.observe(box);
    box.addEventListener("scroll", onScroll);
    return () => {
      sizes.disconnect();
      box.removeEventListener("scroll", onScroll);
    };
  }, []);
  return { scroller, content, following };
}
