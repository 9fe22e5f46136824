//! What the window shows of the other machines that it works on.

use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct HostStatus {
    /// Such as `ssh://me@box:2222`. Its folders, chats and approvals have names that start with this.
    pub host: String,
    pub phase: HostPhase,
    /// Why it is not connected.
    pub problem: Option<String>,
    /// Rises when events were missed, as after the host's restart. All that is shown of it must then be loaded again.
    pub restarts: u32,
    pub question: Option<HostQuestion>,
    /// The providers whose keys the user has agreed to lend it.
    pub lent: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum HostPhase {
    Connecting,
    /// The program `belay` is on its way there.
    Installing,
    Connected,
    Reconnecting,
    /// Until the user asks for it again.
    Disconnected,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct HostQuestion {
    pub id: u32,
    pub about: HostAsks,
}

/// A `text` is what `ssh` says, and may come from the host.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum HostAsks {
    /// For a password, a passphrase or a code.
    Secret {
        text: String,
    },
    /// For a yes, as to a host's key that is new.
    Confirm {
        text: String,
    },
    /// For nothing, as while a security key waits for a touch. It closes by itself.
    Notice {
        text: String,
    },
    Install {
        path: String,
        megabytes: u64,
    },
    Lend {
        account: String,
    },
}

/// Each is an address, as `workspace_set` takes it.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct HostFolders {
    pub path: String,
    pub parent: Option<String>,
    /// The first 5,000 by name.
    pub folders: Vec<String>,
}
