//! An open workspace, and what the user does in it with their own hands.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result, epoch_ms};
use encoding_rs::Encoding;
use parking_lot::RwLock;
use serde::Serialize;
use ts_rs::TS;

use crate::appenders::Appenders;
use crate::pattern::NameFilter;
use crate::place::canonical;
use crate::raw_names::escaped;
use crate::read::LastDocument;
use crate::text::{Hint, Neighbours, encoding_named};
use crate::tree::workspace_failure;
use crate::{PathPattern, Place};

const MAX_TEXT_BYTES: u64 = 10 * 1024 * 1024;

pub struct FileSystemService {
    root: PathBuf,
    pub(crate) home: PathBuf,
    settings: RwLock<Arc<Settings>>,
    /// Each listing and search that runs holds this for reading.
    pub(crate) finding: RwLock<()>,
    pub(crate) neighbours: Neighbours,
    pub(crate) last_document: LastDocument,
    pub(crate) appenders: Appenders,
    /// The folder that sandboxed commands have as their own `/tmp`.
    pub(crate) commands_temp: RwLock<Option<PathBuf>>,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// For new and ASCII-only files, and tried before a guess.
    pub default_encoding: Option<String>,
    /// What the user set for single files, by their paths in the workspace.
    pub file_encodings: BTreeMap<String, String>,
    /// The user's, such as `zh-CN`. It is a hint for a guess.
    pub locale: Option<String>,
    /// Folders outside that the model may read. Absolute, with links resolved.
    pub readable: Vec<PathBuf>,
    /// Globs of paths that the model never sees.
    pub hidden: Vec<String>,
    /// Globs of paths that searches pass over, like secret files, because reading them needs approval.
    pub guarded: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Settings {
    pub default_encoding: Option<&'static Encoding>,
    pub file_encodings: HashMap<PathBuf, &'static Encoding>,
    pub locale: Hint,
    pub readable: Vec<PathBuf>,
    pub hidden: Vec<PathPattern>,
    pub guarded: Vec<PathPattern>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FileEntry {
    pub name: String,
    /// Absolute.
    pub path: String,
    pub is_directory: bool,
    pub size: u64,
    /// Milliseconds since the Unix epoch.
    pub modified_time: u64,
}

impl FileSystemService {
    /// `home` is Belay's own folder, which counts as outside even where `root` holds it.
    pub fn open(root: &Path, home: &Path) -> Result<Self> {
        let root = canonical(root).map_err(|error| workspace_failure(root, &error))?;
        let home = canonical(home).map_err(|error| Error::io(home.display(), &error))?;
        if !root.is_dir() {
            return Err(Error::new(ErrorCode::WrongFileType, format!("{} is a file. Open a folder.", root.display())));
        }
        if root.starts_with(&home) {
            let message = format!("{} holds Belay's own data. Open another folder.", home.display());
            return Err(Error::new(ErrorCode::OutsideWorkspace, message));
        }
        let (settings, finding, neighbours, last_document, appenders, commands_temp) = Default::default();
        Ok(Self { root, home, settings, finding, neighbours, last_document, appenders, commands_temp })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn configure(&self, options: Options) -> Result<()> {
        let patterns = |globs: &[String]| globs.iter().map(|glob| PathPattern::new(glob)).collect::<Result<_>>();
        let file_encodings =
            options.file_encodings.iter().map(|(path, label)| Ok((path.into(), encoding_named(label)?)));
        *self.settings.write() = Arc::new(Settings {
            default_encoding: options.default_encoding.as_deref().map(encoding_named).transpose()?,
            file_encodings: file_encodings.collect::<Result<_>>()?,
            locale: Hint::of_locale(&options.locale.unwrap_or_default()),
            readable: options.readable,
            hidden: patterns(&options.hidden)?,
            guarded: patterns(&options.guarded)?,
        });
        Ok(())
    }

    /// Those outside the workspace.
    pub fn readable_folders(&self) -> Vec<PathBuf> {
        self.settings().readable.clone()
    }

    /// The model may read there, also under the name that commands have for it.
    pub fn set_commands_temp(&self, folder: PathBuf) {
        *self.commands_temp.write() = Some(folder);
    }

    pub(crate) fn settings(&self) -> Arc<Settings> {
        self.settings.read().clone()
    }

    /// A text file of up to 10 MB, with its own line ends and without a BOM.
    pub fn read_text(&self, path: &str) -> Result<String> {
        self.text_at(&self.place(path)?)
    }

    pub fn text_at(&self, place: &Place) -> Result<String> {
        let bytes = self.text_bytes(place)?;
        Ok(self.text_choice(place, &bytes)?.format.decode(&bytes).into())
    }

    pub(crate) fn text_bytes(&self, place: &Place) -> Result<Vec<u8>> {
        self.bytes(place, MAX_TEXT_BYTES)
    }

    /// A file of up to 10 MB, as it is.
    pub fn read_bytes(&self, path: &str) -> Result<Vec<u8>> {
        self.bytes(&self.place(path)?, MAX_TEXT_BYTES)
    }

    pub(crate) fn bytes(&self, place: &Place, limit: u64) -> Result<Vec<u8>> {
        let (file, size) = place.open().map_err(|error| self.failure(place, &error))?;
        check_size(place, size, limit)?;
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(limit + 1).read_to_end(&mut bytes).map_err(|error| self.failure(place, &error))?;
        check_size(place, bytes.len() as u64, limit).map(|()| bytes)
    }

    /// One level, hiding nothing: folders first, then by name.
    pub fn list(&self, path: &str, pattern: Option<&str>) -> Result<Vec<FileEntry>> {
        let (place, filter) = (self.place(path)?, NameFilter::new(pattern)?);
        let entries = place.handle().and_then(|base| base.read_dir(place.relative()));
        let mut listed = Vec::new();
        for entry in entries.map_err(|error| self.failure(&place, &error))?.flatten() {
            let (name, Ok(metadata)) = (entry.file_name(), entry.metadata()) else { continue };
            let full = self.root.join(&place.path).join(&name);
            if filter.matches(name.as_ref()) {
                let leads_to_folder = || self.place(&escaped(full.as_os_str())).is_ok_and(|target| target.is_dir());
                listed.push(FileEntry {
                    name: escaped(&name),
                    path: escaped(full.as_os_str()),
                    is_directory: metadata.is_dir() || (metadata.is_symlink() && leads_to_folder()),
                    size: metadata.len(),
                    modified_time: metadata.modified().map_or(0, |time| epoch_ms(time.into_std())),
                });
            }
        }
        listed.sort_by_cached_key(|entry| (!entry.is_directory, entry.name.to_lowercase(), entry.name.clone()));
        Ok(listed)
    }

    pub fn exists(&self, path: &str) -> Result<bool> {
        Ok(self.place(path)?.exists())
    }

    pub fn make_dir(&self, path: &str) -> Result<()> {
        let place = self.place(path)?;
        place.handle().and_then(|base| base.create_dir_all(place.relative())).map_err(|error| match error.kind() {
            std::io::ErrorKind::AlreadyExists => {
                Error::new(ErrorCode::WrongFileType, format!("{} is a file. Choose another name.", place.name()))
            }
            _ => Error::io(place.name(), &error),
        })
    }

    /// The absolute path of something that exists in the workspace.
    pub fn resolve(&self, path: &str) -> Result<PathBuf> {
        let place = self.place(path)?;
        let found = place.handle().and_then(|base| base.metadata(place.relative()));
        found.map_err(|error| self.failure(&place, &error))?;
        Ok(self.root.join(&place.path).components().collect())
    }

    /// The absolute path of a folder in the workspace.
    pub fn resolve_dir(&self, path: &str) -> Result<PathBuf> {
        Some(self.resolve(path)?)
            .filter(|full| full.is_dir())
            .ok_or_else(|| Error::new(ErrorCode::WrongFileType, format!("{path} is a file. Name a folder.")))
    }
}

pub(crate) fn check_size(place: &Place, size: u64, limit: u64) -> Result<()> {
    if size <= limit {
        return Ok(());
    }
    let message = format!(
        "{} has {:.1} MB, and the limit for this is {} MB. Use a command to work on it in parts.",
        place.name(),
        size as f64 / 1_048_576.0,
        limit >> 20
    );
    Err(Error::new(ErrorCode::FileTooLarge, message))
}
