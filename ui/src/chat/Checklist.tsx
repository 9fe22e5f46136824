import { t } from "i18next";
import { ChevronDown, ChevronRight, Circle, CircleCheck, CircleDot } from "lucide-react";
import { useState } from "react";
import type { Todo } from "../api";
import { useChat } from "./store";

/** The model's latest list, above the composer for as long as some of it is left to do. */
export function Checklist() {
  const todos = useChat((chat) => chat.view.todos);
  const [open, setOpen] = useState(true);
  if (!todos || todos.every((todo) => todo.status === "completed")) return null;
  return (
    <section className="card checklist" aria-label={t("Checklist")}>
      <button type="button" className="row card-head" aria-expanded={open} onClick={() => setOpen(!open)}>
        {open ? <ChevronDown /> : <ChevronRight />}
        <b className="fixed">{t("Checklist")}</b>
        <span className="grow clip">{!open && todos.find((todo) => todo.status === "in_progress")?.content}</span>
        <span className="dim fixed">{describeProgress(todos)}</span>
      </button>
      {open && <TodoList todos={todos} />}
    </section>
  );
}

export function TodoList({ todos }: { todos: Todo[] }) {
  const marks = {
    pending: <Circle className="dim" role="img" aria-label={t("To do")} />,
    in_progress: <CircleDot role="img" aria-label={t("In progress")} />,
    completed: <CircleCheck className="good" role="img" aria-label={t("Done")} />,
  };
  return (
    <ul className="stack todos scrolls">
      {todos.map(({ content, status }, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: items have no id, and their texts can repeat
        <li key={at} className={`row ${status}`}>
          {marks[status]}
          <span className="wrap">{content}</span>
        </li>
      ))}
    </ul>
  );
}

export function describeProgress(todos: Todo[]): string {
  const done = todos.filter((todo) => todo.status === "completed").length;
  return t("{{done}} of {{all}} done", { done, all: todos.length });
}
