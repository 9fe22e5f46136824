import { type ComponentProps, type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { isComposing } from "./keys";

const PAGE_ROWS = 10;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: PAGE_ROWS, PageUp: -PAGE_ROWS };

type Props<T> = Omit<ComponentProps<"div">, "children"> & {
  /** A row's id is this, a dash and its index. */
  id: string;
  items: T[];
  chosen: number;
  onChoose: (at: number) => void;
  children: (item: T) => ReactNode;
};

/** A virtual list with one chosen row. Whatever has the focus takes the keys, through `stepOnKey`. */
export function ListBox<T>({ id, items, chosen, onChoose, children, className = "", ...props }: Props<T>) {
  const list = useRef<VirtualizerHandle>(null);
  useEffect(() => {
    // This gives a promise, which React would call as the effect's clean-up.
    list.current?.scrollToIndex(chosen, { align: "nearest" });
  }, [chosen]);
  return (
    <div id={id} role="listbox" className={`scrolls list-box ${className}`} tabIndex={0} {...props}>
      <Virtualizer ref={list} data={items} keepMounted={chosen < items.length ? [chosen] : []}>
        {(item, at) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list has the keys and the focus
          <div
            key={at}
            id={`${id}-${at}`}
            role="option"
            className="row item"
            aria-selected={at === chosen}
            aria-posinset={at + 1}
            aria-setsize={items.length}
            onClick={() => onChoose(at)}
          >
            {children(item)}
          </div>
        )}
      </Virtualizer>
    </div>
  );
}

/** Moves the choice among `count` rows. In a text field, Home and End stay the field's. */
export function stepOnKey(event: KeyboardEvent, chosen: number, count: number, onStep: (at: number) => void) {
  const ends: Record<string, number> = event.target instanceof HTMLInputElement ? {} : { Home: -count, End: count };
  const step = STEPS[event.key] ?? ends[event.key];
  if (step === undefined || count === 0 || isComposing(event.nativeEvent)) return;
  event.preventDefault();
  onStep(Math.min(Math.max(chosen + step, 0), count - 1));
}
