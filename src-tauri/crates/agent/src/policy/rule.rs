use std::fmt;

use belay_shell::{Access, Phrase};
use belay_workspace::PathPattern;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::hosts::host_pattern;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Permissions {
    pub allow: Vec<Rule>,
    pub ask: Vec<Rule>,
    pub deny: Vec<Rule>,
    /// Sandboxed commands that only read, such as `ls` and `git diff`, run unasked.
    pub allow_read_only_commands: bool,
    /// Those of `ask` that hold in full mode too, as Claude Code's do.
    #[serde(skip)]
    pub ask_in_every_mode: Vec<Rule>,
}

impl Permissions {
    pub fn extend(&mut self, more: Self) {
        self.allow.extend(more.allow);
        self.ask.extend(more.ask);
        self.deny.extend(more.deny);
        self.allow_read_only_commands |= more.allow_read_only_commands;
        self.ask_in_every_mode.extend(more.ask_in_every_mode);
    }
}

/// A rule as users write it in their settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(untagged, deny_unknown_fields)]
#[serde(
    expecting = "a rule is a command's first words, or an object with `command`, `matches`, `edit`, `read`, `tool` or `host`"
)]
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
    /// A whole command, in which each `*` stands for any text.
    Matches {
        matches: String,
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

    /// Fails, with the cause, for a rule that could never match.
    pub fn check(&self) -> Result<(), String> {
        match self {
            Self::Command { access: Some(Access::ReadOnly), .. } => {
                Err("`access` is `git`, `network` or `full`".into())
            }
            Self::Host { host } => host_pattern(host).map(drop).ok_or_else(|| {
                "`host` is a name or an address with no port or path, as in `docs.rs`, `*.docs.rs` or `[::1]`".into()
            }),
            Self::Command { command: name, exact: Some(true), .. }
            | Self::Matches { matches: name }
            | Self::Tool { tool: name } => {
                if name.trim().is_empty() {
                    Err("the rule is empty".into())
                } else {
                    Ok(())
                }
            }
            Self::Prefix(command) | Self::Command { command, .. } => Phrase::new(command).map(drop).map_err(Into::into),
            Self::Edit { edit: glob } | Self::Read { read: glob } => {
                PathPattern::new(glob).map(drop).map_err(|error| error.message.trim_end_matches('.').into())
            }
        }
    }

    pub(super) fn exactly(command: &str) -> Self {
        Self::Command { command: command.trim().into(), access: None, exact: Some(true) }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Prefix(command) => formatter.write_str(command),
            Self::Command { command, access, exact } => {
                write!(formatter, "{}{command}", if *exact == Some(true) { "exactly " } else { "" })?;
                access.map_or(Ok(()), |access| write!(formatter, " ({access} access)"))
            }
            Self::Matches { matches } => formatter.write_str(matches),
            Self::Edit { edit } => write!(formatter, "edit {edit}"),
            Self::Read { read } => write!(formatter, "read {read}"),
            Self::Tool { tool } => write!(formatter, "tool {tool}"),
            Self::Host { host } => write!(formatter, "host {host}"),
        }
    }
}
