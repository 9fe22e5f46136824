//! What a server has: tools, resources and prompts.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use belay_base::Notice;
use belay_base::text::clip;
use belay_llm::ToolSpec;
use belay_tools::Tool;
use rmcp::ServiceError;
use rmcp::model::{ClientRequest, CustomRequest, ErrorCode, Prompt, Resource, ResourceTemplate};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use ts_rs::TS;

use crate::connect::cause;
use crate::link::Link;
use crate::names::qualified;
use crate::tools;

/// Of each list.
const MAX_ITEMS: usize = 5_000;
const MAX_PAGES: usize = 500;
/// A server's tools wait no longer than this for its other lists.
const OTHER_LISTS_LIMIT: Duration = Duration::from_secs(10);
const DESCRIPTION_BYTES: usize = 10_000;

pub struct Catalogue {
    pub tools: Vec<(ToolSpec, Arc<dyn Tool>)>,
    pub resources: Vec<McpResource>,
    pub prompts: Vec<McpPrompt>,
    pub(crate) templates: Vec<ResourceTemplate>,
    /// A notice for each tool that can't be offered.
    pub(crate) left_out: Vec<Notice>,
    pub(crate) link: Arc<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct McpResource {
    /// What stands for it in a message: `@SERVER:URI`.
    pub mention: String,
    pub uri: String,
    pub name: String,
    pub description: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct McpPrompt {
    /// What starts a message that uses it: `/mcp__SERVER__PROMPT`.
    pub command: String,
    pub name: String,
    pub description: Option<String>,
    pub arguments: Vec<McpPromptArgument>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct McpPromptArgument {
    pub name: String,
    pub description: Option<String>,
    pub required: bool,
}

impl Catalogue {
    /// Fails only if the tools can't be listed.
    pub(crate) async fn fetch(link: &Arc<Link>, deadline: Instant) -> Result<Self, ServiceError> {
        let has = link.peer.peer_info().map(|info| info.capabilities.clone()).unwrap_or_default();
        let soon = deadline.min(Instant::now() + OTHER_LISTS_LIMIT);
        let mut listed = Vec::new();
        let (outcome, resources, templates, prompts) = tokio::join!(
            list(link, has.tools.is_some(), "tools/list", "tools", deadline, &mut listed),
            other_list(link, has.resources.is_some(), "resources/list", "resources", soon),
            other_list(link, has.resources.is_some(), "resources/templates/list", "resourceTemplates", soon),
            other_list(link, has.prompts.is_some(), "prompts/list", "prompts", soon),
        );
        outcome?;
        let server = &link.server;
        let (mut tools, mut left_out, mut names) = (Vec::new(), Vec::new(), HashSet::new());
        for tool in listed {
            let Some(name) = tool["name"].as_str().filter(|name| link.config.offers(name)) else { continue };
            let parameters = match &tool["inputSchema"] {
                Value::Null => json!({ "type": "object" }),
                schema @ Value::Object(_) => schema.clone(),
                _ => {
                    let name = clip(name, 100);
                    left_out.push(Notice::McpSchemaUnfit { tool: name.into(), server: server.into() });
                    continue;
                }
            };
            let description = clip(tool["description"].as_str().unwrap_or_default(), DESCRIPTION_BYTES).into();
            let spec = ToolSpec { name: qualified(server, name), description, parameters };
            if names.insert(spec.name.clone()) {
                tools.push((spec.clone(), tools::tool(link, name, spec)));
            }
        }
        Ok(Self {
            tools,
            resources: resources.into_iter().map(|resource| McpResource::new(server, resource)).collect(),
            prompts: prompts.into_iter().map(|prompt| McpPrompt::new(server, prompt)).collect(),
            templates,
            left_out,
            link: link.clone(),
        })
    }
}

impl McpResource {
    fn new(server: &str, Resource { uri, name, description, .. }: Resource) -> Self {
        Self { mention: format!("@{server}:{uri}"), uri, name, description }
    }
}

impl McpPrompt {
    fn new(server: &str, Prompt { name, description, arguments, .. }: Prompt) -> Self {
        let arguments = arguments.into_iter().flatten().map(|argument| McpPromptArgument {
            name: argument.name,
            description: argument.description,
            required: argument.required == Some(true),
        });
        Self { command: format!("/{}", qualified(server, &name)), name, description, arguments: arguments.collect() }
    }
}

/// As much as arrives in time and is well formed.
async fn other_list<T: DeserializeOwned>(
    link: &Link,
    exists: bool,
    method: &str,
    key: &str,
    deadline: Instant,
) -> Vec<T> {
    let mut items = Vec::new();
    if let Err(error) = list(link, exists, method, key, deadline, &mut items).await {
        link.listener.log.add(&format!("{method} failed: {}.", cause(&error)));
    }
    items.into_iter().filter_map(|item| serde_json::from_value(item).ok()).collect()
}

/// rmcp's own listing would lose every item to one that is malformed, or to a page that fails.
async fn list(
    link: &Link,
    exists: bool,
    method: &str,
    key: &str,
    deadline: Instant,
    items: &mut Vec<Value>,
) -> Result<(), ServiceError> {
    if !exists {
        return Ok(());
    }
    let (mut params, mut cursors) = (json!({}), HashSet::new());
    for _ in 0..MAX_PAGES {
        let request =
            link.peer.send_request(ClientRequest::CustomRequest(CustomRequest::new(method, Some(params.clone()))));
        let late = |_| ServiceError::Timeout { timeout: link.config.start_limit() };
        let page = match timeout_at(deadline, request).await.map_err(late)? {
            Err(ServiceError::McpError(error)) if error.code == ErrorCode::METHOD_NOT_FOUND => return Ok(()),
            // An empty cursor is a valid one, but some servers end a list with it. They refuse it, or start again.
            Err(ServiceError::McpError(_)) if params["cursor"] == "" => return Ok(()),
            page => json!(page?),
        };
        if params["cursor"] == "" && items.first() == page[key].get(0) {
            return Ok(());
        }
        items.extend(page[key].as_array().into_iter().flatten().take(MAX_ITEMS - items.len()).cloned());
        match page["nextCursor"].as_str() {
            Some(_) if items.len() == MAX_ITEMS => break,
            Some(cursor) if cursors.insert(cursor.to_owned()) => params = json!({ "cursor": cursor }),
            _ => return Ok(()),
        }
    }
    link.listener.log.add(&format!("{method} goes on. Only the first {} are used.", items.len()));
    Ok(())
}
