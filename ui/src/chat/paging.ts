import { type RefObject, useEffect, useRef } from "react";
import { report } from "../kit/toast";
import { loadEarlier, useChat } from "./store";

const NEAR_THE_TOP_PX = 600;

/** Loads the page before as the top comes near. True for the drawing that first shows such a page. */
export function usePaging(scroller: RefObject<HTMLElement | null>, following: RefObject<boolean>, prepended: number) {
  const earlier = useChat((chat) => chat.earlier);
  useEffect(() => {
    const box = scroller.current;
    if (!box || earlier === undefined) return;
    let asked = false;
    const check = () => {
      // A chat that opens passes the top on its way to the end.
      const stays = !following.current || box.scrollHeight <= box.clientHeight;
      if (asked || !stays || box.scrollTop > NEAR_THE_TOP_PX) return;
      asked = true;
      report(loadEarlier());
    };
    // A page that does not fill the box never scrolls.
    const timer = setInterval(check, 300);
    box.addEventListener("scroll", check);
    return () => {
      clearInterval(timer);
      box.removeEventListener("scroll", check);
    };
  }, [earlier, scroller, following]);

  const drawn = useRef(prepended);
  useEffect(() => {
    drawn.current = prepended;
  });
  return prepended > drawn.current;
}
