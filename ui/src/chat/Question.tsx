import { t } from "i18next";
import { MessageCircleQuestion } from "lucide-react";
import { useState } from "react";
import { api } from "../api";
import { Markdown } from "../code/Markdown";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { isComposing } from "../kit/keys";

/** It takes no focus, so what the user is typing elsewhere can't answer it. */
export function Question({ id, question, options }: { id: string; question: string; options: string[] }) {
  const [own, setOwn] = useState("");
  const answering = useAction();
  const answer = (feedback: string) =>
    answering.run(() => api.approvalAnswer({ id, answer: { allow: true, feedback } }));
  const canAnswer = own.trim() !== "" && !answering.busy;
  return (
    <section className="card question" aria-label={t("Question")}>
      <div className="row card-head">
        <MessageCircleQuestion />
        <b role="status">{t("The agent has a question")}</b>
      </div>
      <div className="stack card-body scrolls">
        <Markdown text={question} />
        {[...new Set(options)].map((option) => (
          <button
            key={option}
            type="button"
            className="item wrap"
            disabled={answering.busy}
            onClick={() => answer(option)}
          >
            {option}
          </button>
        ))}
        <Failed failure={answering.failure} />
      </div>
      <div className="row card-row">
        <input
          className="input"
          aria-label={t("Your answer")}
          placeholder={t("Answer in your own words")}
          value={own}
          onChange={(event) => setOwn(event.target.value)}
          onKeyDown={(event) => event.key === "Enter" && !isComposing(event.nativeEvent) && canAnswer && answer(own)}
        />
        <Button disabled={answering.busy} onClick={() => answer("")}>
          {t("Skip")}
        </Button>
        <Button className="primary" disabled={!canAnswer} onClick={() => answer(own)}>
          {t("Answer")}
        </Button>
      </div>
    </section>
  );
}
