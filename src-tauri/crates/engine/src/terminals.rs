//! The user's terminals. Nothing in them is approved or sandboxed, and what they change is the user's.

use belay_base::Result;
use belay_shell::{TerminalInfo, TerminalOutput};

use crate::{Engine, Workspace};

impl Engine {
    /// In any workspace, a terminal runs a program besides its shell.
    pub fn has_busy_terminals(&self) -> bool {
        self.0.checkouts.all().iter().flat_map(|open| open.checkout.shell.terminals.list()).any(|it| it.is_busy)
    }
}

impl Workspace {
    pub fn terminals(&self) -> Vec<TerminalInfo> {
        self.checkout.shell.terminals.list()
    }

    /// Starts the user's login shell in the checkout.
    pub fn open_terminal(&self, columns: u16, rows: u16) -> Result<TerminalInfo> {
        self.checkout.shell.open_terminal(self.path(), columns, rows)
    }

    /// Waits up to 10 s for output after byte `from`. Only the last 1 MB is kept.
    pub async fn read_terminal(&self, id: &str, from: u64) -> Result<TerminalOutput> {
        Ok(self.checkout.shell.terminals.get(id)?.read(from).await)
    }

    pub fn write_terminal(&self, id: &str, bytes: Vec<u8>) -> Result<()> {
        if bytes.contains(&b'\r') || bytes.contains(&b'\n') {
            self.checkout.journal.note_entered_line();
        }
        self.checkout.shell.terminals.get(id).map(|terminal| terminal.write(bytes))
    }

    pub fn resize_terminal(&self, id: &str, columns: u16, rows: u16) -> Result<()> {
        self.checkout.shell.terminals.get(id)?.resize(columns, rows)
    }

    /// Ends all that it started.
    pub async fn close_terminal(&self, id: &str) {
        self.checkout.shell.terminals.close(id).await;
    }
}
