//! The folder that holds settings, chats, the journal and logs.

use std::fs::DirBuilder;
use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Result};
use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

const KEPT_LOG_DAYS: usize = 7;

/// Creates the home, for its owner's eyes only, and gives its real path.
pub(crate) fn prepare(chosen: Option<PathBuf>) -> Result<PathBuf> {
    let platform = || Some(directories::BaseDirs::new()?.data_local_dir().join("belay"));
    let home = chosen.or_else(platform).ok_or_else(|| {
        Error::new(ErrorCode::InvalidSettings, "This user has no home folder. Set BELAY_HOME to a folder for Belay.")
    })?;
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&home).and_then(|()| dunce::canonicalize(&home)).map_err(|error| {
        match home.is_file() {
            true => {
                let message = format!("{} is a file. Set BELAY_HOME to a folder for Belay.", home.display());
                Error::new(ErrorCode::WrongFileType, message)
            }
            false => Error::io(home.display(), &error),
        }
    })
}

/// Other crates' traces are left out: they may hold headers or bodies.
pub(crate) fn start_logging(home: &Path) -> Result<()> {
    let folder = home.join("logs");
    std::fs::create_dir_all(&folder).map_err(|error| Error::io(folder.display(), &error))?;
    let file = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_suffix("log")
        .max_log_files(KEPT_LOG_DAYS)
        .build(&folder)
        .map_err(|error| {
            Error::new(ErrorCode::Io, format!("No log can be written in {}: {error}.", folder.display()))
        })?;
    let layer = tracing_subscriber::fmt::layer().with_writer(file);
    let subscriber = tracing_subscriber::registry().with(layer).with(Targets::new().with_target("belay", Level::INFO));
    tracing::subscriber::set_global_default(subscriber).map_err(Error::internal)
}
