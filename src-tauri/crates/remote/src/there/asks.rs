//! The host's answer to each thing that a window can ask.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use belay_base::{Error, Result, blocking, parse_url};
use belay_engine::Engine;
use belay_protocol::{Connection, Reply, table};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpStream;

use super::dropped;
use crate::link::Link;
use crate::message::{Ask, FromHost};

const MAX_FOLDERS: usize = 5_000;
/// A build can change thousands of files a second, and the window hears of it this often.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);

pub(super) struct Asks {
    connection: Connection,
}

impl Asks {
    pub fn new(engine: &Engine) -> Self {
        Self { connection: Connection::new(engine.clone()) }
    }

    pub async fn answer(&self, ask: Ask) -> Reply {
        match ask {
            Ask::Request { name, arguments } => self.request(&name, arguments).await,
            Ask::Show { path } => {
                let workspace = self.connection.show(from_home(&path)).await?;
                Ok(json!(self.connection.engine.state_for(Some(workspace)).await?))
            }
            Ask::Folders { path } => blocking(move || folders(&from_home(&path))).await,
            Ask::Export { arguments } => {
                let chat = self.connection.caller("chat_export", &arguments)?.chat().await?;
                Ok(json!([chat.title()?, chat.export(field(&arguments, "format")?).await?]))
            }
            Ask::Attach { arguments, name, bytes } => {
                let workspace = self.connection.caller("clipboard_files", &arguments)?.workspace().await?;
                Ok(json!(dropped::attach(&workspace, &name, &bytes).await?))
            }
        }
    }

    /// Asks anew for each connection, so that none is made once the job has ended.
    pub async fn connect_to_job(self: Arc<Self>, arguments: Value) -> io::Result<TcpStream> {
        let address = self.request("job_open_port", arguments).await.map_err(io::Error::other)?;
        let url = address.as_str().and_then(|address| parse_url(address).ok());
        let port = url.and_then(|url| url.port_or_known_default()).ok_or(io::ErrorKind::InvalidInput)?;
        TcpStream::connect(("localhost", port)).await
    }

    async fn request(&self, name: &str, arguments: Value) -> Reply {
        table::answer(self.connection.caller(name, &arguments)?, name, arguments).await
    }

    /// Until it is dropped.
    pub async fn watch(&self, arguments: &Value, link: &Link) -> Result<()> {
        let folders: Vec<String> = field(arguments, "folders")?;
        if folders.is_empty() {
            return Ok(());
        }
        let workspace = self.connection.caller("fs_watch", arguments)?.workspace().await?;
        let watch = workspace.watch(folders).await;
        let mut watch = watch.inspect_err(|error| tracing::warn!(code = ?error.code, "files can't be watched"))?;
        while watch.changed().await.is_some() {
            link.send(FromHost::FilesChanged);
            tokio::time::sleep(WATCH_INTERVAL).await;
        }
        Ok(())
    }
}

fn field<'a, T: Deserialize<'a>>(arguments: &'a Value, name: &str) -> Result<T> {
    T::deserialize(&arguments[name]).map_err(Error::internal)
}

fn from_home(path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix("/~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

/// The real path, and the names of the folders in it.
fn folders(path: &Path) -> Reply {
    let failed = |error| Error::io(path.display(), &error);
    let real = fs::canonicalize(path).map_err(failed)?;
    let entries = fs::read_dir(&real).map_err(failed)?.flatten().filter(|entry| entry.path().is_dir());
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().display().to_string()).collect();
    names.sort_by_cached_key(|name| (name.starts_with('.'), name.to_lowercase()));
    names.truncate(MAX_FOLDERS);
    Ok(json!([real.display().to_string(), names]))
}
