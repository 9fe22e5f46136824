import { t } from "i18next";
import { api, type Finish } from "../../api";
import { TurnCard } from "../../changes/TurnCard";
import { useAction } from "../../kit/async";
import { Button } from "../../kit/Button";
import { Failed } from "../../kit/Callout";
import { dotted } from "../../kit/format";
import { defaultMode, send, useChat, useMode } from "../store";
import type { RowOf } from "../transcript";
import { describeCost, describeTokens } from "../usage";

export function TurnEnd({ row, latest }: { row: RowOf<"end">; latest: boolean }) {
  const { turn, reason, usage } = row;
  const chatId = useChat((chat) => chat.id);
  const planned = useMode() === "plan" && row.planned && reason === "done";
  const next = useAction();
  const startWork = () => send(t("Carry out the plan."), { mode: defaultMode() === "plan" ? "ask" : defaultMode() });
  return (
    <div className="stack turn-end">
      {turn !== null && <TurnCard turn={turn} />}
      <div className="row">
        <span className="dim">{describeFinish(reason)}</span>
        {latest && chatId && reason !== "done" && (
          <Button disabled={next.busy} onClick={() => next.run(() => api.chatResume({ chatId }))}>
            {reason === "failed" ? t("Try again") : t("Continue")}
          </Button>
        )}
        {latest && planned && (
          <Button className="primary" disabled={next.busy} onClick={() => next.run(startWork)}>
            {t("Start the work")}
          </Button>
        )}
        <span className="grow dim small turn-usage">
          {usage.replies > 0 && dotted(describeTokens(usage), describeCost(usage))}
        </span>
      </div>
      <Failed failure={next.failure} />
    </div>
  );
}

export function describeFinish(reason: Finish): string | null {
  return {
    done: null,
    stopped: t("Stopped."),
    stepLimit: t("Paused at the step limit."),
    costLimit: t("Paused at the spending limit."),
    loop: t("Paused: the model kept repeating itself."),
    failed: t("The turn failed."),
    interrupted: t("Belay quit during this turn."),
  }[reason];
}
