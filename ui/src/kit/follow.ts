import { useLayoutEffect, useRef } from "react";

const NEAR_THE_END_PX = 24;
/** After a change of layout, a virtual list corrects its position for this long. */
const SETTLING_MS = 1_000;
const GESTURES = ["wheel", "pointerdown", "touchmove"];

/** Keeps `scroller` at its end while `content` grows, until the user scrolls up. */
export function useFollow() {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || !content.current) return;
    const measure = () => ({ top: box.scrollTop, height: box.scrollHeight, view: box.clientHeight });
    let [scrolled, sized] = [measure(), measure()];
    let [movedAt, gestureAt] = [-Infinity, -Infinity];
    // Content that shrinks, or a box that grows, moves the position up as the user would.
    const noteLayout = () => {
      const now = measure();
      if (now.height < sized.height || now.view !== sized.view) movedAt = performance.now();
      sized = now;
    };
    const pin = () => {
      noteLayout();
      if (following.current) box.scrollTop = box.scrollHeight;
    };
    const onScroll = () => {
      noteLayout();
      const now = measure();
      const isSettling = performance.now() - movedAt < SETTLING_MS && performance.now() - gestureAt > SETTLING_MS;
      if (now.height - now.top - now.view < NEAR_THE_END_PX) following.current = true;
      else if (isSettling) pin();
      else if (now.top < scrolled.top && now.height >= scrolled.height) following.current = false;
      scrolled = now;
    };
    const noteGesture = () => {
      gestureAt = performance.now();
    };
    const sizes = new ResizeObserver(pin);
    sizes.observe(content.current);
    sizes.observe(box);
    const listening = new AbortController();
    box.addEventListener("scroll", onScroll, { signal: listening.signal });
    for (const type of GESTURES) box.addEventListener(type, noteGesture, { passive: true, signal: listening.signal });
    const onKeyDown = ({ key, target }: KeyboardEvent) => {
      const isMeant = target === document.body || (target instanceof Node && box.contains(target));
      if (isMeant) noteGesture();
      // End scrolls smoothly, to where the end was.
      if (key !== "End" || !isMeant) return;
      following.current = true;
      gestureAt = -Infinity;
      movedAt = performance.now();
      pin();
    };
    window.addEventListener("keydown", onKeyDown, { signal: listening.signal });
    return () => {
      sizes.disconnect();
      listening.abort();
    };
  }, []);
  return { scroller, content, following };
}
