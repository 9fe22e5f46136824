//! The tools that run commands and manage jobs.

mod execute;
mod jobs;
mod plan;
mod result;

use std::sync::Arc;

pub use execute::EXECUTE_COMMAND;
pub use plan::CommandPlan;
pub use result::applied_output;

use crate::Tool;

pub(crate) fn tools() -> Vec<Arc<dyn Tool>> {
    vec![Arc::new(execute::ExecuteCommand), Arc::new(jobs::ManageJob)]
}
