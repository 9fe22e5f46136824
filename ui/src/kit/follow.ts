import { useLayoutEffect, useRef } from "react";

const NEAR_THE_END_PX = 24;
/** After a change of layout, a virtual list corrects its position for this long. */
const SETTLING_MS = 1_000;
const GESTURES = ["wheel", "pointerdown", "touchmove", "keydown"];

/** Keeps `scroller` at its end while `content` grows, until the user scrolls up. */
export function useFollow() {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || !content.current) return;
    const measure = () => ({ top: box.scrollTop, height: box.scrollHeight, view: box.clientHeight });
    let last = measure();
    let [movedAt, gestureAt] = [-Infinity, -Infinity];
    /** True if the position has gone up. Content that shrinks, or a box that grows, does that too. */
    const look = () => {
      const [before, now] = [last, measure()];
      if (now.height < before.height || now.view !== before.view) movedAt = performance.now();
      last = now;
      return now.top < before.top && now.height >= before.height && now.view <= before.view;
    };
    const pin = () => {
      if (following.current) box.scrollTop = box.scrollHeight;
      look();
    };
    const onScroll = () => {
      const wentUp = look();
      const isSettling = performance.now() - movedAt < SETTLING_MS && performance.now() - gestureAt > SETTLING_MS;
      if (last.height - last.top - last.view < NEAR_THE_END_PX) following.current = true;
      else if (isSettling) pin();
      else if (wentUp) following.current = false;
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
    // End scrolls smoothly, to where the end was.
    const onEnd = ({ key, target }: KeyboardEvent) => {
      const isMeant = target === document.body || (target instanceof Node && box.contains(target));
      if (key !== "End" || !isMeant) return;
      following.current = true;
      gestureAt = -Infinity;
      movedAt = performance.now();
      pin();
    };
    window.addEventListener("keydown", onEnd, { signal: listening.signal });
    return () => {
      sizes.disconnect();
      listening.abort();
    };
  }, []);
  return { scroller, content, following };
}
