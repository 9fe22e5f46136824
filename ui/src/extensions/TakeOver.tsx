/** Taking over what the user has set up for other agents in their home folder. */

import { t } from "i18next";
import { useState } from "react";
import { api, type TakeOver as Offer } from "../api";
import { openSettings, refreshApp, useApp } from "../app/store";
import { useAction, useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Callout, Failed } from "../kit/Callout";
import { Checkbox } from "../kit/Field";
import { withTilde } from "../kit/format";
import { Literal } from "../kit/Visible";
import { describeKind } from "./kinds";

const ANSWERED = "takeOverAnswered";

/** Shown until the user has answered it once. */
export function TakeOverNotice() {
  const [isAnswered, setAnswered] = useState(() => localStorage.getItem(ANSWERED) !== null);
  const { value: offers = [] } = useLoad(async () => (isAnswered ? [] : api.takeOverList()), [isAnswered]);
  if (isAnswered || offers.length === 0) return null;
  const answer = (looks: boolean) => {
    localStorage.setItem(ANSWERED, "yes");
    setAnswered(true);
    if (looks) openSettings("found");
  };
  return (
    <Callout text={t("You have a set-up for other agents. Belay can take it over, without its keys.")}>
      <Button onClick={() => answer(false)}>{t("Not now")}</Button>
      <Button onClick={() => answer(true)}>{t("See what")}</Button>
    </Callout>
  );
}

export function TakeOver() {
  const state = useApp((app) => app.state);
  const { value: offers = [], failure } = useLoad(api.takeOverList, [state]);
  const [declined, setDeclined] = useState<string[]>([]);
  const [variables, setVariables] = useState<string[]>([]);
  const action = useAction();
  const chosen = offers.filter(({ id }) => !declined.includes(id));
  const take = async () => {
    await api.takeOverApply({ ids: chosen.map(({ id }) => id) }).finally(refreshApp);
    setVariables([...new Set(chosen.flatMap((offer) => offer.variables))]);
  };
  const choose = (id: string, isChosen: boolean) =>
    setDeclined(isChosen ? declined.filter((other) => other !== id) : [...declined, id]);
  return (
    <>
      {offers.length > 0 && (
        <section className="card" aria-label={t("From your other agents")}>
          <div className="row card-head">
            <b className="fixed">{t("From your other agents")}</b>
            <span className="grow dim">{t("Their files stay as they are, and no key is copied.")}</span>
            <Button className="primary" disabled={action.busy || chosen.length === 0} onClick={() => action.run(take)}>
              {t("Take over")}
            </Button>
          </div>
          {offers.map((offer) => (
            <Row key={offer.id} offer={offer} isChosen={chosen.includes(offer)} onChoose={choose} />
          ))}
        </section>
      )}
      {variables.length > 0 && <Callout text={needed(variables)} />}
      <Failed failure={failure ?? action.failure} />
    </>
  );
}

type RowProps = { offer: Offer; isChosen: boolean; onChoose: (id: string, isChosen: boolean) => void };

function Row({ offer: { id, kind, name, path, text, variables }, isChosen, onChoose }: RowProps) {
  const home = useApp((app) => app.state?.userHome);
  return (
    <div className="card-row found">
      <Checkbox checked={isChosen} onChange={({ target }) => onChoose(id, target.checked)}>
        <span className="fixed">{describeKind(kind)}</span>
        <Literal className="grow clip" text={name} />
        <Literal className="clip dim" text={withTilde(path, home)} />
      </Checkbox>
      {kind !== "instructions" && (
        <p className="small dim wrap">
          <Literal text={text} />
        </p>
      )}
      {variables.length > 0 && <p className="small">{needed(variables)}</p>}
    </div>
  );
}

function needed(variables: string[]): string {
  return t("Set these variables in your shell's profile, since their values are not copied: {{names}}", {
    names: variables.join(", "),
  });
}
