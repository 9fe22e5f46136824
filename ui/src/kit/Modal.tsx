import { t } from "i18next";
import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import { type KeyboardEventHandler, type ReactNode, useState } from "react";
import { IconButton } from "./Button";
import { focusHome } from "./focus";

/** An `uninvited` one opens by itself, so the user may be typing for another field. */
type Props = {
  title: string;
  className?: string;
  uninvited?: boolean;
  onClose: () => void;
  onKeyDown?: KeyboardEventHandler;
  children: ReactNode;
};

export function Modal({ title, className = "", uninvited, onClose, onKeyDown, children }: Props) {
  const focus = useDialogFocus();
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="veil">
          <Dialog.Content
            className={`dialog ${className}`}
            aria-describedby={undefined}
            data-uninvited={uninvited || undefined}
            {...focus}
            onKeyDown={onKeyDown}
            onInteractOutside={(event) => event.preventDefault()}
          >
            <div className="row">
              <Dialog.Title className="grow">{title}</Dialog.Title>
              <IconButton icon={X} label={t("Close")} onClick={onClose} />
            </div>
            {children}
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

/** Opens with the focus on no button, so a stray Enter or space presses nothing, and gives the focus back on closing. */
export function useDialogFocus() {
  const [before] = useState(document.activeElement);
  return {
    onOpenAutoFocus(event: Event) {
      event.preventDefault();
      if (event.target instanceof HTMLElement && !event.target.contains(document.activeElement)) focusHome();
      const field = document.activeElement;
      if (field instanceof HTMLTextAreaElement) field.setSelectionRange(field.value.length, field.value.length);
    },
    onCloseAutoFocus(event: Event) {
      event.preventDefault();
      // The next approval can open before this one has gone.
      if (document.activeElement !== document.body) return;
      if (before instanceof HTMLElement) before.focus();
      if (document.activeElement === document.body) focusHome();
    },
  };
}
