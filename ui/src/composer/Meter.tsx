import { t } from "i18next";
import { Popover } from "radix-ui";
import { send, useChat } from "../chat/store";
import type { Context } from "../chat/transcript";
import { describeCost, describeTokens } from "../chat/usage";
import { Button } from "../kit/Button";
import { amount } from "../kit/format";
import { report } from "../kit/toast";

/** How full the model's window is and with what, and what the whole chat has cost. */
export function Meter() {
  const usage = useChat((chat) => chat.view.usage);
  const context = useChat((chat) => chat.view.context);
  const running = useChat((chat) => chat.view.running);
  if (usage.replies === 0) return null;
  const percent = context && `${Math.min(100, Math.round((context.tokens / context.window) * 100))}%`;
  return (
    <Popover.Root>
      <Popover.Trigger className="row dim" title={t("Context and cost")}>
        {percent && <Bar width={percent} />}
        <span className="clip">
          {percent}
          <span className={percent ? "chat-cost" : undefined}>
            {percent && " · "}
            {describeCost(usage)}
          </span>
        </span>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="stack menu context-use"
          aria-label={t("Context and cost")}
          side="top"
          align="end"
          sideOffset={8}
        >
          {context && <Parts context={context} />}
          <span className="dim small">{t("This chat: {{tokens}}", { tokens: describeTokens(usage) })}</span>
          <Popover.Close asChild>
            <Button disabled={running} onClick={() => report(send("/compact"))}>
              {t("Summarise the chat so far")}
            </Button>
          </Popover.Close>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

/** The parts are estimates, so they are shown as shares of the provider's count. */
function Parts({ context: { tokens, window, parts } }: { context: Context }) {
  const named = [
    [t("Prompt and instructions"), parts.prompt],
    [t("Tool descriptions"), parts.tools],
    [t("Messages"), parts.messages],
    [t("Tool results"), parts.results],
  ] as const;
  const all = named.reduce((sum, [, part]) => sum + part, 0) || 1;
  return (
    <>
      <b>{t("{{used}} of {{all}} tokens in the context", { used: amount(tokens), all: amount(window) })}</b>
      {named.map(([name, part]) => (
        <div key={name} className="row">
          <span className="grow">{name}</span>
          <span className="dim">≈ {amount(Math.round((part / all) * tokens))}</span>
          <Bar width={`${(part / all) * 100}%`} />
        </div>
      ))}
    </>
  );
}

function Bar({ width }: { width: string }) {
  return (
    <span className="meter">
      <span style={{ width }} />
    </span>
  );
}
