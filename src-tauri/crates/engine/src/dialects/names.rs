//! Which agent's names for tools a hook expects.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use belay_agent::hooks::{Dialect, OwnNames};
use belay_base::pattern;
use regex::Regex;
use serde::Deserialize;

use super::tools::OtherAgent;
use crate::settings::read_text;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Names {
    Belay,
    Claude,
    Gemini,
}

impl Names {
    /// These first. A matcher that fits only another's names gets those.
    pub(super) fn dialects(self) -> Vec<&'static dyn Dialect> {
        match self {
            Self::Belay => vec![&OwnNames, &OtherAgent::Claude],
            Self::Claude => vec![&OtherAgent::Claude, &OwnNames],
            Self::Gemini => vec![&OtherAgent::Gemini, &OwnNames],
        }
    }
}

/// For a hook in Belay's own settings or in a plugin, which may be written for either: by the words in its `line`,
/// and in the scripts that this names. `otherwise` is for one that has none of them.
pub(super) fn guess_names(line: &str, variables: &BTreeMap<String, String>, root: &Path, otherwise: Names) -> Names {
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:"[^"]*"|'[^']*'|[^\s;&|<>"'])+"#));
    static BELAYS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"execute_command|replace_in_file|["'|](write|read)_file|(write|read)_file[|)]"#));
    static CLAUDES: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"file_path|new_string|["'|=] ?(Bash|Edit|MultiEdit|Write|Read)\b|\b(Bash|Edit|Write|Read)[|)]"#)
    });
    let folder = root.display().to_string();
    let mut values: Vec<_> = variables.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    values.extend([("CLAUDE_PROJECT_DIR", folder.as_str()), ("BELAY_PROJECT_DIR", &folder)]);
    let home = std::env::home_dir().unwrap_or_default().display().to_string();
    values.push(("HOME", &home));
    let mut text = line.to_owned();
    for word in WORD.find_iter(line) {
        let mut path = word.as_str().replace(['"', '\''], "").replacen("~/", "$HOME/", 1);
        for (name, value) in &values {
            path = path.replace(&format!("${{{name}}}"), value).replace(&format!("${name}"), value);
        }
        // Not a log that the hook writes, which has whichever names it was told.
        let is_script = |script: &String| script.starts_with("#!") || has_script_ending(Path::new(&path));
        text.extend(read_text(&root.join(&path)).ok().filter(is_script));
    }
    if BELAYS.is_match(&text) {
        Names::Belay
    } else if CLAUDES.is_match(&text) {
        Names::Claude
    } else {
        otherwise
    }
}

pub(crate) fn has_script_ending(path: &Path) -> bool {
    const ENDINGS: [&str; 15] =
        ["sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "pl", "php", "ps1", "cmd", "bat"];
    path.extension().is_some_and(|ending| ENDINGS.iter().any(|known| ending == *known))
}
