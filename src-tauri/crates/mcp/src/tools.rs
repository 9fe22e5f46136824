//! A server's tools as the model gets them, and `access_mcp_resource`.

use std::sync::Arc;
use std::time::Duration;

use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Result, blocking};
use belay_llm::{Part, ToolSpec};
use belay_tools::{AskUser, Output, OutsideTool, Running, Tool, parse, spec};
use rmcp::ServiceError;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, InputResponses, ReadResourceRequestParams,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::Catalogue;
use crate::content::Content;
use crate::link::Link;

const LISTED_DESCRIPTION_BYTES: usize = 200;
/// How often a server may answer one call with a request for more input.
const MAX_ROUNDS: u32 = 20;
/// It grows with each round in which the server only wants to be asked again.
const ROUND_PAUSE: Duration = Duration::from_millis(50);

#[derive(Deserialize, JsonSchema)]
struct AccessResource {
    server: String,
    /// Leave out to list the server's resources
    uri: Option<String>,
}

/// `name` is the server's own name for it.
pub(crate) fn tool(link: &Arc<Link>, name: &str, spec: ToolSpec) -> Arc<dyn Tool> {
    let (link, name) = (link.clone(), name.to_owned());
    Arc::new(OutsideTool::new(spec, move |arguments, _, running| {
        let call = call(link.clone(), name.clone(), arguments, running.ask_user.clone());
        stoppable(running, call)
    }))
}

/// `access_mcp_resource`. It stays the same tool while the catalogues do, so the turn has nothing to rebuild.
#[derive(Default)]
pub(crate) struct Reader {
    catalogues: Arc<[Arc<Catalogue>]>,
    tool: Option<Arc<dyn Tool>>,
}

impl Reader {
    /// None if no server has resources.
    pub fn over(&mut self, all: &[Arc<Catalogue>]) -> Option<Arc<dyn Tool>> {
        let with_any = all.iter().filter(|each| !each.resources.is_empty() || !each.templates.is_empty());
        if !with_any.clone().map(Arc::as_ptr).eq(self.catalogues.iter().map(Arc::as_ptr)) {
            self.catalogues = with_any.cloned().collect();
            self.tool = (!self.catalogues.is_empty()).then(|| reader(self.catalogues.clone()));
        }
        self.tool.clone()
    }
}

/// Its spec names only the servers, so a prompt cache outlasts changes to their lists.
fn reader(catalogues: Arc<[Arc<Catalogue>]>) -> Arc<dyn Tool> {
    let mut spec = spec::<AccessResource>("access_mcp_resource", include_str!("access_mcp_resource.md"));
    spec.parameters["properties"]["server"]["enum"] = catalogues.iter().map(|each| each.link.server.as_str()).collect();
    Arc::new(OutsideTool::new(spec, move |arguments, _, running| {
        stoppable(running, access(catalogues.clone(), arguments))
    }))
}

pub(crate) async fn read(link: &Link, uri: &str) -> Result<Vec<ContentBlock>> {
    let answer = link.answer(link.peer.read_resource(ReadResourceRequestParams::new(uri))).await?;
    Ok(answer.contents.into_iter().map(ContentBlock::resource).collect())
}

async fn stoppable(running: Running, work: impl Future<Output = Result<Output>>) -> Result<Output> {
    let stopped = || Error::new(ErrorCode::Cancelled, "The user stopped this call. The server may have acted on it.");
    running.cancel.run_until_cancelled(work).await.ok_or_else(stopped)?
}

async fn call(link: Arc<Link>, name: String, arguments: Value, user: Option<AskUser>) -> Result<Output> {
    let _attended = user.map(|user| link.listener.attend(user));
    let request = CallToolRequestParams::new(name).with_arguments(arguments.as_object().cloned().unwrap_or_default());
    let result = link.answer(in_rounds(&link, request)).await?;
    let mut blocks = result.content;
    if let Some(data) = result.structured_content.filter(|data| !blocks.iter().any(|block| repeats(block, data))) {
        blocks.push(ContentBlock::text(data.to_string()));
    }
    output(blocks, result.is_error == Some(true)).await
}

async fn in_rounds(link: &Link, mut request: CallToolRequestParams) -> Result<CallToolResult, ServiceError> {
    for round in 1..=MAX_ROUNDS {
        let wanted = match link.peer.call_tool_once(request.clone()).await? {
            CallToolResponse::Complete(result) => return Ok(result),
            CallToolResponse::InputRequired(wanted) => wanted,
            _ => return Err(ServiceError::UnexpectedResponse),
        };
        let mut responses = InputResponses::new();
        for (key, input) in wanted.input_requests.into_iter().flatten() {
            responses.insert(key, link.listener.respond(input).await.ok_or(ServiceError::UnexpectedResponse)?);
        }
        if responses.is_empty() {
            tokio::time::sleep(ROUND_PAUSE * round).await;
        }
        request.input_responses = Some(responses).filter(|responses| !responses.is_empty());
        request.request_state = wanted.request_state;
    }
    Err(ServiceError::InputRequiredRoundsExceeded { max_rounds: MAX_ROUNDS as usize })
}

/// Servers are asked to repeat their data as text. Many do, also where the data only wraps that text in one field.
fn repeats(block: &ContentBlock, data: &Value) -> bool {
    let ContentBlock::Text(block) = block else { return false };
    let only_field = data.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.values().next());
    let parsed = serde_json::from_str::<Value>(&block.text).ok();
    [Some(data), only_field].into_iter().flatten().any(|value| *value == block.text || Some(value) == parsed.as_ref())
}

async fn access(catalogues: Arc<[Arc<Catalogue>]>, arguments: Value) -> Result<Output> {
    let AccessResource { server, uri } = parse(arguments)?;
    let catalogue = catalogues.iter().find(|each| each.link.server == server).ok_or_else(|| super::unknown(&server))?;
    if let Some(uri) = uri.filter(|uri| !uri.trim().is_empty()) {
        return output(read(&catalogue.link, &uri).await?, false).await;
    }
    let templates = catalogue.templates.iter().map(|each| (&each.uri_template, &each.name, &each.description));
    let resources = catalogue.resources.iter().map(|each| (&each.uri, &each.name, &each.description));
    let lines = templates.chain(resources).map(|(uri, name, description)| {
        format!("{uri} ({name}) {}\n", clip(description.as_deref().unwrap_or_default(), LISTED_DESCRIPTION_BYTES))
    });
    Ok(Output::outside(vec![Part::text(lines.collect::<String>())], false))
}

async fn output(blocks: Vec<ContentBlock>, is_error: bool) -> Result<Output> {
    blocking(move || {
        let Content { text, images } = Content::of(blocks, true);
        Ok(Output::outside([Part::text(text)].into_iter().chain(images).collect(), is_error))
    })
    .await
}
