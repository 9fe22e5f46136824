import { t } from "i18next";
import { ChevronDown } from "lucide-react";
import type { Access, Approval, Scope } from "../api";
import { useApp } from "../app/store";
import { Button } from "../kit/Button";
import { Menu, MenuItem } from "../kit/Menu";
import { Literal } from "../kit/Visible";
import { describeRule, describeScope } from "./wording";

type Props = { approval: Approval; access: Access | undefined; disabled: boolean; onChoose: (scope: Scope) => void };

export function AlwaysAllow({ approval: { proposedRules, subject, chatId }, access, disabled, onChoose }: Props) {
  const isTour = useApp((app) => app.state?.tour);
  const forLevel = subject.type === "command" ? subject.rulesByAccess?.[access ?? subject.access] : undefined;
  const rules = (forLevel ?? proposedRules).map(describeRule);
  if (rules.length === 0) return null;
  if (subject.type === "edit") {
    return (
      <Button disabled={disabled} onClick={() => onChoose("chat")}>
        {t("Allow edits in this chat")}
      </Button>
    );
  }
  const possible: Scope[] = chatId ? ["chat", "workspace", "everywhere"] : ["workspace", "everywhere"];
  const scopes = isTour ? possible.slice(0, 1) : possible;
  const trigger = (
    <Button className="shrinks" disabled={disabled}>
      {t("Always allow")}
      <Literal className="clip" text={rules.map((rule) => rule.text).join(", ")} />
      <ChevronDown />
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      <div className="saved-rules small">
        {rules.map(({ kind, text }) => (
          <p key={text} className="wrap">
            <span className="dim">{t("Allows {{kind}}", { kind })}</span> <Literal text={text} />
          </p>
        ))}
      </div>
      {scopes.map((scope) => (
        <MenuItem key={scope} label={describeScope(scope)} onSelect={() => onChoose(scope)} />
      ))}
    </Menu>
  );
}
