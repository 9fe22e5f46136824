import { useLayoutEffect, useRef } from "react";

const NEAR_THE_END_PX = 24;
/** After a change of layout, a virtual list corrects its position for this long. */
const SETTLING_MS = 1_000;
const KEYS_THAT_GO_UP = ["ArrowUp", "PageUp", "Home", " "];

/** Keeps `scroller` at its end while `content` grows, until the user scrolls up. `onTurn` hears when that changes. */
export function useFollow(onTurn?: (isFollowing: boolean) => void) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || !content.current) return;
    const listening = new AbortController();
    const { signal } = listening;
    const measure = () => ({ top: box.scrollTop, height: box.scrollHeight, view: box.clientHeight });
    let [scrolled, sized] = [measure(), measure()];
    let movedAt = -Infinity;
    // Rows that turn out shorter than was guessed move the position up as the user would, even as others are added.
    const noteLayout = () => {
      const now = measure();
      if (now.height !== sized.height || now.view !== sized.view) movedAt = performance.now();
      sized = now;
    };
    const follow = (isFollowing: boolean) => {
      following.current = isFollowing;
      onTurn?.(isFollowing);
    };
    const pin = () => {
      noteLayout();
      if (following.current && !hand.isHeld()) box.scrollTop = box.scrollHeight;
    };
    const hand = watchHand(box, signal, () => {
      if (!hand.mayScrollUp()) pin();
    });
    const onScroll = () => {
      noteLayout();
      const now = measure();
      const isSettling = now.height !== scrolled.height || performance.now() - movedAt < SETTLING_MS;
      if (now.height - now.top - now.view < NEAR_THE_END_PX) follow(true);
      else if (isSettling && !hand.mayScrollUp()) pin();
      else if (now.top < scrolled.top && now.height >= scrolled.height) follow(false);
      scrolled = now;
    };
    // End scrolls smoothly, to where the end was.
    const onKeyDown = (event: KeyboardEvent) => {
      if (event.key !== "End" || !isMeantFor(box, event)) return;
      follow(true);
      hand.forget();
      movedAt = performance.now();
      pin();
    };
    const sizes = new ResizeObserver(pin);
    sizes.observe(content.current);
    sizes.observe(box);
    box.addEventListener("scroll", onScroll, { signal });
    window.addEventListener("keydown", onKeyDown, { signal });
    return () => {
      sizes.disconnect();
      listening.abort();
    };
  }, [onTurn]);
  return { scroller, content, following };
}

/** Tells whether the user is doing, or has just done, something that scrolls `box` up. */
function watchHand(box: HTMLElement, signal: AbortSignal, onRelease: () => void) {
  let gestureAt = -Infinity;
  let isHeld = false;
  const noteIf = (goesUp: boolean) => {
    if (goesUp) gestureAt = performance.now();
  };
  const onMouseDown = ({ target, button }: MouseEvent) => {
    isHeld = button === 0;
    // The box itself is hit at its scrollbar.
    noteIf(target === box);
  };
  // A release outside the window shows at the next move.
  const onMouseChange = ({ buttons }: MouseEvent) => {
    if (buttons !== 0 || !isHeld) return;
    isHeld = false;
    onRelease();
  };
  const onKeyDown = (event: KeyboardEvent) =>
    noteIf(event.key === "Tab" || (KEYS_THAT_GO_UP.includes(event.key) && isMeantFor(box, event)));
  const options = { passive: true, signal };
  box.addEventListener("wheel", ({ deltaY }) => noteIf(deltaY < 0), options);
  box.addEventListener("touchmove", () => noteIf(true), options);
  // After a context menu, WebKit sends no `pointerdown` for the next press.
  box.addEventListener("mousedown", onMouseDown, options);
  window.addEventListener("mouseup", onMouseChange, options);
  window.addEventListener("mousemove", onMouseChange, options);
  window.addEventListener("keydown", onKeyDown, options);
  return {
    isHeld: () => isHeld,
    mayScrollUp: () => isHeld || performance.now() - gestureAt < SETTLING_MS,
    forget: () => {
      gestureAt = -Infinity;
    },
  };
}

function isMeantFor(box: HTMLElement, { target }: KeyboardEvent): boolean {
  return target === document.body || (target instanceof Node && box.contains(target));
}
