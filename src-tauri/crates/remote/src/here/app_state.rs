//! One `AppState` from this machine's and a host's.

use belay_base::Error;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::address::split;

/// The few facts that are the host's to say. The model, the theme and all else are this machine's.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Shown {
    pub workspace: Folder,
    missing: Vec<Folder>,
    sandbox: bool,
    sandbox_problem: Option<String>,
    pub problem: Option<Error>,
}

#[derive(Clone, Deserialize)]
pub(super) struct Folder {
    pub path: String,
    branch: Option<String>,
}

impl Shown {
    pub fn lay_over(&self, state: &mut Value) {
        state["workspace"] = info(&self.workspace.path, self.workspace.branch.as_deref());
        state["missing"] = self.missing.iter().map(|folder| info(&folder.path, None)).collect();
        state["sandbox"] = json!(self.sandbox);
        state["sandboxProblem"] = json!(self.sandbox_problem);
        if state["problem"].is_null() {
            state["problem"] = json!(self.problem);
        }
    }
}

/// `order` has the folders of all machines, newest first.
pub(super) fn add_recent(state: &mut Value, order: &[String]) {
    let Some(recent) = state["recent"].as_array_mut() else { return };
    recent.extend(order.iter().filter(|folder| split(folder).is_some()).map(|folder| info(folder, None)));
    recent.sort_by_key(|folder| order.iter().position(|path| folder["path"] == **path).unwrap_or(order.len()));
}

/// A `WorkspaceInfo`.
fn info(address: &str, branch: Option<&str>) -> Value {
    let name = address.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or("/");
    json!({ "path": address, "name": name, "branch": branch })
}
