/** What the model says through tools: its checklist, its questions and its result. */

import { t } from "i18next";
import { Check, CornerDownRight, ListChecks, MessageCircleQuestion } from "lucide-react";
import type { Todo } from "../../api";
import { Markdown } from "../../code/Markdown";
import { describeProgress, TodoList } from "../Checklist";
import { Line } from "./Line";

export function Todos({ todos }: { todos: Todo[] }) {
  return (
    <Line icon={<ListChecks />} details={<TodoList todos={todos} />}>
      {t("Checklist")} · {describeProgress(todos)}
    </Line>
  );
}

export function Answered({ question, answer }: { question: string; answer: string | null }) {
  return (
    <div className="card">
      <div className="row card-head">
        <MessageCircleQuestion />
        <div className="grow">
          <Markdown text={question} />
        </div>
      </div>
      <div className="row card-row">
        <CornerDownRight className="dim" />
        <span className={answer === null ? "dim" : "wrap"}>{answer ?? t("Not answered")}</span>
      </div>
    </div>
  );
}

export function Completed({ result }: { result: string }) {
  return (
    <div className="card result-card">
      <div className="row card-head">
        <Check className="good" />
        <b>{t("Result")}</b>
      </div>
      <div className="card-body">
        <Markdown text={result} />
      </div>
    </div>
  );
}
