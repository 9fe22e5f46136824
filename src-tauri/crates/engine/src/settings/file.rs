//! Reads `settings.json`, and changes single values in it. Comments and layout stay.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result};
use belay_storage::Lock;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Settings, parse};

const MAX_BYTES: u64 = 5_000_000;
const LOCK_LIMIT: Duration = Duration::from_secs(10);

pub(crate) struct SettingsFile(PathBuf);

/// The file's tree, open for changes. A path is the keys from the root to a value.
pub(crate) struct Edit(CstObject);

impl SettingsFile {
    pub fn new(home: &Path) -> Self {
        Self(home.join("settings.json"))
    }

    pub fn read(&self) -> Result<Settings> {
        parse(&self.0, &self.decode(&self.bytes()?)?)
    }

    /// A file with a mistake is left alone, and so is one that the change would give a mistake.
    pub fn edit(&self, change: impl FnOnce(&Edit)) -> Result<()> {
        let _lock = Lock::wait(&self.0.with_file_name("locks").join("settings"), LOCK_LIMIT)?;
        let bytes = self.bytes()?;
        let before = self.decode(&bytes)?;
        parse::<Settings>(&self.0, &before)?;
        let tree = CstRootNode::parse(&before, &ParseOptions::default()).map_err(Error::internal)?;
        change(&Edit(tree.object_value_or_set()));
        let mut after = tree.to_string();
        if after == before {
            return Ok(());
        }
        parse::<Settings>(&self.0, &after)?;
        if encoding_rs::Encoding::for_bom(&bytes).is_some() {
            after.insert(0, '\u{feff}');
        }
        self.replace(&after).map_err(|error| Error::io(self.0.display(), &error))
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

    fn replace(&self, text: &str) -> io::Result<()> {
        // People link this file into a dotfiles repository, and the link must stay.
        let target = fs::canonicalize(&self.0).unwrap_or_else(|_| self.0.clone());
        let mut next = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        next.write_all(text.as_bytes())?;
        if let Ok(old) = fs::metadata(&target) {
            fs::copy(&target, self.0.with_extension("json.previous"))?;
            next.as_file().set_permissions(old.permissions())?;
        }
        next.as_file().sync_all()?;
        next.persist(&target).map(drop).map_err(|failed| failed.error)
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

impl Edit {
    /// Null removes the key. An object is merged key by key, so the comments inside it stay.
    pub fn set(&self, path: &[&str], value: impl Serialize) {
        if let Some((key, parents)) = path.split_last() {
            set(&self.object(parents), key, &serde_json::to_value(value).unwrap_or_default());
        }
    }

    /// Adds `item` to a list, unless it is there.
    pub fn add(&self, path: &[&str], item: impl Serialize) {
        let (Some((key, parents)), Ok(item)) = (path.split_last(), serde_json::to_value(item)) else { return };
        let list = self.object(parents).array_value_or_set(key);
        if !list.elements().iter().any(|element| element.to_serde_value().as_ref() == Some(&item)) {
            list.append(input(&item));
        }
    }

    pub fn remove_where<T: DeserializeOwned>(&self, path: &[&str], unwanted: impl Fn(T) -> bool) {
        self.elements_where(path, unwanted).into_iter().for_each(CstNode::remove);
    }

    /// Sets one key in some of a list's objects.
    pub fn set_where<T: DeserializeOwned>(
        &self,
        path: &[&str],
        wanted: impl Fn(T) -> bool,
        key: &str,
        value: impl Serialize,
    ) {
        let value = serde_json::to_value(value).unwrap_or_default();
        self.elements_where(path, wanted)
            .iter()
            .filter_map(CstNode::as_object)
            .for_each(|object| set(&object, key, &value));
    }

    fn elements_where<T: DeserializeOwned>(&self, path: &[&str], wanted: impl Fn(T) -> bool) -> Vec<CstNode> {
        let list = path.split_last().and_then(|(key, parents)| {
            parents.iter().try_fold(self.0.clone(), |object, key| object.object_value(key))?.array_value(key)
        });
        let mut elements = list.map(|list| list.elements()).unwrap_or_default();
        elements.retain(|element| {
            element.to_serde_value().and_then(|value| serde_json::from_value(value).ok()).is_some_and(&wanted)
        });
        elements
    }

    /// Moves the object at `from` into the one at `to`. Lists are joined, and other values at `to` stay.
    pub fn merge_into(&self, from: &[&str], to: &[&str]) {
        let Some((key, parents)) = from.split_last() else { return };
        let parent = parents.iter().try_fold(self.0.clone(), |object, key| object.object_value(key));
        let Some(property) = parent.and_then(|parent| parent.get(key)) else { return };
        self.merge(to, &property.to_serde_value().unwrap_or_default());
        property.remove();
    }

    fn merge(&self, path: &[&str], value: &Value) {
        match (value, path.split_last()) {
            (Value::Object(fields), _) => {
                fields.iter().for_each(|(key, field)| self.merge(&[path, &[key.as_str()]].concat(), field));
            }
            (Value::Array(items), _) => items.iter().for_each(|item| self.add(path, item)),
            (_, Some((key, parents))) if self.object(parents).get(key).is_none() => self.set(path, value),
            _ => {}
        }
    }

    fn object(&self, path: &[&str]) -> CstObject {
        path.iter().fold(self.0.clone(), |object, key| object.object_value_or_set(key))
    }
}

fn set(object: &CstObject, key: &str, value: &Value) {
    match (object.get(key), object.object_value(key), value) {
        (None, _, Value::Null) => {}
        (None, ..) => drop(object.append(key, input(value))),
        (Some(property), _, Value::Null) => property.remove(),
        (Some(property), ..) if property.to_serde_value().as_ref() == Some(value) => {}
        // Inside `extraBody` a null is a value, so an object that holds one is written whole.
        (_, Some(old), Value::Object(new)) if !new.values().any(Value::is_null) => {
            let gone = |name: String| !new.contains_key(&name);
            old.properties()
                .into_iter()
                .filter(|old| old.decoded_name().is_some_and(gone))
                .for_each(|old| old.remove());
            new.iter().for_each(|(key, value)| set(&old, key, value));
        }
        (Some(property), ..) => property.set_value(input(value)),
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
