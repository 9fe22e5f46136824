//! The variables that a command gets.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::process::Variables;

/// Nothing may wait for a person. An editor that changes nothing makes git abort a commit and go on with a rebase.
const UNATTENDED: [(&str, &str); 14] = [
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GH_PAGER", "cat"),
    ("MANPAGER", "cat"),
    ("EDITOR", "true"),
    ("VISUAL", "true"),
    ("GIT_EDITOR", "true"),
    ("GIT_SEQUENCE_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GH_PROMPT_DISABLED", "1"),
    ("DEBIAN_FRONTEND", "noninteractive"),
    ("PYTHONUNBUFFERED", "1"),
    ("TERM", "dumb"),
];
/// The first three would make bash run something other than the line that was judged.
const DROPPED: [&str; 8] = ["BASH_ENV", "CDPATH", "BASHOPTS", "OLDPWD", "APPDIR", "APPIMAGE", "ARGV0", "OWD"];
const SYSTEM_PATH: &str = "/usr/local/sbin /usr/local/bin /usr/sbin /usr/bin /sbin /bin /usr/games /usr/local/games";

static FOR_BELAY_ALONE: Mutex<Vec<&str>> = Mutex::new(Vec::new());

/// For a variable that Belay has set for itself. Commands get it only if the user's start-up files set it too.
pub fn keep_from_commands(name: &'static str) {
    FOR_BELAY_ALONE.lock().push(name);
}

pub(crate) async fn variables(secrets: &[String]) -> Variables {
    let own = own_variables(secrets);
    let login = login::read_once(&own).await.variables.clone();
    let path = merged_path(path_of(&own), path_of(&login));
    let mut all: Variables = login.into_iter().chain(own).filter(|(name, _)| is_passed_on(name, secrets)).collect();
    all.extend(UNATTENDED.map(|(name, value)| (name.into(), value.into())));
    all.extend(path.map(|path| ("PATH".into(), path)));
    all
}

/// What `functions.sh` printed in the login shell, if that is bash.
pub(crate) async fn functions(secrets: &[String]) -> &'static [u8] {
    &login::read_once(&own_variables(secrets)).await.functions
}

/// The login shell failed, or took too long.
pub(crate) async fn lacks_login(secrets: &[String]) -> bool {
    cfg!(unix) && login::read_once(&own_variables(secrets)).await.variables.is_empty()
}

#[derive(Default)]
struct Login {
    variables: Variables,
    functions: Vec<u8>,
}

fn is_passed_on(name: &OsStr, secrets: &[String]) -> bool {
    !DROPPED.into_iter().chain(secrets.iter().map(String::as_str)).any(|dropped| name.eq_ignore_ascii_case(dropped))
}

/// An AppImage puts its own folder into search paths, where it would break other programs.
pub(crate) fn own_variables(secrets: &[String]) -> Variables {
    let image = env::var_os("APPIMAGE").and(env::var_os("APPDIR")).filter(|folder| !folder.is_empty());
    let without_image = |value: OsString| match &image {
        Some(image) if env::split_paths(&value).any(|path| path.starts_with(image)) => {
            let others = env::split_paths(&value).filter(|path| !path.starts_with(image) && *path != Path::new(""));
            env::join_paths(others).ok().filter(|others| !others.is_empty())
        }
        _ => Some(value),
    };
    let is_belays = |name: &OsStr| FOR_BELAY_ALONE.lock().iter().any(|own| name == *own);
    let passed_on = env::vars_os().filter(|(name, _)| is_passed_on(name, secrets) && !is_belays(name));
    // Windows writes `Path`, and takes both spellings for one variable.
    let usual = |name: OsString| if cfg!(windows) && name.eq_ignore_ascii_case("PATH") { "PATH".into() } else { name };
    passed_on.filter_map(|(name, value)| Some((usual(name), without_image(value)?))).collect()
}

pub(crate) fn path_of(variables: &Variables) -> Vec<PathBuf> {
    variables.get(OsStr::new("PATH")).map(|path| env::split_paths(path).collect()).unwrap_or_default()
}

/// What a terminal put in front, such as a virtual environment, stays there. A launcher's bare path does not.
fn merged_path(own: Vec<PathBuf>, login: Vec<PathBuf>) -> Option<OsString> {
    let in_front = own.iter().take_while(|folder| !crate::analysis::among(&folder.to_string_lossy(), SYSTEM_PATH));
    let mut merged = Vec::new();
    for folder in in_front.chain(&login).chain(&own) {
        // Through an empty entry, a file in the workspace could stand in for an allowed program.
        if folder.is_absolute() && !merged.contains(&folder) {
            merged.push(folder);
        }
    }
    env::join_paths(merged).ok().filter(|path| !path.is_empty())
}

#[cfg(windows)]
mod login {
    pub async fn read_once(_own: &super::Variables) -> &'static super::Login {
        static NONE: super::Login = super::Login { variables: super::Variables::new(), functions: Vec::new() };
        &NONE
    }
}

#[cfg(unix)]
mod login {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::time::Duration;

    use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
    use tokio::sync::OnceCell;

    use super::Login;
    use crate::process::{Program, Tree, Variables};

    const LIMIT: Duration = Duration::from_secs(10);
    const MAX_BYTES: u64 = 10_000_000;
    /// Start-up files may print anything, so the variables stand between two marks.
    const SCRIPT: &str = r"printf '\0%s\0' BELAY_START; /usr/bin/env -0; printf '%s\0' BELAY_END";

    /// Empty if the login shell fails or takes too long.
    pub async fn read_once(own: &Variables) -> &'static Login {
        static LOGIN: OnceCell<Login> = OnceCell::const_new();
        let read_in_time = || async {
            let found = tokio::time::timeout(LIMIT, read(own)).await.ok().flatten();
            if found.is_none() {
                tracing::warn!("the login shell gave no environment");
            }
            found.unwrap_or_default()
        };
        LOGIN.get_or_init(read_in_time).await
    }

    async fn read(own: &Variables) -> Option<Login> {
        let shell = own.get(OsStr::new("SHELL")).cloned().or_else(|| Some(which::which("bash").ok()?.into()))?;
        let is_bash = shell.as_bytes().ends_with(b"bash");
        let script = format!("{SCRIPT}\n{}", if is_bash { include_str!("functions.sh") } else { r"printf '\0'" });
        let words = [shell].into_iter().chain(["-l", "-i", "-c", &script].map(Into::into)).collect();
        let mut tree =
            Tree::spawn(Program { words, variables: own.clone(), cwd: "/".into(), one_pipe: true, placeholder: None })
                .ok()?;
        let mut entries = BufReader::new(tree.pipes().0?.take(MAX_BYTES)).split(0);
        while entries.next_segment().await.ok()?? != b"BELAY_START" {}
        let mut variables = Variables::new();
        loop {
            let entry = entries.next_segment().await.ok()??;
            match entry.iter().position(|byte| *byte == b'=') {
                Some(at) => {
                    variables.insert(OsStr::from_bytes(&entry[..at]).into(), OsStr::from_bytes(&entry[at + 1..]).into())
                }
                None => {
                    let functions = entries.next_segment().await.ok().flatten().unwrap_or_default();
                    return Some(Login { variables, functions });
                }
            };
        }
    }
}
