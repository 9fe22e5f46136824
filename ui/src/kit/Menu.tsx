import { Check, ChevronDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { Button } from "./Button";

type MenuProps = { trigger: ReactNode; onClosed?: () => void; children: ReactNode };

/** `onClosed` comes once the menu has let go of the focus. */
export function Menu({ trigger, onClosed, children }: MenuProps) {
  // Only a plain Enter chooses, and not one that ends a sentence: whoever types did not mean to do that in a menu.
  const isInSentence = useRef(false);
  const guard = (event: KeyboardEvent) => {
    const { key, ctrlKey, metaKey, shiftKey, altKey } = event;
    const isLetter = [...key].length === 1 && !ctrlKey && !metaKey;
    if (isLetter || /^(Arrow|Page|Home$|End$)/.test(key)) isInSentence.current = isLetter;
    const isModified = ctrlKey || metaKey || shiftKey || altKey;
    if (isLetter || key === " " || (key === "Enter" && (isModified || isInSentence.current))) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  const reset = () => {
    isInSentence.current = false;
  };
  return (
    <DropdownMenu.Root modal={false} onOpenChange={reset}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className="menu"
          align="start"
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={onClosed}
          onKeyDownCapture={guard}
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export type Option = { label: string; hint?: string };

type ItemProps = Option & { mark?: ReactNode; checked?: boolean; onSelect: () => void };

export function MenuItem({ label, hint, mark, checked, onSelect }: ItemProps) {
  return (
    <DropdownMenu.Item className="row item" textValue={label} onSelect={onSelect}>
      <div className="grow">
        <div className="clip">{label}</div>
        {hint && <div className="dim small wrap">{hint}</div>}
      </div>
      {mark}
      {checked && <Check />}
    </DropdownMenu.Item>
  );
}

type ChoiceProps<V> = {
  name: string;
  value: V;
  values: readonly V[];
  describe: (value: V) => Option;
  onChange: (value: V) => void;
};

/** A button that shows the chosen value, and opens the others. */
export function Choice<V extends string>({ name, value, values, describe, onChange }: ChoiceProps<V>) {
  const { label } = describe(value);
  const trigger = (
    <Button aria-label={`${name}: ${label}`}>
      {label}
      <ChevronDown />
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      {values.map((each) => (
        <MenuItem key={each} {...describe(each)} checked={each === value} onSelect={() => onChange(each)} />
      ))}
    </Menu>
  );
}
