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
use tokio::time::{Instant, timeout};

use crate::LanguageServers;
use crate::server::Server;

/// The model asked for this answer, so it is worth more time than the check after an edit.
const WAIT: Duration = Duration::from_secs(10);
/// For as long as the server says that it is at work, as it does while it loads a project.
const WAIT_WHILE_LOADING: Duration = Duration::from_secs(60);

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
    let (mut work, started) = (std::pin::pin!(work), Instant::now());
    let mut was_loading = false;
    loop {
        if let Ok(done) = timeout(WAIT, &mut work).await {
            return done;
        }
        // One that has just loaded gets the usual time for its answer.
        let has_an_excuse = std::mem::replace(&mut was_loading, server.is_loading()) || was_loading;
        if !has_an_excuse || started.elapsed() >= WAIT_WHILE_LOADING {
            server.note_whether_slow(true);
            let message =
                format!("The language server {} is not ready. Try again later, or use search_files.", server.name);
            return Err(Error::new(ErrorCode::Timeout, message));
        }
    }
}
