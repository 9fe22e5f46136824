import { t } from "i18next";
import type { ChangedFile, Reason } from "../api";

/** Why a file does not simply go back. These hold for undo and redo, before and after. */
export function explainReason(reason: Reason, becauseOf: string | null): string {
  const other = becauseOf ?? "";
  switch (reason) {
    case "uncertain":
      return t("It changed while a job, a second command or a long command ran, so the change may be yours.");
    case "lastCopy":
      return t("{{other}} is not being put back, so this may hold its last copy.", { other });
    case "changedSince":
      return t("It changed again since, in the same place.");
    case "mixedEncodings":
      return t("Its encoding or line ends changed since, and merging would mix them.");
    case "together":
      return t("It belongs with {{other}}, and they go only together.", { other });
    case "inUse":
      return t("A program has this database open. Close it, and try again.");
    case "occupied":
      return t("Something else is now at {{other}}. Move that away, and try again.", { other });
    case "noCopy":
      return t("There is no copy: it is too large or in a cache, or its copy gave way to newer ones.");
    case "cannotSave":
      return t("What is there now is too large to save first.");
    case "notEmpty":
      return t("The folder holds other things too.");
    case "left":
      return t("You unticked it.");
  }
}

/** A word or two for a file's row. */
export function warningOf({ undoable, reason }: ChangedFile): string | null {
  switch (undoable) {
    case "yes":
      return null;
    case "ifChosen":
      return reason === "lastCopy" ? t("last copy?") : t("uncertain");
    case "conflict":
      return t("conflict");
    case "notCovered":
      return reason === "noCopy" ? t("no copy") : t("blocked");
  }
}
