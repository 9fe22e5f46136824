//! What a server announces, and what it asks of Belay.
#![expect(deprecated, reason = "the protocol is dropping roots and log messages, but servers still use them")]

use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_tools::AskUser;
use parking_lot::Mutex;
use rmcp::model::{
    ClientCapabilities, ClientConfig, ElicitRequestParams, ElicitResult, ElicitationAction, Implementation,
    InputRequest, ListRootsResult, LoggingMessageNotificationParam, ProtocolVersion, Root,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ClientHandler, ErrorData, RoleClient};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use crate::elicitation::fill_in;
use crate::log::Log;

#[derive(Clone)]
pub(crate) struct Listener {
    pub log: Log,
    pub changes: Arc<watch::Sender<Changes>>,
    server: String,
    root: PathBuf,
    /// The user behind each call that waits for this server, oldest first. A token is cancelled when its call ends.
    callers: Arc<Mutex<Vec<(AskUser, CancellationToken)>>>,
}

/// How many changes to its lists the server has announced, and how many of those were fetched.
#[derive(Clone, Copy, Default)]
pub(crate) struct Changes {
    pub announced: u64,
    pub fetched: u64,
}

impl Listener {
    pub fn new(server: &str, root: &Path, log: Log) -> Self {
        Self { log, changes: Arc::default(), server: server.into(), root: root.into(), callers: Arc::default() }
    }

    pub fn announce(&self) {
        self.changes.send_modify(|changes| changes.announced += 1);
    }

    /// Until the guard is dropped, the server's questions can go to this user.
    pub fn attend(&self, user: AskUser) -> DropGuard {
        let (mut callers, ended) = (self.callers.lock(), CancellationToken::new());
        callers.retain(|(_, ended)| !ended.is_cancelled());
        callers.push((user, ended.clone()));
        ended.drop_guard()
    }

    /// For a request that came as the answer to a call. None for one that Belay does not offer.
    pub async fn respond(&self, request: InputRequest) -> Option<Value> {
        match request {
            InputRequest::ListRoots(_) => Some(json!(self.roots())),
            InputRequest::Elicitation(request) => Some(json!(self.elicit(request.params).await)),
            _ => None,
        }
    }

    fn roots(&self) -> ListRootsResult {
        let name = self.root.file_name().unwrap_or_default().display().to_string();
        let root = Url::from_file_path(&self.root).map(|url| Root::new(url).with_name(name));
        ListRootsResult::new(root.into_iter().collect())
    }

    /// Nothing says which call a request belongs to, so it goes to the latest.
    async fn elicit(&self, request: ElicitRequestParams) -> ElicitResult {
        let caller = self.callers.lock().iter().rfind(|(_, ended)| !ended.is_cancelled()).cloned();
        let (Some((user, ended)), ElicitRequestParams::FormElicitationParams { message, requested_schema, .. }) =
            (caller, request)
        else {
            self.log.add("Belay declined a question that came outside a call, or that is no form.");
            return ElicitResult::new(ElicitationAction::Decline);
        };
        let heading = format!("The MCP server `{}` asks: {message}", self.server);
        match ended.run_until_cancelled(fill_in(&heading, &json!(requested_schema), &user)).await {
            Some(Some(content)) => ElicitResult::new(ElicitationAction::Accept).with_content(content),
            Some(None) => ElicitResult::new(ElicitationAction::Decline),
            None => ElicitResult::new(ElicitationAction::Cancel),
        }
    }
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        let mut capabilities = ClientCapabilities::default();
        (capabilities.roots, capabilities.elicitation) = (Some(Default::default()), Some(Default::default()));
        ClientConfig::new(capabilities, Implementation::new("belay", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn list_roots(&self, _: RequestContext<RoleClient>) -> Result<ListRootsResult, ErrorData> {
        Ok(self.roots())
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        context: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let answer = context.ct.run_until_cancelled(self.elicit(request)).await;
        Ok(answer.unwrap_or(ElicitResult::new(ElicitationAction::Cancel)))
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.announce();
    }

    async fn on_prompt_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.announce();
    }

    async fn on_resource_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.announce();
    }

    async fn on_logging_message(&self, message: LoggingMessageNotificationParam, _: NotificationContext<RoleClient>) {
        let text = message.data.as_str().map_or_else(|| message.data.to_string(), Into::into);
        self.log.add(&format!("{:?}: {text}", message.level));
    }
}
