//! All that the two ends say to each other. Each side has a type of its own, so a host has no way to ask for anything.

use belay_base::Error;
use belay_engine::lending::Loan;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

/// The line with which `belay remote` starts. What came before it is the noise of a login.
pub(crate) const READY: &str = "BELAY ready";
pub(crate) const MAX_DROPPED_BYTES: u64 = 50_000_000;

/// Of all the types that cross the link: the requests and events, a loan, and those here.
const SHAPE: u32 = digest(include_bytes!("../../../../ui/src/api/generated.ts"))
    ^ digest(include_bytes!("../../engine/src/lending.rs"))
    ^ digest(include_bytes!("message.rs"));

/// Two programs work together only if this is the same.
pub fn version() -> String {
    format!("{}-{SHAPE:08x}", env!("CARGO_PKG_VERSION"))
}

/// FNV-1a, the same for either kind of line end.
const fn digest(mut bytes: &[u8]) -> u32 {
    let mut hash: u32 = 0x811c_9dc5;
    while let [byte, rest @ ..] = bytes {
        if *byte != b'\r' {
            hash = (hash ^ *byte as u32).wrapping_mul(0x0100_0193);
        }
        bytes = rest;
    }
    hash
}

/// The first line in each direction. The host answers with the window's session if it still has it, or a new one.
#[derive(Serialize, Deserialize)]
pub(crate) struct Greeting {
    pub session: Option<String>,
    /// The messages of that session that the sender has had.
    pub received: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum FromWindow {
    Ask {
        id: u64,
        ask: Ask,
    },
    Loan(Box<Loan>),
    /// With the arguments of `fs_watch`. It replaces the earlier one.
    Watch {
        arguments: Value,
    },
    /// A new tunnel, with the arguments of `job_open_port`.
    ToJob {
        tunnel: u64,
        arguments: Value,
    },
    Tunnel {
        tunnel: u64,
        flow: Flow,
    },
    /// It will not come back to this session.
    Goodbye,
}

/// Each `arguments` are those of the request that the window got.
#[derive(Serialize, Deserialize)]
pub(crate) enum Ask {
    Request {
        name: String,
        arguments: Value,
    },
    /// Gives `app_state`.
    Show {
        path: String,
    },
    Folders {
        path: String,
    },
    /// Gives the title and the document.
    Export {
        arguments: Value,
    },
    /// `bytes` is in base64.
    Attach {
        arguments: Value,
        name: String,
        bytes: String,
    },
}

/// The engine's JSON stays unparsed here, so that one value which is nested too deeply can't break the link.
#[derive(Serialize, Deserialize)]
pub(crate) enum FromHost {
    Answer {
        id: u64,
        reply: Result<Box<RawValue>, Error>,
    },
    Updates(Vec<Box<RawValue>>),
    FilesChanged,
    /// A new tunnel to the server of a lent account.
    ToModel {
        tunnel: u64,
        server: String,
    },
    Tunnel {
        tunnel: u64,
        flow: Flow,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Flow {
    /// In base64.
    Data(String),
    /// One `Data` was passed on, so another may come.
    Room,
    /// No more data in this direction.
    End,
    Broken,
}
