import "./remote.css";
import { t } from "i18next";
import { type KeyboardEvent, type ReactElement, useState } from "react";
import { api, type HostAsks, type HostQuestion } from "../api";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Callout, Failed } from "../kit/Callout";
import { Input } from "../kit/Field";
import { hasCommandKey, isComposing, shortcut } from "../kit/keys";
import { Modal } from "../kit/Modal";
import { useArmed } from "../kit/presses";
import { Literal, Visible } from "../kit/Visible";
import { describeAgreeing, describeRefusing, titleOf } from "./wording";

export function QuestionDialog({ host, question: { id, about } }: { host: string; question: HostQuestion }) {
  // It is no draft, since drafts are stored.
  const [secret, setSecret] = useState("");
  const action = useAction();
  const ready = useArmed() && !action.busy;
  const answer = (text: string | null) => ready && action.run(() => api.hostAnswer({ host, id, text }));
  const isSecret = about.type === "secret";
  const agreeing = describeAgreeing(about);
  const agree = () => answer(isSecret ? secret : "yes");
  const refuse = () => answer(null);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.repeat || isComposing(event.nativeEvent) || agreeing === null) return;
    if (!hasCommandKey(event.nativeEvent) && !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    agree();
  };

  return (
    <Modal title={titleOf(host, about)} uninvited onClose={refuse} onKeyDown={onKeyDown}>
      <Subject about={about} />
      {isSecret && (
        <Input
          label={t("Password, passphrase or code")}
          hint={t("It goes to ssh, and Belay does not store it.")}
          type="password"
          data-home
          value={secret}
          onChange={(event) => setSecret(event.target.value)}
        />
      )}
      <Failed failure={action.failure} />
      <div className="row actions">
        <Button keys="Esc" disabled={!ready} onClick={refuse}>
          {describeRefusing(about)}
        </Button>
        <span className="grow" />
        {agreeing !== null && (
          <Button className="primary" keys={isSecret ? "Enter" : shortcut("Enter")} disabled={!ready} onClick={agree}>
            {agreeing}
          </Button>
        )}
      </div>
    </Modal>
  );
}

function Subject({ about }: { about: HostAsks }): ReactElement {
  switch (about.type) {
    case "secret":
    case "confirm":
    case "notice":
      // The host can write this text, so it is framed as a quotation.
      return (
        <div className="card quoted-prompt">
          <div className="card-head dim small">{t("ssh says:")}</div>
          <pre className="card-row scrolls" tabIndex={0}>
            <Visible text={about.text.replaceAll("\r\n", "\n").trim()} />
          </pre>
        </div>
      );
    case "install":
      return (
        <>
          <p>
            {t(
              "Belay runs beside your files, and that host has no version that fits. It can be sent there ({{megabytes, number}} MB), as this one file:",
              about,
            )}
          </p>
          <div className="card">
            <pre className="card-head">
              <Literal text={about.path} />
            </pre>
          </div>
        </>
      );
    case "lend":
      return (
        <>
          <p>{t("The chat runs on that host, and needs the key to ask the model.")}</p>
          <p>
            {t("The key stays in memory there, and is never written to its disk. Forgetting the host takes it back.")}
          </p>
          <Callout text={t("The host's administrator could read it.")} />
        </>
      );
  }
}
