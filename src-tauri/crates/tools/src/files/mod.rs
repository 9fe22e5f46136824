//! The tools that read, find and edit files.

mod change;
mod changed_lines;
mod find;
mod ledger;
mod patch;
mod read;
mod read_many;
mod search;
mod seen;
mod small_model;
mod syntax_notes;
mod write;

use std::marker::PhantomData;
use std::sync::Arc;

use async_trait::async_trait;
use belay_base::{Error, Result, blocking};
use belay_llm::ToolSpec;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

pub use change::{edit, edit_with_notes};
pub use ledger::{Fresh, Ledger};
pub use read_many::files_matching;
pub use seen::Seen;

use crate::{Context, Effect, Output, Prepared, Tool, parse, spec};

/// What a result keeps free for saying what it left out.
const NOTE_BYTES: usize = 600;
const MIN_ROOM_BYTES: usize = 200;

pub(crate) fn tools() -> Vec<Arc<dyn Tool>> {
    fn tool<C: FileCall>() -> Arc<dyn Tool> {
        Arc::new(FileTool::<C>(PhantomData))
    }
    vec![
        tool::<read::ReadFile>(),
        tool::<read_many::ReadManyFiles>(),
        tool::<write::WriteFile>(),
        tool::<write::ReplaceInFile>(),
        tool::<patch::ApplyPatch>(),
        tool::<find::ListFiles>(),
        tool::<search::SearchFiles>(),
        tool::<find::ListDefinitions>(),
    ]
}

/// A file tool's arguments. `prepare` may block.
trait FileCall: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const DESCRIPTION: &str;
    const ONLY_READS: bool;

    fn prepare(self, context: Context) -> Result<Prepared>;
}

struct FileTool<C>(PhantomData<fn(C)>);

#[async_trait]
impl<C: FileCall> Tool for FileTool<C> {
    fn spec(&self) -> ToolSpec {
        spec::<C>(C::NAME, C::DESCRIPTION)
    }

    fn only_reads(&self) -> bool {
        C::ONLY_READS
    }

    async fn prepare(&self, arguments: Value, context: &Context) -> Result<Prepared> {
        let (call, context) = (parse::<C>(arguments)?, context.clone());
        blocking(move || call.prepare(context)).await
    }
}

/// A call that changes nothing, so that Stop need not wait for it.
fn looking(
    effect: Effect,
    look: impl FnOnce(&CancellationToken) -> Result<Output> + Send + Sync + 'static,
) -> Prepared {
    Prepared::new(effect, |running| async move {
        let cancel = running.cancel.clone();
        running.cancel.run_until_cancelled(blocking(move || look(&cancel))).await.ok_or_else(Error::cancelled)?
    })
}

/// The bytes that a result may spend on its content.
fn room(context: &Context, own_limit: usize) -> usize {
    own_limit.min(context.max_result_bytes.saturating_sub(NOTE_BYTES)).max(MIN_ROOM_BYTES)
}

/// Some models send an empty string for an argument that they mean to leave out.
fn given(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().filter(|text| !text.is_empty())
}

/// A name with a line break in it must not read as two.
fn one_line(name: &str) -> String {
    if name.contains(char::is_control) { format!("{name:?}") } else { name.into() }
}

/// A result without the number and the tab that start each line of a file.
fn unnumbered(result: &str) -> String {
    let is_number = |start: &str| start.parse::<u64>().is_ok();
    let bare = |line| str::split_once(line, '\t').filter(|(start, _)| is_number(start)).map_or(line, |(_, text)| text);
    result.split_inclusive('\n').map(bare).collect()
}
