//! The shell that reads a command line, and how the line gets to it.

mod installed;

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use belay_base::Platform;
use installed::Installed;

use crate::process::Variables;
use crate::syntax::is_name;

/// On Windows the line travels in this variable. As an argument it would meet each shell's own rules for quotes, and
/// Git Bash would halve its backslashes and cut it at 8 kB.
const LINE: &str = "BELAY_COMMAND";
const GIT_BASH_SCRIPT: &str = r#"eval "unset BELAY_COMMAND; $BELAY_COMMAND""#;
/// It has no double quote, which PowerShell 5.1 could lose.
const POWERSHELL_SCRIPT: &str = include_str!("run.ps1");
/// Without `Bypass`, a stock Windows refuses `npm`, which is a PowerShell script.
const POWERSHELL_OPTIONS: [&str; 5] = ["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command"];

static INSTALLED: LazyLock<Installed> = LazyLock::new(|| match Platform::HERE {
    Platform::Windows => Installed::find(|name| std::env::var_os(name), Path::is_file),
    Platform::Linux | Platform::MacOs => Installed::default(),
});

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpreter {
    /// On Linux and macOS.
    #[default]
    Bash,
    GitBash,
    PowerShell7,
    PowerShell5,
}

impl Interpreter {
    /// It stays the same until Belay quits, so a line is run by the shell for which it was judged.
    pub fn here() -> Self {
        Self::bash().or(Self::powershell()).unwrap_or_default()
    }

    /// None on a Windows without Git Bash.
    pub fn bash() -> Option<Self> {
        INSTALLED.bash(Platform::HERE)
    }

    /// None but on Windows.
    pub fn powershell() -> Option<Self> {
        INSTALLED.powershell(Platform::HERE)
    }

    pub fn is_powershell(self) -> bool {
        matches!(self, Self::PowerShell7 | Self::PowerShell5)
    }

    pub(crate) fn is_on_windows(self) -> bool {
        self != Self::Bash
    }

    /// The words that run `line`. It may use the variables `named` as bash would, as in `${NAME}`.
    pub(crate) fn words(self, line: &str, named: &[&str], variables: &mut Variables) -> Vec<OsString> {
        let program = INSTALLED.program(self).unwrap_or_else(|| self.on_the_path(variables));
        let mut words = vec![program.into()];
        match self {
            Self::Bash => words.extend(["-c", "--", line].map(Into::into)),
            Self::GitBash => {
                // It has its own spelling of the folder.
                variables.remove(OsStr::new("PWD"));
                variables.insert(LINE.into(), line.into());
                words.extend(["-c", GIT_BASH_SCRIPT].map(Into::into));
            }
            Self::PowerShell7 | Self::PowerShell5 => {
                // The empty line ends a statement that a last backtick would continue.
                variables.insert(LINE.into(), format!("{line}\n\n$BelayWorked = $?").into());
                let mut script = String::new();
                for name in named.iter().filter(|name| is_name(name)) {
                    script += &format!("Set-Variable {name} $env:{name} -ErrorAction Ignore\n");
                }
                words.extend(POWERSHELL_OPTIONS.map(Into::into));
                words.push((script + POWERSHELL_SCRIPT).into());
            }
        }
        words
    }

    fn on_the_path(self, variables: &Variables) -> PathBuf {
        let (name, otherwise) = if self.is_powershell() { ("pwsh", "powershell.exe") } else { ("bash", "/bin/sh") };
        which::which_in(name, variables.get(OsStr::new("PATH")), "/").unwrap_or(otherwise.into())
    }
}

impl fmt::Display for Interpreter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Bash => "bash",
            Self::GitBash => "Git Bash",
            Self::PowerShell7 => "PowerShell 7",
            Self::PowerShell5 => "Windows PowerShell 5.1",
        })
    }
}

/// Git's, for a bare `bash` or `sh` on Windows. The `bash` on the `PATH` there starts a Linux of its own.
pub(crate) fn in_place_of(program: &str) -> Option<PathBuf> {
    INSTALLED.in_place_of(program)
}
