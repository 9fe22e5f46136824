use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result};
use belay_llm::{Call, ToolSpec};
use serde_json::Value;

use crate::arguments::{Owner, repair, tool_names};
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

    /// The name of the one tool that `name` can stand for.
    pub fn meant(&self, name: &str) -> Option<&str> {
        let names = self.names();
        match tool_names(name, &names).as_slice() {
            [one] if !names.contains(&name) => Some(one),
            _ => None,
        }
    }

    /// The call's arguments as its tool will understand them. None if that is as they were sent, or not at all.
    pub fn repaired(&self, call: &Call) -> Option<Value> {
        let (spec, tool) = self.tools.iter().find(|(spec, _)| spec.name == call.name)?;
        let owner = if tool.is_outside() { Owner::Outside } else { Owner::Belay };
        repair(call.arguments.clone(), &spec.parameters, owner).ok().filter(|repaired| *repaired != call.arguments)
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
