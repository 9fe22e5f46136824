import { t } from "i18next";
import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import type { ReactNode } from "react";
import { IconButton } from "./Button";

type Props = { title: string; className?: string; onClose: () => void; children: ReactNode };

export function Modal({ title, className = "", onClose, children }: Props) {
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="veil">
          <Dialog.Content
            className={`dialog ${className}`}
            aria-describedby={undefined}
            onOpenAutoFocus={focusDialog}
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

/** With the focus on no button, a stray Enter or space presses nothing. */
export function focusDialog(event: Event) {
  event.preventDefault();
  if (event.target instanceof HTMLElement) event.target.focus();
}
