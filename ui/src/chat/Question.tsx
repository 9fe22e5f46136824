import { t } from "i18next";
import { MessageCircleQuestion } from "lucide-react";
import { api } from "../api";
import { replyKey } from "../approval/replies";
import { Markdown } from "../code/Markdown";
import { useAction } from "../kit/async";
import { Button } from "../kit/Button";
import { Failed } from "../kit/Callout";
import { sendDraft, useDraft } from "../kit/drafts";
import { isComposing } from "../kit/keys";
import { useSettled } from "../kit/presses";

type Props = { id: string; chatId: string | null; question: string; options: string[] };

/** It takes no focus, so what the user is typing elsewhere can't answer it. */
export function Question({ id, chatId, question, options }: Props) {
  const key = replyKey({ id, chatId });
  const [own, setOwn] = useDraft(key);
  const answering = useAction();
  const canChoose = useSettled() && !answering.busy;
  const reply = (feedback: string) => api.approvalAnswer({ id, answer: { allow: true, feedback } });
  const answer = (choice: string) => answering.run(() => reply(choice));
  const answerInOwnWords = () => answering.run(() => sendDraft(key, reply));
  const canAnswer = own.trim() !== "" && !answering.busy;
  return (
    <section className="card question" aria-label={t("Question")}>
      <div className="row card-head">
        <MessageCircleQuestion />
        <b role="status">{t("The agent has a question")}</b>
      </div>
      <div className="stack card-body scrolls" tabIndex={0}>
        <Markdown text={question} />
        {[...new Set(options)].map((option) => (
          <button key={option} type="button" className="item wrap" disabled={!canChoose} onClick={() => answer(option)}>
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
          onKeyDown={(event) =>
            event.key === "Enter" && !isComposing(event.nativeEvent) && canAnswer && answerInOwnWords()
          }
        />
        <Button disabled={!canChoose} onClick={() => answer("")}>
          {t("Skip")}
        </Button>
        <Button className="primary" disabled={!canAnswer} onClick={answerInOwnWords}>
          {t("Answer")}
        </Button>
      </div>
    </section>
  );
}
