//! Which shell runs a hook. Most hooks are written for bash, which a Windows machine may lack.

use belay_shell::Interpreter;

/// The shells that a machine has.
#[derive(Clone, Copy)]
pub struct Shells {
    bash: Option<Interpreter>,
    powershell: Option<Interpreter>,
}

impl Shells {
    pub fn here() -> Self {
        Self { bash: Interpreter::bash(), powershell: Interpreter::powershell() }
    }

    /// `named` is the hook's `shell`. Fails, with the cause, if the hook can't run here.
    pub fn choose(self, named: Option<&str>, command: &str) -> Result<Interpreter, &'static str> {
        if named == Some("powershell") {
            return self.powershell.ok_or("it needs PowerShell");
        }
        let needs_bash = named == Some("bash") || starts_a_script(command);
        self.bash.or(self.powershell.filter(|_| !needs_bash)).ok_or("it needs Git Bash")
    }
}

/// PowerShell would only print `"$ROOT/guard.sh"`, and the guard would seem to have passed.
fn starts_a_script(command: &str) -> bool {
    let command = command.trim_start();
    let first = match command.strip_prefix(['"', '\'']).and_then(|rest| rest.split_once(['"', '\''])) {
        Some((quoted, after)) => [quoted, after.split(char::is_whitespace).next().unwrap_or_default()].concat(),
        None => command.split_whitespace().next().unwrap_or_default().into(),
    };
    matches!(first.as_str(), "bash" | "sh") || first.ends_with(".sh") || (first.starts_with('$') && first.contains('/'))
}

#[cfg(test)]
mod tests {
    use belay_shell::Interpreter::{Bash, GitBash, PowerShell5};

    use super::Shells;

    #[test]
    fn a_hook_gets_the_shell_that_it_was_written_for_or_none() {
        let unix = Shells { bash: Some(Bash), powershell: None };
        let with_git = Shells { bash: Some(GitBash), powershell: Some(PowerShell5) };
        let stock = Shells { bash: None, ..with_git };
        let cases = [
            (unix, None, "./a.sh", Ok(Bash)),
            (unix, Some("powershell"), "Get-Date", Err("it needs PowerShell")),
            (with_git, None, r#""$ROOT"/a.sh"#, Ok(GitBash)),
            (with_git, Some("powershell"), "Get-Date", Ok(PowerShell5)),
            (stock, None, r#"python "${ROOT}/a.py""#, Ok(PowerShell5)),
            (stock, None, r#"'{"decision": "block"}'"#, Ok(PowerShell5)),
            (stock, Some("bash"), "true", Err("it needs Git Bash")),
            (stock, None, r#""$ROOT"/guard"#, Err("it needs Git Bash")),
            (stock, None, r#""${ROOT}/my hooks/run.cmd" start"#, Err("it needs Git Bash")),
            (stock, None, ".claude/a.sh", Err("it needs Git Bash")),
            (stock, None, "bash a", Err("it needs Git Bash")),
        ];
        for (shells, named, command, chosen) in cases {
            assert_eq!(shells.choose(named, command), chosen, "{command}");
        }
    }
}
