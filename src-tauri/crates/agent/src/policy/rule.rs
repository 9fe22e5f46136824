use belay_shell::Access;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Permissions {
    pub allow: Vec<Rule>,
    pub ask: Vec<Rule>,
    pub deny: Vec<Rule>,
    /// Sandboxed commands that only read, such as `ls` and `git diff`, run unasked.
    pub allow_read_only_commands: bool,
}

/// A rule as users write it in their settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "a rule is a command's first words, or an object with `command`, `edit`, `read`, `tool` or `host`")]
#[non_exhaustive]
pub enum Rule {
    /// A command's first words, at the default access.
    Prefix(String),
    Command {
        command: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        access: Option<Access>,
        /// Matches this command only, with no further words.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        exact: Option<bool>,
    },
    /// A glob of workspace paths.
    Edit {
        edit: String,
    },
    /// A glob of workspace paths.
    Read {
        read: String,
    },
    Tool {
        tool: String,
    },
    Host {
        host: String,
    },
}

impl Rule {
    /// This rule, granting `access` if it is about a command.
    pub fn with_access(self, access: Access) -> Self {
        let access = (access > Access::Default).then_some(access);
        match self {
            Self::Prefix(command) if access.is_some() => Self::Command { command, access, exact: None },
            Self::Command { command, exact, .. } => Self::Command { command, access, exact },
            other => other,
        }
    }
}
