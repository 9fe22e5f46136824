//! Tools that Belay did not write. What one does is unknown, so it asks, and the journal watches it as a command.

use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use belay_base::{Error, ErrorCode, Notice, Result, text};
use belay_llm::{Part, ToolSpec};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use jsonschema::Validator;
use serde_json::Value;

use crate::arguments::{Owner, repair};
use crate::{Checker, Context, Display, Effect, Output, Prepared, Running, Tool};

const NAMED_MISTAKES: usize = 5;
const MISTAKE_BYTES: usize = 300;

/// Tools that depend on the user's configuration, and may come and go.
#[async_trait]
pub trait ToolSource: Send + Sync {
    /// Asked before each request. Only the first answer may take time, and its future may be dropped.
    async fn offer(&self) -> Offer;

    /// What the model gets for a message of the user's that names something of this source. None if it names nothing.
    async fn expand(&self, _message: &str) -> Result<Option<String>> {
        Ok(None)
    }

    /// A new one for each turn.
    fn checker(&self) -> Option<Arc<dyn Checker>> {
        None
    }

    /// Ends the processes that it started.
    async fn shut_down(&self) {}
}

#[derive(Clone, Default)]
pub struct Offer {
    pub tools: Vec<Arc<dyn Tool>>,
    /// What is missing and why. A chat shows each one once.
    pub notices: Vec<Notice>,
    /// How to use the tools, for the system prompt.
    pub instructions: Vec<String>,
}

type Call = dyn Fn(Value, Context, Running) -> BoxFuture<'static, Result<Output>> + Send + Sync;

pub struct OutsideTool {
    spec: ToolSpec,
    /// None for a schema that can't be compiled. The tool then has to check its arguments itself.
    validator: OnceLock<Option<Validator>>,
    call: Arc<Call>,
}

impl OutsideTool {
    /// `call` gets arguments that fit the schema, and must return promptly once its [`Running`] is cancelled.
    pub fn new<F>(spec: ToolSpec, call: impl Fn(Value, Context, Running) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Output>> + Send + 'static,
    {
        let call = move |arguments, context, running| call(arguments, context, running).boxed();
        Self { spec, validator: OnceLock::new(), call: Arc::new(call) }
    }

    fn validate(&self, arguments: &Value) -> Result<()> {
        let validator = self.validator.get_or_init(|| jsonschema::validator_for(&self.spec.parameters).ok());
        let mistakes = validator.iter().flat_map(|validator| validator.iter_errors(arguments)).take(NAMED_MISTAKES);
        let mistakes: Vec<_> = mistakes
            .map(|mistake| {
                text::clip(format!("{} {mistake}", mistake.instance_path()).trim(), MISTAKE_BYTES).into_owned()
            })
            .collect();
        if mistakes.is_empty() {
            return Ok(());
        }
        let message = format!("Wrong arguments: {}. Correct the call and repeat it.", mistakes.join("; "));
        Err(Error::new(ErrorCode::InvalidArguments, message))
    }
}

#[async_trait]
impl Tool for OutsideTool {
    fn spec(&self) -> ToolSpec {
        self.spec.clone()
    }

    fn is_outside(&self) -> bool {
        true
    }

    async fn prepare(&self, arguments: Value, context: &Context) -> Result<Prepared> {
        let arguments = repair(arguments, &self.spec.parameters, Owner::Outside)?;
        self.validate(&arguments)?;
        let (call, context) = (self.call.clone(), context.clone());
        Ok(Prepared::new(Effect::Outside(self.spec.name.clone()), move |running| call(arguments, context, running)))
    }
}

impl Output {
    /// What an outside tool answered.
    pub fn outside(content: Vec<Part>, is_error: bool) -> Self {
        Self { display: Some(Display::outside(&content)), content, is_error, ..Self::default() }
    }
}
