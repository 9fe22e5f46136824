//! Telling paths apart by name.

use std::path::Path;

use belay_base::{Error, ErrorCode, Result};
use globset::{GlobBuilder, GlobSet};

use crate::forms::{composed, composed_path};

const MAX_PATTERN_BYTES: usize = 2_000;

/// A glob of relative paths. One with no `/` in it matches a name at any depth, as in `.gitignore`.
/// Brackets also stand for themselves, since web frameworks name folders like `[lang]`.
#[derive(Clone, Debug)]
pub struct PathPattern(GlobSet);

impl PathPattern {
    pub fn new(pattern: &str) -> Result<Self> {
        let invalid = |cause: &dyn std::fmt::Display| {
            Error::new(
                ErrorCode::InvalidArguments,
                format!("That is no valid glob: {cause}. Write it like `src/**/*.rs`."),
            )
        };
        if pattern.len() > MAX_PATTERN_BYTES {
            return Err(invalid(&"it is longer than 2,000 bytes"));
        }
        let pattern = composed(pattern.trim_end_matches('/'));
        let anchored = match pattern.contains('/') {
            true => pattern.trim_start_matches("./").trim_start_matches('/').to_owned(),
            false => format!("**/{pattern}"),
        };
        let build = |glob: &String| {
            GlobBuilder::new(glob)
                .literal_separator(true)
                .case_insensitive(cfg!(any(windows, target_os = "macos")))
                .build()
        };
        let (folders, name) = anchored.rsplit_once('/').unwrap_or(("", &anchored));
        let start = if folders.is_empty() { String::new() } else { literal(folders) + "/" };
        let mut readings = vec![anchored.clone(), format!("{start}{name}"), start + &literal(name)];
        readings.dedup();
        let globs: Vec<_> = readings.iter().filter_map(|reading| build(reading).ok()).collect();
        if globs.is_empty() {
            build(&anchored).map_err(|error| invalid(error.kind()))?;
        }
        GlobSet::new(globs).map(Self).map_err(|error| invalid(error.kind()))
    }

    pub fn is_glob(text: &str) -> bool {
        text.contains(['*', '?', '[', '{'])
    }

    pub fn matches(&self, path: &Path) -> bool {
        self.0.is_match(composed_path(path))
    }

    /// Matches `path` or a folder that holds it.
    pub fn covers(&self, path: &Path) -> bool {
        path.ancestors().any(|path| !path.as_os_str().is_empty() && self.matches(path))
    }
}

/// The glob in which brackets, and braces that offer no choice, are parts of names.
fn literal(glob: &str) -> String {
    let escaped = |name: &str| {
        let is_paired = |open, close| name.matches(open).count() == name.matches(close).count();
        let has_brackets = is_paired('[', ']') && !name.contains('\\');
        let has_braces = is_paired('{', '}') && !name.contains([',', '\\']);
        let one = |c| match c {
            '[' | ']' if has_brackets => format!("[{c}]"),
            '{' | '}' if has_braces => format!("[{c}]"),
            _ => c.to_string(),
        };
        name.chars().map(one).collect::<String>()
    };
    glob.split('/').map(escaped).collect::<Vec<_>>().join("/")
}

/// A listing's pattern: a glob, or else part of the name.
pub(crate) struct NameFilter {
    globs: Vec<PathPattern>,
    part: String,
}

impl NameFilter {
    pub fn new(pattern: Option<&str>) -> Result<Self> {
        Self::with_readings(pattern, |glob| Ok(vec![PathPattern::new(glob)?]))
    }

    /// `readings` gives the globs that a pattern with wildcards stands for.
    pub fn with_readings(pattern: Option<&str>, readings: impl Fn(&str) -> Result<Vec<PathPattern>>) -> Result<Self> {
        let pattern = pattern.unwrap_or_default();
        let globs =
            if PathPattern::is_glob(pattern) || pattern.contains('/') { readings(pattern)? } else { Vec::new() };
        Ok(Self { globs, part: composed(pattern).to_lowercase() })
    }

    /// A name like `[id].tsx` reads as a glob too, so it is tried both ways.
    pub fn matches(&self, path: &Path) -> bool {
        self.globs.iter().any(|glob| glob.matches(path)) || lower_name(path).contains(&self.part)
    }
}

/// Whether a file of this name usually holds keys or passwords.
pub fn is_secret(path: &Path) -> bool {
    let name = lower_name(path);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if matches!(extension, "example" | "sample" | "template" | "dist" | "pub" | "md") {
        return false;
    }
    name.starts_with(".env.")
        || matches!(extension, "env" | "envrc" | "pem" | "key" | "p12" | "pfx" | "ppk" | "jks" | "keystore")
        || matches!(name.as_str(), ".netrc" | ".pgpass" | ".pypirc" | ".git-credentials")
        || (extension.is_empty()
            && ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].iter().any(|key| name.starts_with(key)))
}

fn lower_name(path: &Path) -> String {
    composed(&path.file_name().unwrap_or_default().to_string_lossy()).to_lowercase()
}
