/** The page of Settings that says what works on this machine, and how to mend the rest. */

import { t } from "i18next";
import { useState } from "react";
import { api, type Finding } from "../api";
import { useApp } from "../app/store";
import { useLoad } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { Spinner } from "../kit/Spinner";
import { translate } from "../locales/backend";
import { useShownHost } from "../remote/store";

export function Doctor() {
  const host = useShownHost();
  const folder = useApp((app) => app.state?.workspace?.path);
  const [round, setRound] = useState(0);
  const purpose = host
    ? t("What works on {{host}}, and how to mend the rest. Open a local folder to check your keys.", { host })
    : t("What works on this machine, and how to mend the rest.");
  return (
    <>
      <div className="row">
        <p className="grow dim">{purpose}</p>
        <Button onClick={() => setRound(round + 1)}>{t("Run the checks again")}</Button>
      </div>
      <Findings key={`${round} ${folder}`} />
    </>
  );
}

function Findings() {
  const { value: findings, failure } = useLoad(api.doctorRun, []);
  if (failure) return <Failed failure={failure} />;
  if (!findings) {
    return (
      <div className="row dim" role="status">
        <Spinner />
        {t("Checking…")}
      </div>
    );
  }
  const worstFirst = [...findings].sort((one, other) => weight(other) - weight(one));
  return (
    <section className="card" aria-label={t("Doctor")}>
      {worstFirst.map((finding) => (
        <Row key={`${finding.subject} ${finding.name}`} finding={finding} />
      ))}
    </section>
  );
}

function Row({ finding }: { finding: Finding }) {
  const { subject, name, diagnosis, text } = finding;
  return (
    <div className="card-row finding">
      <div className="row">
        <b>{describeSubject(subject)}</b>
        <span className="grow clip dim">{name}</span>
        <Verdict finding={finding} />
      </div>
      <p className="small dim wrap">{translate(diagnosis, text)}</p>
    </div>
  );
}

function Verdict({ finding }: { finding: Finding }) {
  if (finding.works) return <span className="tag good">{t("Works")}</span>;
  if (finding.isSerious) return <span className="tag bad">{t("Mend this first")}</span>;
  return <span className="warning">{t("Could be better")}</span>;
}

function weight({ works, isSerious }: Finding): number {
  if (isSerious) return 2;
  return works ? 0 : 1;
}

function describeSubject(subject: string): string {
  const titles: Record<string, string> = {
    settings: t("Settings"),
    model: t("Model"),
    provider: t("Provider"),
    keyring: t("Keyring"),
    shell: t("Shell"),
    git: "Git",
    sandbox: t("Sandbox"),
    bubblewrap: "Bubblewrap",
    network: t("A chat's network"),
    rehearsal: t("Rehearsal"),
    watches: t("File watches"),
    "language server": t("Language server"),
    browser: t("Browser"),
  };
  return titles[subject] ?? subject;
}
