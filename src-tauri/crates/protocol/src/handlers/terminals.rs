use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use belay_engine::{Result, TerminalInfo, Workspace};

use crate::replies::TerminalText;
use crate::table::*;

pub(crate) fn terminal_list(workspace: Workspace, _: TerminalList) -> Result<Vec<TerminalInfo>> {
    Ok(workspace.terminals())
}

pub(crate) fn terminal_open(
    workspace: Workspace,
    TerminalOpen { columns, rows }: TerminalOpen,
) -> Result<TerminalInfo> {
    workspace.open_terminal(columns, rows)
}

pub(crate) async fn terminal_read(
    workspace: Workspace,
    TerminalRead { id, from }: TerminalRead,
) -> Result<TerminalText> {
    let output = workspace.read_terminal(&id, from).await?;
    Ok(TerminalText { data: BASE64_STANDARD.encode(output.bytes), next: output.next, exit_code: output.exit_code })
}

pub(crate) fn terminal_write(workspace: Workspace, TerminalWrite { id, data }: TerminalWrite) -> Result<()> {
    workspace.write_terminal(&id, data.into_bytes())
}

pub(crate) fn terminal_resize(
    workspace: Workspace,
    TerminalResize { id, columns, rows }: TerminalResize,
) -> Result<()> {
    workspace.resize_terminal(&id, columns, rows)
}

pub(crate) async fn terminal_close(workspace: Workspace, TerminalClose { id }: TerminalClose) -> Result<()> {
    workspace.close_terminal(&id).await;
    Ok(())
}
