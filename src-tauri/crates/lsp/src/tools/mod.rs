//! The tools that a language server makes possible.

mod find;
mod list;
mod rename;
mod symbol;

use std::sync::{Arc, Weak};
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result};
use belay_tools::Tool;
use belay_workspace::Place;

use crate::LanguageServers;
use crate::server::Server;

/// The model asked for this answer, so it is worth more time than the check after an edit.
const WAIT: Duration = Duration::from_secs(10);

pub(crate) fn all(servers: &Weak<LanguageServers>) -> Vec<Arc<dyn Tool>> {
    let servers = Servers(servers.clone());
    vec![
        Arc::new(list::GetDiagnostics(servers.clone())),
        Arc::new(find::FindSymbol(servers.clone())),
        Arc::new(rename::RenameSymbol(servers)),
    ]
}

/// They own the tools that hold this.
#[derive(Clone)]
struct Servers(Weak<LanguageServers>);

impl Servers {
    fn get(&self) -> Result<Arc<LanguageServers>> {
        self.0.upgrade().ok_or_else(Error::cancelled)
    }

    fn for_file(&self, place: &Place) -> Result<Arc<Server>> {
        let name = place.name();
        let server = self.get()?.working_for(name.as_ref()).filter(|_| place.in_workspace());
        let message =
            format!("No language server is at work for {name}. Use search_files or the project's own checks.");
        server.ok_or_else(|| Error::new(ErrorCode::NotFound, message))
    }
}

async fn in_time<T>(server: &Server, work: impl Future<Output = Result<T>>) -> Result<T> {
    let late = |_| {
        server.note_whether_slow(true);
        let message =
            format!("The language server {} is not ready. Try again later, or use search_files.", server.name);
        Error::new(ErrorCode::Timeout, message)
    };
    tokio::time::timeout(WAIT, work).await.map_err(late)?
}
