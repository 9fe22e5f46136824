//! Questions, the to-do list, the final result, and asking for a summary.

use belay_base::{Error, ErrorCode, Result};
use belay_llm::Part;
use belay_tools::{Context, Display, Effect, Output, Prepared, Todo, TodoStatus};
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::{ChatAccess, ChatCall, not_blank};

const MAX_OPTIONS: usize = 20;
const MAX_TODO_BYTES: usize = 20_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct AskQuestion {
    question: String,
    options: Option<Vec<String>>,
}

impl ChatCall for AskQuestion {
    const NAME: &str = "ask_followup_question";
    const DESCRIPTION: &str = include_str!("ask_followup_question.md");

    fn prepare(self, ChatAccess { turn, .. }: ChatAccess, _: Context) -> Result<Prepared> {
        let (question, options) = (self.question, self.options.unwrap_or_default());
        not_blank("question", &question)?;
        if options.len() > MAX_OPTIONS {
            return Err(Error::new(ErrorCode::InvalidArguments, "That is more than 20 options. Offer fewer."));
        }
        let ask_user = turn.asker(Self::NAME);
        Ok(Prepared::new(Effect::Nothing, |running| async move {
            let answer = ask_user(question.clone(), options).await;
            if running.cancel.is_cancelled() {
                return Err(Error::cancelled());
            }
            let text = answer.as_ref().map_or_else(
                || {
                    "There is no answer. Go on with your best judgement and say what you assumed, or end your turn."
                        .into()
                },
                |answer| format!("The user answered: {}", answer.trim()),
            );
            Ok(Output::new(text, Display::answered(question, answer)))
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct UpdateTodos {
    todos: Vec<Todo>,
}

impl ChatCall for UpdateTodos {
    const NAME: &str = "update_todos";
    const DESCRIPTION: &str = include_str!("update_todos.md");

    fn prepare(self, _: ChatAccess, _: Context) -> Result<Prepared> {
        if self.todos.iter().map(|todo| todo.content.len() + 20).sum::<usize>() > MAX_TODO_BYTES {
            return Err(Error::new(ErrorCode::InvalidArguments, "The list is longer than 20 kB. Shorten it."));
        }
        let done = self.todos.iter().filter(|todo| todo.status == TodoStatus::Completed).count();
        Ok(at_once(Output::new(format!("{done} of {} done.", self.todos.len()), Display::todos(self.todos))))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct AttemptCompletion {
    result: String,
}

impl ChatCall for AttemptCompletion {
    const NAME: &str = "attempt_completion";
    const DESCRIPTION: &str = include_str!("attempt_completion.md");

    fn prepare(self, _: ChatAccess, _: Context) -> Result<Prepared> {
        not_blank("result", &self.result)?;
        Ok(at_once(Output::new("The user has been shown the result.", Display::completed(self.result))))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Condense {
    focus: Option<String>,
}

impl ChatCall for Condense {
    const NAME: &str = "condense";
    const DESCRIPTION: &str = include_str!("condense.md");

    fn prepare(self, chat: ChatAccess, _: Context) -> Result<Prepared> {
        Ok(Prepared::new(Effect::Nothing, |_| async move {
            *chat.condense.lock() = Some(self.focus.unwrap_or_default());
            Ok(Output { content: vec![Part::text("Older history is now summarised.")], ..Output::default() })
        }))
    }
}

fn at_once(output: Output) -> Prepared {
    Prepared::new(Effect::Nothing, |_| async { Ok(output) })
}
