use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What a command may reach, from least to most. `Network` does not include `Git`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Access {
    /// Plan mode's sandbox: no writes in the workspace, no network.
    ReadOnly,
    /// Writes in the workspace only. On Linux it has the chat's own loopback, and hosts that the user allows.
    #[default]
    Default,
    /// The default, with `.git` writable but for its hooks and configuration, and no hosts.
    Git,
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
            Self::Git => "git",
            Self::Network => "network",
            Self::Full => "full",
        })
    }
}

// These are no methods, since `Access` is part of the engine's public surface.
pub fn covers(granted: Access, needed: Access) -> bool {
    granted >= needed && (granted, needed) != (Access::Network, Access::Git)
}

/// The least level that covers both.
pub fn joined(one: Access, other: Access) -> Access {
    let (lower, higher) = (one.min(other), one.max(other));
    if covers(higher, lower) { higher } else { Access::Full }
}
