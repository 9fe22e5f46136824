use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use belay_base::{Error, Result};
use belay_llm::{Part, ToolSpec};
use belay_shell::{Access, Hosts, Shell};
use belay_workspace::{FileChange, FileSystemService};
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use crate::{CommandPlan, Display, Ledger, Seen};

#[async_trait]
pub trait Tool: Send + Sync {
    fn spec(&self) -> ToolSpec;

    /// True if no call of this tool changes anything, so neighbouring calls may run side by side.
    fn only_reads(&self) -> bool {
        false
    }

    /// True for a tool that Belay did not write. Where there are many, the model loads their schemas on demand.
    fn is_outside(&self) -> bool {
        false
    }

    /// Checks the arguments and works out what the call would do, with no side effect.
    async fn prepare(&self, arguments: Value, context: &Context) -> Result<Prepared>;
}

/// What a chat's tools work on.
#[derive(Clone)]
pub struct Context {
    pub chat_id: String,
    pub files: Arc<FileSystemService>,
    pub shell: Arc<Shell>,
    pub ledger: Arc<Ledger>,
    /// What the model's window can spare for one result's text. A tool's own limit may be lower.
    pub max_result_bytes: usize,
    /// Its results have no line numbers, which it would copy into its edits, and its edits get more checks.
    pub is_for_a_small_model: bool,
}

/// A call that is ready to run. Policy, the dialog and the journal work from `effect` alone.
pub struct Prepared {
    pub effect: Effect,
    run: Box<dyn FnOnce(Running) -> BoxFuture<'static, Result<Output>> + Send + Sync>,
}

#[derive(Clone)]
pub enum Effect {
    /// Touches nothing that a rule could protect.
    Nothing,
    /// Shows the model these files' contents. Paths in the workspace are relative; a link gives both of its names.
    Read(Vec<PathBuf>),
    Edit(Arc<[FileChange]>),
    Command(Arc<CommandPlan>),
    /// Runs the outside tool of this name, which may do anything.
    Outside(String),
    Reach(Reach),
    /// Writes to a job that runs at this level, and that may run what it reads.
    Input(Access),
}

/// A request over the network.
#[derive(Clone, Debug)]
pub struct Reach {
    pub url: String,
    /// In lower case, without a port.
    pub host: String,
    /// It is known to lead to this machine or its private network.
    pub private: bool,
    /// It leads to the chat's own network, where only its sandboxed commands listen.
    pub is_chats_own: bool,
    /// The sandboxed command that makes it, if one does.
    pub command: Option<String>,
}

/// A further effect that a running call found it needs, and where the gate's decision goes.
pub type Question = (Effect, oneshot::Sender<Result<()>>);

/// What the gate hands a call that it lets through.
pub struct Running {
    pub call_id: String,
    /// The level that was granted, which the user may have changed from the one asked for.
    pub access: Access,
    /// A call returns promptly once this is cancelled, and leaves nothing half done.
    pub cancel: CancellationToken,
    /// Takes a command's output for the window, as it comes.
    pub on_output: Arc<dyn Fn(&str) + Send + Sync>,
    pub questions: mpsc::Sender<Question>,
    /// Decides on the hosts that a sandboxed program wants to reach, also once this call has ended.
    pub hosts: Option<Arc<dyn Hosts>>,
    /// None if there is nobody to ask.
    pub ask_user: Option<AskUser>,
}

/// Puts a question with its options to the user. It gives None if they do not answer, and is withdrawn when dropped.
pub type AskUser = Arc<dyn Fn(String, Vec<String>) -> BoxFuture<'static, Option<String>> + Send + Sync>;

impl Running {
    /// Takes a further effect, such as a redirect to another host, through the gate. Fails if it may not happen.
    pub async fn ask(&self, effect: Effect) -> Result<()> {
        let (decided, decision) = oneshot::channel();
        self.questions.send((effect, decided)).await.map_err(|_| Error::cancelled())?;
        decision.await.map_err(|_| Error::cancelled())?
    }
}

/// A result's two faces: `content` for the model, `display` for the window.
#[derive(Debug, Default)]
pub struct Output {
    pub content: Vec<Part>,
    pub display: Option<Display>,
    /// The call ran and failed, as a command with a status other than 0 does.
    pub is_error: bool,
    /// File contents that the model knows after this call. The gate logs them and adds them to the [`Ledger`].
    pub seen: Vec<Seen>,
}

impl Prepared {
    pub fn new<F>(effect: Effect, run: impl FnOnce(Running) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Output>> + Send + 'static,
    {
        Self { effect, run: Box::new(|running| Box::pin(run(running))) }
    }

    pub async fn run(self, running: Running) -> Result<Output> {
        (self.run)(running).await
    }
}

impl Output {
    pub fn new(text: impl Into<String>, display: Display) -> Self {
        Self { content: vec![Part::text(text)], display: Some(display), ..Self::default() }
    }
}

/// The spec of a tool whose arguments are `A`.
pub fn spec<A: JsonSchema>(name: &str, description: &str) -> ToolSpec {
    ToolSpec { name: name.into(), description: description.trim().into(), parameters: schema_of::<A>() }
}

pub(crate) fn schema_of<A: JsonSchema>() -> Value {
    let mut settings = SchemaSettings::draft07();
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut schema = settings
        .with_transform(schemars::transform::RecursiveTransform(portable))
        .into_generator()
        .into_root_schema_for::<A>();
    schema.remove("description");
    schema.to_value()
}

/// Drops what some providers reject, and what only costs tokens. An optional argument is left out, not null.
fn portable(schema: &mut schemars::Schema) {
    for key in ["title", "format", "default", "additionalProperties"] {
        schema.remove(key);
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(types)) = schema.get("type")
        && let Some(only) = types.iter().find(|name| *name != "null").cloned()
    {
        schema.insert("type".into(), only);
    }
}
