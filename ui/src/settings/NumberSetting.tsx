import { t } from "i18next";
import { useEffect, useRef, useState } from "react";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { draftKey, useDraftOver } from "../kit/drafts";
import { report } from "../kit/toast";
import { Setting } from "./Setting";

const MAX = 1_000_000_000;

type Props = {
  name: string;
  label: string;
  hint: string;
  saved: number | null;
  unit?: string;
  takesFractions?: boolean;
  /** A small number costs something here, so only Enter or Apply saves it. Otherwise leaving the field does too. */
  waitsForApply?: boolean;
  /** Null, for an empty field, stands for the default. */
  onCommit: (value: number | null) => Promise<unknown>;
};

/** A number that is half typed is another number, so it is only a draft until it is committed and valid. */
export function NumberSetting({ name, label, hint, saved, unit, takesFractions, waitsForApply, onCommit }: Props) {
  const original = String(saved ?? "");
  const [text, setText] = useDraftOver(draftKey(null, `setting:${name}`), original);
  const action = useAction();
  const field = useRef<HTMLInputElement>(null);
  const value = readNumber(text, takesFractions);
  const isPending = text !== original && value !== undefined;
  const commit = async () => {
    if (!isPending) return;
    await onCommit(value);
    setText(null);
    // The default now fills the field, and the next digit must not join it.
    if (value === null)
      requestAnimationFrame(() => field.current === document.activeElement && field.current?.select());
  };
  // A draft from an earlier visit may be older than a change by hand.
  const [isTyped, setTyped] = useState(false);
  // Closing the dialog gives the field no blur.
  const onLeave = useRef(commit);
  onLeave.current = waitsForApply || !isTyped || action.busy ? async () => {} : commit;
  useEffect(() => () => report(onLeave.current()), []);
  const inForce = saved === null ? t("No limit") : [saved, unit].join(" ").trim();
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        action.run(commit);
      }}
    >
      <Setting label={label} hint={hint}>
        <input
          ref={field}
          className="input"
          inputMode="decimal"
          aria-label={label}
          aria-invalid={value === undefined}
          placeholder={takesFractions ? t("None") : t("Default")}
          value={text}
          onChange={(event) => {
            setTyped(true);
            setText(event.target.value);
          }}
          onBlur={() => document.hasFocus() && isPending && action.run(onLeave.current)}
        />
      </Setting>
      {text !== original && (
        <div className="row">
          <span className={value === undefined ? "grow bad small" : "grow dim small"} role="status">
            {value !== undefined
              ? t("{{saved}} holds until you apply this.", { saved: inForce })
              : takesFractions
                ? t("Not saved. Type a number above 0, such as 2.50.")
                : t("Not saved. Type a whole number from 1 to 1000000000.")}
          </span>
          <Button type="submit" className="primary" disabled={!isPending || action.busy}>
            {t("Apply")}
          </Button>
        </div>
      )}
      <Failed failure={action.failure} />
    </form>
  );
}

/** Undefined if it is no fit number. A comma is refused, since `1,500` and `1,5` can't be told from a slip. */
function readNumber(text: string, takesFractions?: boolean): number | null | undefined {
  const plain = text.normalize("NFKC").trim();
  if (plain === "") return null;
  const value = (takesFractions ? /^\d*\.?\d+$/ : /^\d+$/).test(plain) ? Number(plain) : 0;
  return value > 0 && value <= MAX ? value : undefined;
}
