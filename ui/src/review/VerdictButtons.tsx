import { t } from "i18next";
import { Check, Undo2 } from "lucide-react";
import type { Hunk, ReviewFile } from "../api";
import { Button, IconButton } from "../kit/Button";
import type { FileVerdicts } from "./useFileVerdicts";

type Props = { file: ReviewFile; verdicts: FileVerdicts };

export function FileButtons({ file, verdicts }: Props) {
  if (!verdicts.isOffered(file)) return null;
  if (verdicts.isKept(file)) return <span className="small good fixed">{t("Kept")}</span>;
  const { path } = file;
  return (
    <span className="row file-verdicts">
      <IconButton
        icon={Undo2}
        label={t("Revert {{path}}", { path })}
        disabled={!verdicts.canRevert(file)}
        onClick={() => verdicts.revert(file)}
      />
      <IconButton
        icon={Check}
        label={t("Keep {{path}}", { path })}
        disabled={!verdicts.canKeep(file)}
        onClick={() => verdicts.keep(file)}
      />
    </span>
  );
}

export function HunkButtons({ file, hunk, verdicts }: Props & { hunk: Hunk }) {
  if (!verdicts.isOffered(file, hunk)) return null;
  return (
    <>
      <Button disabled={!verdicts.canRevert(file, hunk)} onClick={() => verdicts.revert(file, hunk)}>
        {t("Revert")}
      </Button>
      <Button disabled={!verdicts.canKeep(file, hunk)} onClick={() => verdicts.keep(file, hunk)}>
        {verdicts.isKept(file, hunk) ? t("Kept") : t("Keep")}
      </Button>
    </>
  );
}
