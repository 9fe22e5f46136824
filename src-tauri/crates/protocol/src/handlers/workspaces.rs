use belay_engine::{AppState, Result, Workspace};

use crate::connection::Caller;
use crate::replies::{Picked, SUCCESS, Success};
use crate::table::*;

pub(crate) async fn app_state(caller: Caller, _: GetAppState) -> Result<AppState> {
    caller.engine().state_for(caller.workspace_if_any().await?).await
}

pub(crate) async fn workspace_get(caller: Caller, _: WorkspaceGet) -> Result<Picked> {
    Ok(Picked { path: caller.workspace_if_any().await?.map(|workspace| workspace.path().display().to_string()) })
}

pub(crate) async fn workspace_set(caller: Caller, WorkspaceSet { path }: WorkspaceSet) -> Result<Success> {
    caller.connection.show(path).await.map(|_| SUCCESS)
}

pub(crate) async fn workspace_visit(workspace: Workspace, _: WorkspaceVisit) -> Result<()> {
    workspace.visit().await
}

pub(crate) async fn workspace_relink(workspace: Workspace, WorkspaceRelink { old }: WorkspaceRelink) -> Result<()> {
    workspace.relink(old).await
}

pub(crate) async fn tour_start(caller: Caller, _: TourStart) -> Result<()> {
    let tour = caller.engine().start_tour().await?;
    caller.connection.show(tour.path()).await.map(drop)
}

pub(crate) async fn tour_end(caller: Caller, _: TourEnd) -> Result<()> {
    caller.engine().end_tour().await?;
    caller.connection.forget_if_gone();
    Ok(())
}
