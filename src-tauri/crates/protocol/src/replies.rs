//! The types that only the protocol has. All others are the engine's.

use belay_engine::FileEntry;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(crate) const SUCCESS: Success = Success { success: true };

#[derive(Serialize, TS)]
pub struct Success {
    pub success: bool,
}

#[derive(Serialize, TS)]
pub struct FileContent {
    pub content: String,
}

#[derive(Serialize, TS)]
pub struct FileList {
    pub files: Vec<FileEntry>,
}

#[derive(Serialize, TS)]
pub struct Existence {
    pub exists: bool,
}

#[derive(Serialize, TS)]
pub struct ImageUrl {
    pub url: String,
}

#[derive(Serialize, TS)]
pub struct Picked {
    pub path: Option<String>,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Sent {
    pub chat_id: String,
}

#[derive(Deserialize, TS)]
pub struct MenuEntry {
    pub id: String,
    pub label: String,
    #[serde(default)]
    #[ts(as = "Option<Vec<MenuEntry>>", optional)]
    pub items: Vec<MenuEntry>,
}

/// From the desktop around the page.
#[derive(Clone, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Signal {
    Menu {
        id: String,
    },
    /// A second start named this folder, or the first start is for one on another machine.
    Folder {
        path: String,
    },
    /// The window was asked to close while turns run, or else only jobs.
    Closing {
        turns: bool,
    },
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TerminalText {
    /// In base64.
    pub data: String,
    /// Where the next read starts.
    pub next: u64,
    /// Set once the shell has ended and all was read.
    pub exit_code: Option<u32>,
}
