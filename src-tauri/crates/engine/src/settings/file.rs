//! Reads `settings.json`, and changes single values in it. Comments and layout stay.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result};
use belay_storage::Lock;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;

use super::parse::check_change;
use super::{Edit, Settings, comments, parse, salvage};

const MAX_BYTES: u64 = 5_000_000;
const LOCK_LIMIT: Duration = Duration::from_secs(10);

pub(crate) struct SettingsFile(PathBuf);

impl SettingsFile {
    pub fn new(home: &Path) -> Self {
        Self(home.join("settings.json"))
    }

    pub fn read(&self) -> Result<Settings> {
        parse(&self.0, &self.decode(&self.bytes()?)?)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// For a file with a mistake: the defaults, with the theme and the language if they can be made out.
    pub fn salvage(&self) -> Settings {
        let bytes = self.bytes().unwrap_or_default();
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let theme = salvage::value_of(&text, "theme").unwrap_or_default();
        Settings { theme, language: salvage::value_of(&text, "language").unwrap_or_default(), ..Settings::default() }
    }

    /// A file with a mistake is left alone, and so is one that the change would give a mistake.
    pub fn edit(&self, change: impl FnOnce(&Edit)) -> Result<()> {
        let _lock = Lock::wait(&self.0.with_file_name("locks").join("settings"), LOCK_LIMIT)?;
        let bytes = self.bytes()?;
        let before = self.decode(&bytes)?;
        parse::<Settings>(&self.0, &before)?;
        let tree = CstRootNode::parse(&before, &ParseOptions::default()).map_err(Error::internal)?;
        change(&Edit(tree.object_value_or_set()));
        let mut after = comments::with_all_of(&before, &tree.to_string());
        if after == before {
            return Ok(());
        }
        check_change(&after)?;
        if encoding_rs::Encoding::for_bom(&bytes).is_some() {
            after.insert(0, '\u{feff}');
        }
        let failed = |error| Error::io(self.0.display(), &error);
        let (next, target) = self.write_beside(&after).map_err(failed)?;
        // An editor does not take the lock.
        if self.bytes()? != bytes {
            let message = format!("{} was changed just now, so this was not saved. Try again.", self.0.display());
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        next.persist(target).map(drop).map_err(|refused| failed(refused.error))
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        if fs::metadata(&self.0).is_ok_and(|file| file.len() > MAX_BYTES) {
            return Err(self.invalid("is larger than 5 MB. Shorten it"));
        }
        match fs::read(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            read => read.map_err(|error| Error::io(self.0.display(), &error)),
        }
    }

    fn decode(&self, bytes: &[u8]) -> Result<String> {
        let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
        if damaged { Err(self.invalid("is not UTF-8. Save it as UTF-8")) } else { Ok(text.into()) }
    }

    fn invalid(&self, what: &str) -> Error {
        Error::new(ErrorCode::InvalidSettings, format!("{} {what}.", self.0.display()))
    }

    /// Gives the new file, and the path that it is to take.
    fn write_beside(&self, text: &str) -> io::Result<(tempfile::NamedTempFile, PathBuf)> {
        // People link this file into a dotfiles repository, and the link must stay.
        let target = fs::canonicalize(&self.0).unwrap_or_else(|_| self.0.clone());
        let mut next = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        next.write_all(text.as_bytes())?;
        if let Ok(old) = fs::metadata(&target) {
            fs::copy(&target, self.0.with_extension("json.previous"))?;
            next.as_file().set_permissions(old.permissions())?;
        }
        next.as_file().sync_all()?;
        Ok((next, target))
    }
}

/// A configuration file of the user's, outside any workspace.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let failure = |error| Error::io(path.display(), &error);
    let file = fs::metadata(path).map_err(failure)?;
    if !file.is_file() || file.len() > MAX_BYTES {
        return Err(Error::new(
            ErrorCode::InvalidSettings,
            format!("{} must be a file of up to 5 MB.", path.display()),
        ));
    }
    Ok(belay_workspace::decode(&fs::read(path).map_err(failure)?).into())
}
