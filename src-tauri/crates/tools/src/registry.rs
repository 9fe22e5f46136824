use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result};
use belay_llm::ToolSpec;

use crate::{Tool, commands, files};

/// The tools on offer, in the order in which the model is told of them.
pub struct Registry {
    tools: Vec<(ToolSpec, Arc<dyn Tool>)>,
}

impl Registry {
    pub fn built_in() -> Self {
        Self { tools: files::tools().into_iter().chain(commands::tools()).map(|tool| (tool.spec(), tool)).collect() }
    }

    /// These tools, followed by `more`.
    pub fn with(&self, more: Vec<Arc<dyn Tool>>) -> Self {
        Self { tools: self.tools.iter().cloned().chain(more.into_iter().map(|tool| (tool.spec(), tool))).collect() }
    }

    pub fn retain(&mut self, mut keeps: impl FnMut(&str) -> bool) {
        self.tools.retain(|(spec, _)| keeps(&spec.name));
    }

    pub fn names(&self) -> Vec<&str> {
        self.tools.iter().map(|(spec, _)| spec.name.as_str()).collect()
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        self.tools.iter().map(|(spec, _)| spec.clone()).collect()
    }

    pub fn get(&self, name: &str) -> Result<&dyn Tool> {
        self.tools.iter().find(|(spec, _)| spec.name == name).map(|(_, tool)| &**tool).ok_or_else(|| {
            Error::new(
                ErrorCode::NotFound,
                format!("There is no tool `{name}`. Use one of: {}.", self.names().join(", ")),
            )
        })
    }
}
