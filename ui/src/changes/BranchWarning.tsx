import { t } from "i18next";
import type { BranchChange } from "../api";
import { Callout } from "../kit/Callout";

export function BranchWarning({ branch }: { branch: BranchChange | null }) {
  if (branch === null) return null;
  return (
    <Callout
      text={t(
        "These changes were made on {{then}}, and git is now on {{now}}. Only the files of {{now}} would change.",
        branch,
      )}
    />
  );
}
