//! `/mcp__SERVER__PROMPT` and `@SERVER:URI` in a user's message.

use std::collections::BTreeSet;
use std::time::Duration;

use belay_base::text::{head, own_words};
use belay_base::{Error, ErrorCode, Result, blocking};
use rmcp::model::{ContentBlock, GetPromptRequestParams, JsonObject};
use tokio::time::timeout;

use crate::content::Content;
use crate::{McpPrompt, Server, Servers, tools};

const MAX_MENTIONS: usize = 20;
const MAX_TEXT_BYTES: usize = 200_000;
/// No turn runs yet, so there is no Stop.
const LIMIT: Duration = Duration::from_secs(60);

impl Servers {
    /// What the model gets for a message. None if it names no prompt and no resource.
    pub(crate) async fn fill_in(&self, message: &str) -> Result<Option<String>> {
        let expanding = async {
            let (prompt, resources) = (self.prompt(message.trim()).await?, self.resources(own_words(message)).await?);
            let is_changed = prompt.is_some() || !resources.is_empty();
            Ok(is_changed.then(|| prompt.unwrap_or_else(|| message.into()) + &resources))
        };
        let late =
            "An MCP server that the message names gave no answer in 60 s. Restart it, or send the message without it.";
        timeout(LIMIT, expanding).await.map_err(|_| Error::new(ErrorCode::Timeout, late))?
    }

    async fn prompt(&self, message: &str) -> Result<Option<String>> {
        if !message.starts_with("/mcp__") {
            return Ok(None);
        }
        let (command, words) = message.split_once(char::is_whitespace).unwrap_or((message, ""));
        for catalogue in self.settled().await.iter().filter_map(|server| server.catalogue()) {
            let Some(prompt) = catalogue.prompts.iter().find(|prompt| prompt.command == command) else { continue };
            let (arguments, rest) = arguments(prompt, words)?;
            let request = GetPromptRequestParams::new(&prompt.name).with_arguments(arguments);
            let messages = catalogue.link.answer(catalogue.link.peer.get_prompt(request)).await?.messages;
            let text = as_text(messages.into_iter().map(|message| message.content).collect()).await?;
            return Ok(Some(format!("{text}\n\n{rest}").trim_end().into()));
        }
        let message =
            format!("No running MCP server has the prompt {command}. Check its name, and the server's state.");
        Err(Error::new(ErrorCode::NotFound, message))
    }

    async fn resources(&self, message: &str) -> Result<String> {
        let (mut attached, mut seen) = (String::new(), BTreeSet::new());
        for server in self.all() {
            let mark = format!("@{}:", server.name);
            for (at, _) in message.match_indices(&mark) {
                // After a letter, an `@` belongs to an address.
                if head(message, at).ends_with(|letter: char| letter.is_ascii_alphanumeric()) {
                    continue;
                }
                self.wake();
                server.settled().await;
                let Some(uri) = uri_at(&server, message.split_at(at + mark.len()).1) else { continue };
                if !seen.insert((mark.clone(), uri)) {
                    continue;
                }
                if seen.len() > MAX_MENTIONS {
                    return Err(Error::new(
                        ErrorCode::LimitReached,
                        "A message takes up to 20 resources. Remove some.",
                    ));
                }
                let catalogue = server.catalogue().ok_or_else(|| {
                    let off = || format!("The MCP server `{}` is off. Switch it on in Settings.", server.name);
                    Error::new(ErrorCode::NotFound, server.problem().map_or_else(off, |problem| problem.to_string()))
                })?;
                let text = as_text(tools::read(&catalogue.link, uri).await?).await?;
                attached += &format!("\n\n<mcp_resource server={:?}>\n{text}\n</mcp_resource>", server.name);
            }
        }
        Ok(attached)
    }
}

/// The URI that `text` starts with. One that the server lists may hold anything; any other ends at a space.
fn uri_at<'a>(server: &Server, text: &'a str) -> Option<&'a str> {
    let word = text.split(|letter: char| !letter.is_ascii_graphic()).next()?;
    let word = word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '"', '\'', '`']);
    let catalogue = server.catalogue();
    let listed = catalogue.iter().flat_map(|catalogue| &catalogue.resources).map(|resource| &resource.uri);
    let longest = listed.filter(|uri| text.starts_with(*uri) && uri.len() >= word.len()).map(String::len).max();
    longest.map(|length| head(text, length)).or_else(|| url::Url::parse(word).is_ok().then_some(word))
}

/// Words fill the arguments in order, and the last takes the rest. Also gives what no argument took.
fn arguments<'a>(prompt: &McpPrompt, words: &'a str) -> Result<(JsonObject, &'a str)> {
    let (mut values, mut rest) = (JsonObject::new(), words.trim());
    for (at, argument) in prompt.arguments.iter().enumerate() {
        let (value, after) = match rest.strip_prefix('"').and_then(|quoted| quoted.split_once('"')) {
            Some(quoted) => quoted,
            None if at + 1 == prompt.arguments.len() => (rest, ""),
            None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        if !value.is_empty() {
            values.insert(argument.name.clone(), value.into());
        } else if argument.required {
            let names: Vec<_> = prompt.arguments.iter().map(|argument| argument.name.to_uppercase()).collect();
            let message =
                format!("The prompt needs `{}`. Write: {} {}", argument.name, prompt.command, names.join(" "));
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        rest = after.trim_start();
    }
    Ok((values, rest))
}

async fn as_text(blocks: Vec<ContentBlock>) -> Result<String> {
    let text = blocking(move || Ok(Content::of(blocks, false).text)).await?;
    Ok(if text.len() > MAX_TEXT_BYTES { format!("{}\n[Cut at 200 kB.]", head(&text, MAX_TEXT_BYTES)) } else { text })
}
