//! `load_tools`: where there are many outside tools, the model knows their names and asks for the rest.

use std::sync::Arc;

use async_trait::async_trait;
use belay_base::{Error, ErrorCode, Result};
use belay_llm::{Part, ToolSpec};
use belay_tools::{Context, Effect, Output, Prepared, Tool, parse, spec};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub(crate) const LOAD_TOOLS: &str = "load_tools";
/// Some providers take no more than 128 tools. Beyond this, the one that was loaded first goes.
const MAX_LOADED: usize = 60;

/// Oldest first.
pub(crate) type Loaded = Arc<Mutex<Vec<String>>>;

pub(crate) struct LoadTools {
    pub names: Vec<String>,
    pub loaded: Loaded,
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    names: Vec<String>,
}

#[async_trait]
impl Tool for LoadTools {
    fn spec(&self) -> ToolSpec {
        spec::<Arguments>(LOAD_TOOLS, &[include_str!("load_tools.md"), &self.names.join(", ")].concat())
    }

    fn only_reads(&self) -> bool {
        true
    }

    async fn prepare(&self, arguments: Value, _: &Context) -> Result<Prepared> {
        let (Arguments { names }, loaded) = (parse(arguments)?, self.loaded.clone());
        if let Some(name) = names.iter().find(|name| !self.names.contains(name)) {
            return Err(Error::new(
                ErrorCode::NotFound,
                format!("There is no tool `{name}` to load. Use a name from the list."),
            ));
        }
        if !(1..=MAX_LOADED).contains(&names.len()) {
            return Err(Error::new(ErrorCode::InvalidArguments, format!("Name from 1 to {MAX_LOADED} tools.")));
        }
        Ok(Prepared::new(Effect::Nothing, |_| async move {
            let (mut loaded, text) = (loaded.lock(), format!("You can now call: {}", names.join(", ")));
            for name in names {
                if !loaded.contains(&name) {
                    loaded.push(name);
                }
            }
            let excess = loaded.len().saturating_sub(MAX_LOADED);
            loaded.drain(..excess);
            Ok(Output::outside(vec![Part::text(text)], false))
        }))
    }
}
