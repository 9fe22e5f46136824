import "./extensions.css";
import { t } from "i18next";
import type { TrustEffect } from "../api";
import { Literal } from "../kit/Visible";

/** What a configuration would run or allow, in full: the user decides by it. These are rows of a card. */
export function Effects({ effects }: { effects: TrustEffect[] }) {
  const kinds = {
    server: t("MCP server"),
    hook: t("Hook"),
    toolCommand: t("Tool command"),
    rule: t("Rule"),
    directory: t("Directory"),
    variable: t("Variable"),
  };
  return effects.map(({ kind, name, text }, at) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: two can be alike, and the list is replaced whole
    <div key={at} className="row card-row effect">
      <span className="tag">{kinds[kind]}</span>
      <div className="grow wrap">
        <Literal className="dim" text={name} />
        <br />
        <Literal text={text} />
      </div>
    </div>
  ));
}
