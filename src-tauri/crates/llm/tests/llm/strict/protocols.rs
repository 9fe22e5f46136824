use belay_llm::Provider;
use serde_json::Value;

use super::{Rules, Verdict, alternating, declared, filled, list, named, need, parsed};
use crate::streams::Wire;

impl Rules {
    pub(super) fn anthropic(&mut self, body: &Value) -> Verdict {
        need(body["max_tokens"].is_u64(), "max_tokens is required")?;
        need(body.to_string().matches("cache_control").count() <= 4, "too many cache markers")?;
        list(&body["tools"]).iter().try_for_each(|tool| declared(&tool["name"], &tool["input_schema"]))?;
        alternating(list(&body["messages"]))?;
        for message in list(&body["messages"]) {
            let blocks = list(&message["content"]);
            need(blocks.last().unwrap()["type"] != "thinking", "a message ends with a thought")?;
            for block in blocks {
                if message["role"] == "user" && block["type"] != "tool_result" {
                    self.all_answered()?;
                }
                match block["type"].as_str().unwrap() {
                    "text" => filled(&block["text"])?,
                    "thinking" => self.signed(&block["signature"])?,
                    "tool_use" => self.call(&block["id"], &block["name"], &block["input"])?,
                    "tool_result" => {
                        self.result(&block["tool_use_id"])?;
                        block.get("content").filter(|content| !content.is_array()).map_or(Ok(()), filled)?;
                        list(&block["content"]).iter().filter_map(|part| part.get("text")).try_for_each(filled)?;
                    }
                    other => need(other == "image", "a block's type is unknown")?,
                }
            }
            need(message["role"] == "assistant" || self.open.is_empty(), "a call has no result")?;
        }
        need(self.ids.is_empty() || body["tools"].is_array(), "calls without tools")
    }

    pub(super) fn responses(&mut self, body: &Value) -> Verdict {
        need(body["store"] == false, "the chat would be stored")?;
        list(&body["tools"]).iter().try_for_each(|tool| declared(&tool["name"], &tool["parameters"]))?;
        let items = list(&body["input"]);
        for (at, item) in items.iter().enumerate() {
            match item["type"].as_str().unwrap() {
                "reasoning" => {
                    self.signed(&item["encrypted_content"])?;
                    need(item["id"].is_string() && item["summary"].is_array(), "a thought lacks a field")?;
                    need(
                        items.get(at + 1).is_some_and(|next| next["id"].is_string()),
                        "a thought lacks the item after it",
                    )?;
                }
                "function_call" => self.call(&item["call_id"], &item["name"], &parsed(&item["arguments"]))?,
                "function_call_output" => self.result(&item["call_id"])?,
                _ => {
                    need(item["role"] == "assistant" || self.open.is_empty(), "a call has no result")?;
                    list(&item["content"]).iter().filter_map(|part| part.get("text")).try_for_each(filled)?;
                }
            }
        }
        need(items.last().is_some_and(|last| last["role"] != "assistant"), "the roles are out of turn")
    }

    pub(super) fn chat(&mut self, body: &Value) -> Verdict {
        let (is_ollama, is_deepseek) = (self.target.wire == Wire::Ollama, self.target.provider == Provider::DeepSeek);
        need(!is_ollama || body["options"]["num_ctx"].is_u64(), "the context would be cut silently")?;
        need(body.get("tools").is_none_or(|tools| !list(tools).is_empty()), "the tools are empty")?;
        list(&body["tools"])
            .iter()
            .try_for_each(|tool| declared(&tool["function"]["name"], &tool["function"]["parameters"]))?;
        let mut before = "system";
        for message in list(&body["messages"]).iter().skip_while(|message| message["role"] == "system") {
            let (role, content, calls) =
                (message["role"].as_str().unwrap(), &message["content"], list(&message["tool_calls"]));
            // The templates of local models refuse two messages of one role in a row.
            need(
                role == "tool" || role != before && (role, before) != ("assistant", "system"),
                "the roles are out of turn",
            )?;
            before = role;
            if role == "tool" {
                self.result(&message["tool_call_id"])?
            } else {
                self.all_answered()?
            }
            if content.is_array() {
                need(role == "user" && !is_ollama && !is_deepseek, "the content must be a string")?;
                list(content).iter().filter_map(|part| part.get("text")).try_for_each(filled)?;
            } else if calls.is_empty() && message.get("images").is_none() {
                filled(content)?;
            }
            for call in calls {
                let arguments = &call["function"]["arguments"];
                self.call(
                    &call["id"],
                    &call["function"]["name"],
                    &if is_ollama { arguments.clone() } else { parsed(arguments) },
                )?;
            }
            need(
                !is_deepseek || role != "assistant" || message["reasoning_content"].is_string(),
                "a field was not passed back",
            )?;
            list(&message["reasoning_details"]).iter().try_for_each(|detail| self.signed(&detail["signature"]))?;
        }
        need(matches!(before, "user" | "tool"), "the roles are out of turn")
    }

    pub(super) fn gemini(&mut self, body: &Value) -> Verdict {
        let is_3 = self.target.model.contains("gemini-3");
        let tools = list(&body["tools"][0]["functionDeclarations"]);
        tools.iter().try_for_each(|tool| declared(&tool["name"], &tool["parametersJsonSchema"]))?;
        let mut before = "model";
        for content in list(&body["contents"]) {
            let (role, parts) = (content["role"].as_str().unwrap(), list(&content["parts"]));
            need((role, before) != ("model", "model"), "the roles are out of turn")?;
            need(!parts.is_empty(), "a message is empty")?;
            before = role;
            let results: Vec<_> = parts.iter().filter_map(|part| part.get("functionResponse")).collect();
            for result in &results {
                need(self.open.first() == Some(&result["name"]), "a result has no call")?;
                self.open.remove(0);
                need(
                    result["response"].is_object() && (is_3 || result.get("parts").is_none()),
                    "a result has a bad form",
                )?;
            }
            self.all_answered()?;
            need(results.is_empty() || results.len() == parts.len(), "results are not alone")?;
            for part in parts {
                let signature = part.get("thoughtSignature");
                part.get("text").map_or(Ok(()), filled)?;
                signature
                    .filter(|it| *it != "skip_thought_signature_validator")
                    .map_or(Ok(()), |it| self.signed(it))?;
                if let Some(call) = part.get("functionCall") {
                    need(!is_3 || !self.open.is_empty() || signature.is_some(), "the first call is not signed")?;
                    need(call["args"].is_object(), "a call's arguments are no object")?;
                    named(&call["name"])?;
                    self.open.push(call["name"].clone());
                }
            }
        }
        need(before == "user", "the roles are out of turn")
    }

    pub(super) fn bedrock(&mut self, body: &Value) -> Verdict {
        let (is_claude, tools) = (self.target.model.contains("claude"), list(&body["toolConfig"]["tools"]));
        need(body.get("toolConfig").is_none() || !tools.is_empty(), "the tools are empty")?;
        need(
            body.to_string().matches("cachePoint").count() <= if is_claude { 4 } else { 0 },
            "too many cache markers",
        )?;
        tools
            .iter()
            .try_for_each(|tool| declared(&tool["toolSpec"]["name"], &tool["toolSpec"]["inputSchema"]["json"]))?;
        alternating(list(&body["messages"]))?;
        for message in list(&body["messages"]) {
            let blocks = list(&message["content"]);
            need(blocks.last().unwrap().get("reasoningContent").is_none(), "a message ends with a thought")?;
            for (kind, block) in blocks.iter().flat_map(|block| block.as_object().unwrap()) {
                match kind.as_str() {
                    "text" => filled(block)?,
                    "reasoningContent" => self.signed(&block["reasoningText"]["signature"])?,
                    "toolUse" => self.call(&block["toolUseId"], &block["name"], &block["input"])?,
                    "toolResult" => {
                        self.result(&block["toolUseId"])?;
                        let parts = list(&block["content"]);
                        parts.iter().filter_map(|part| part.get("text")).try_for_each(filled)?;
                        let is_plain =
                            block.get("status").is_none() && parts.iter().all(|part| part.get("text").is_some());
                        need(is_claude || is_plain, "a result has a bad form")?;
                        need(
                            is_claude || blocks.iter().all(|block| block.get(kind).is_some()),
                            "results are not alone",
                        )?;
                    }
                    other => need(matches!(other, "image" | "cachePoint"), "a block's type is unknown")?,
                }
            }
            need(message["role"] == "assistant" || self.open.is_empty(), "a call has no result")?;
        }
        need(self.ids.is_empty() || !tools.is_empty(), "calls without tools")
    }
}
