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
    let last = { top: 0, height: 0 };
    const onScroll = () => {
      const now = { top: box.scrollTop, height: box.scrollHeight };
      if (now.height - now.top - box.clientHeight < NEAR_THE_END_PX) following.current = true;
      // Content that shrinks also moves the position up.
      else if (now.top < last.top && now.height >= last.height) following.current = false;
      last = now;
    };
    const sizes = new ResizeObserver(() => {
      if (following.current) box.scrollTop = box.scrollHeight;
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
