//! Tools that one command of the user's declares, and another runs.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use belay_base::text::{clip, tail};
use belay_base::{Error, ErrorCode, Notice, Result};
use belay_llm::{Part, ToolSpec};
use belay_shell::{Captured, Ending, Line, Shell};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::{Context, Offer, Output, OutsideTool, Running, Seal, ToolSource};

const DISCOVERY_SECONDS: u64 = 30;
const CALL_SECONDS: u64 = 600;
const MAX_NAME_BYTES: usize = 128;
const QUOTED_BYTES: usize = 2_000;

pub struct Discovered {
    shell: Arc<Shell>,
    root: PathBuf,
    discovery_command: String,
    call_command: String,
    /// Set if the commands are a folder's own.
    seal: Option<Seal>,
    offer: OnceCell<Offer>,
}

impl Discovered {
    pub fn new(
        shell: Arc<Shell>,
        root: PathBuf,
        discovery_command: String,
        call_command: String,
        seal: Option<Seal>,
    ) -> Self {
        Self { shell, root, discovery_command, call_command, seal, offer: OnceCell::new() }
    }

    /// False if these are other commands or scripts, or if the discovery had a fault and deserves another try.
    pub fn still_serves(&self, discovery_command: &str, call_command: &str, seal: Option<&Seal>) -> bool {
        (&*self.discovery_command, &*self.call_command) == (discovery_command, call_command)
            && self.seal.as_ref().map(|seal| &seal.fingerprint) == seal.map(|seal| &seal.fingerprint)
            && self.offer.get().is_none_or(|offer| offer.notices.is_empty())
    }

    async fn discover(&self) -> Result<Offer, String> {
        if let Some(seal) = &self.seal {
            seal.check().await.map_err(|error| error.message)?;
        }
        let (command, variables) = (&self.discovery_command, &BTreeMap::new());
        let line =
            Line { command, arguments: None, cwd: &self.root, variables, input: &[], limit_seconds: DISCOVERY_SECONDS };
        let ran = self.shell.pipe(line).await.map_err(|error| error.message)?;
        failure(&ran).map_or(Ok(()), Err)?;
        let entries: Vec<Value> =
            serde_json::from_str(&ran.stdout).map_err(|error| format!("It must print a JSON array: {error}."))?;
        let mut offer = Offer::default();
        for declaration in entries.iter().flat_map(declarations) {
            match declared(declaration) {
                Ok(spec) => offer.tools.push(Arc::new(self.tool(spec))),
                Err(notice) => offer.notices.push(notice),
            }
        }
        Ok(offer)
    }

    fn tool(&self, spec: ToolSpec) -> OutsideTool {
        let (command, seal) = (format!("{} {}", self.call_command.trim(), spec.name), self.seal.clone());
        OutsideTool::new(spec, move |arguments, context, running| {
            call(command.clone(), seal.clone(), arguments, context, running)
        })
    }
}

#[async_trait]
impl ToolSource for Discovered {
    async fn offer(&self) -> Offer {
        let discover = || async {
            self.discover().await.unwrap_or_else(|cause| Offer {
                notices: vec![Notice::DiscoveryFailed { command: self.discovery_command.clone(), cause }],
                ..Offer::default()
            })
        };
        self.offer.get_or_init(discover).await.clone()
    }
}

fn declarations(entry: &Value) -> &[Value] {
    let group = entry["functionDeclarations"].as_array().or(entry["function_declarations"].as_array());
    group.map_or(std::slice::from_ref(entry), Vec::as_slice)
}

fn declared(declaration: &Value) -> Result<ToolSpec, Notice> {
    let name = declaration["name"].as_str().unwrap_or_default();
    // The name ends a shell line, so it must be one plain word.
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "_-.:".contains(letter));
    if !is_plain || name.is_empty() || name.starts_with('-') || name.len() > MAX_NAME_BYTES {
        return Err(Notice::DiscoveredNameUnfit { tool: clip(name, MAX_NAME_BYTES).into() });
    }
    let schema =
        ["parametersJsonSchema", "parameters"].iter().map(|key| &declaration[key]).find(|schema| schema.is_object());
    let mut parameters = schema.cloned().unwrap_or(json!({ "type": "object" }));
    lower_types(&mut parameters);
    Ok(ToolSpec {
        name: name.into(),
        description: declaration["description"].as_str().unwrap_or_default().into(),
        parameters,
    })
}

/// Google's schemas spell types in capitals.
fn lower_types(schema: &mut Value) {
    match schema {
        Value::Object(fields) => {
            for (key, value) in
                fields.iter_mut().filter(|(key, value)| value.is_object() || matches!(key.as_str(), "type" | "anyOf"))
            {
                match value {
                    Value::String(name) if key == "type" => name.make_ascii_lowercase(),
                    inner => lower_types(inner),
                }
            }
        }
        Value::Array(branches) => branches.iter_mut().for_each(lower_types),
        _ => {}
    }
}

async fn call(
    command: String,
    seal: Option<Seal>,
    arguments: Value,
    context: Context,
    running: Running,
) -> Result<Output> {
    if let Some(seal) = seal {
        seal.check().await?;
    }
    let (input, variables) = (format!("{arguments}\n"), &BTreeMap::new());
    let line = Line {
        command: &command,
        arguments: None,
        cwd: context.files.root(),
        variables,
        input: input.as_bytes(),
        limit_seconds: CALL_SECONDS,
    };
    let ran = running.cancel.run_until_cancelled(context.shell.pipe(line)).await.ok_or_else(|| {
        Error::new(ErrorCode::Cancelled, "The user stopped this while it ran, so it may have done part of its work.")
    })??;
    let failure = failure(&ran);
    let is_error = failure.is_some();
    let texts = failure.into_iter().chain([ran.stdout]).filter(|text| !text.trim().is_empty());
    Ok(Output::outside(texts.map(Part::text).collect(), is_error))
}

fn failure(ran: &Captured) -> Option<String> {
    let errors = tail(ran.stderr.trim(), QUOTED_BYTES);
    match ran.ending {
        Ending::Exited { code: 0 } => None,
        Ending::Exited { code } => Some(format!("It failed with status {code}. {errors}")),
        Ending::TimedOut { seconds } => Some(format!("It was stopped after {seconds} s. {errors}")),
        _ => Some("It was stopped.".into()),
    }
}
