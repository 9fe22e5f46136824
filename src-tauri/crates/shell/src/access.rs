use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What a command may reach, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Access {
    /// Plan mode's sandbox: no writes in the workspace, no network.
    ReadOnly,
    /// Writes in the workspace only, no network.
    #[default]
    Default,
    /// The default, with the network and writable package caches.
    Network,
    /// No sandbox.
    Full,
}

impl fmt::Display for Access {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::ReadOnly => "read-only",
            Self::Default => "default",
            Self::Network => "network",
            Self::Full => "full",
        })
    }
}
