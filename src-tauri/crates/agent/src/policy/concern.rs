//! Whether a rule is about a call that is not prepared yet, for a hook's `if`.

use std::path::Path;

use belay_base::parse_url;
use belay_shell::Analysis;
use belay_workspace::PathPattern;
use serde_json::Value;

use super::command_rule::CommandRule;
use super::hosts::covers;
use super::judge::may_name;
use super::rule::Rule;

pub const READING_TOOLS: [&str; 6] =
    ["read_file", "read_many_files", "search_files", "list_code_definition_names", "find_symbol", "get_diagnostics"];
pub const EDITING_TOOLS: [&str; 5] = ["write_file", "replace_in_file", "apply_patch", "rename_symbol", "save_memory"];

impl Rule {
    /// It is in case of doubt. `input` is the call as the hook would get it.
    pub(crate) fn concerns(&self, tool: &str, input: &Value, root: &Path) -> bool {
        let covers_path = |glob: &str| {
            let Some(path) = input["file_path"].as_str().or(input["path"].as_str()).map(Path::new) else { return true };
            PathPattern::new(glob).is_ok_and(|glob| glob.covers(path.strip_prefix(root).unwrap_or(path)))
        };
        match self {
            Self::Tool { tool: pattern } => may_name(pattern, tool),
            Self::Read { read } => READING_TOOLS.contains(&tool) && covers_path(read),
            Self::Edit { edit } => EDITING_TOOLS.contains(&tool) && covers_path(edit),
            Self::Host { host } => {
                let url = input["url"].as_str().and_then(|url| parse_url(url).ok());
                url.is_some_and(|url| covers(host, url.host_str().unwrap_or_default()))
            }
            _ => CommandRule::of(self).zip(input["command"].as_str()).is_some_and(|(rule, line)| {
                let Ok(analysis) = Analysis::new(line, root, root) else { return true };
                analysis.unclear.is_some() || analysis.parts.iter().any(|part| rule.occurs_in(part))
            }),
        }
    }
}
