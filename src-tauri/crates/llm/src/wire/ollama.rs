//! Ollama's own API. Its OpenAI layer can't set the context size.

use serde_json::{Value, json};

use super::{Prompt, chat, sort, three_levels};
use crate::Stop;
use crate::draft::Draft;
use crate::history::{Turn, images, text_of};
use crate::json::{Lenient, compact};

pub(super) fn body(prompt: &Prompt) -> Value {
    let account = &prompt.account;
    let think = account.reasoning_effort.as_deref().map(|effort| match effort {
        "none" => json!(false),
        effort => json!(three_levels(effort)),
    });
    json!({
        "model": prompt.model.id,
        "stream": true,
        // By default Ollama loads a tiny context, and drops what does not fit without a word.
        "truncate": false,
        "shift": false,
        "options": compact(json!({
            "num_ctx": prompt.context_window,
            "num_predict": account.max_output_tokens,
            "temperature": account.temperature,
        })),
        "think": think,
        "format": prompt.reply_schema,
        "tools": Value::from_iter(prompt.tools.iter().map(chat::tool)),
    })
}

pub(super) fn messages(turns: &[Turn]) -> Vec<Value> {
    turns.iter().flat_map(messages_of).map(compact).collect()
}

fn messages_of(turn: &Turn) -> Vec<Value> {
    match turn {
        Turn::Model(blocks) => {
            let turn = sort(blocks);
            let calls = turn
                .calls
                .iter()
                .map(|call| json!({ "id": call.id, "function": { "name": call.name, "arguments": call.arguments } }));
            let calls = Value::from_iter(calls);
            let thinking = Some(&turn.reasoning).filter(|text| !text.is_empty());
            vec![json!({ "role": "assistant", "content": turn.text, "thinking": thinking, "tool_calls": calls })]
        }
        Turn::User(user) => {
            let results = user.results.iter().map(|result| {
                let content = text_of(&result.content);
                json!({ "role": "tool", "tool_call_id": result.call_id, "tool_name": result.name, "content": content })
            });
            let parts = user.parts_with_result_images();
            let images: Value = images(&parts).map(|(_, data)| data).collect();
            let rest =
                (!parts.is_empty()).then(|| json!({ "role": "user", "content": text_of(&parts), "images": images }));
            results.chain(rest).collect()
        }
    }
}

pub(super) fn read(event: &Value, draft: &mut Draft) {
    let message = &event["message"];
    draft.reasoning(0, message["thinking"].text());
    draft.text(0, message["content"].text());
    for call in message["tool_calls"].items() {
        draft.whole_call(call["id"].text(), call["function"]["name"].text(), &call["function"]["arguments"]);
    }
    if event["done"] == true {
        draft.usage.input_tokens = event["prompt_eval_count"].count();
        draft.usage.output_tokens = event["eval_count"].count();
        draft.stop = if event["done_reason"] == "length" { Stop::Length } else { Stop::Complete };
        draft.is_whole = true;
    }
}
