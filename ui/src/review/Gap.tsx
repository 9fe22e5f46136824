import { t } from "i18next";
import { ArrowDownFromLine, ArrowUpFromLine } from "lucide-react";
import { IconButton } from "../kit/Button";
import type { Range } from "./gaps";

const STEP = 20;

export function Gap({ range, onOpen }: { range: Range; onOpen: (range: Range) => void }) {
  const { from, to } = range;
  const count = to - from + 1;
  const hasEnd = Number.isFinite(to);
  return (
    <div className="row review-gap">
      {count > STEP && from > 1 && (
        <IconButton
          icon={ArrowDownFromLine}
          label={t("Show more lines below")}
          data-repeats
          onClick={() => onOpen({ from, to: from + STEP - 1 })}
        />
      )}
      {count > STEP && hasEnd && (
        <IconButton
          icon={ArrowUpFromLine}
          label={t("Show more lines above")}
          data-repeats
          onClick={() => onOpen({ from: to - STEP + 1, to })}
        />
      )}
      <button type="button" className="grow small" onClick={() => onOpen(range)}>
        {hasEnd ? t("Show {{count}} unchanged lines", { count }) : t("Show the rest of the file")}
      </button>
    </div>
  );
}
