//! The wrappers through which Windows's shells get a line, under real shells.

use std::collections::BTreeMap;
use std::fs;

use belay_shell::{Captured, Ending, Interpreter, Line, Shell};

/// In a folder with the file `a.txt`, with `ROOT` set to it and `sent 中` as the input.
async fn run(interpreter: Interpreter, command: &str) -> Captured {
    let (folder, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("a.txt"), "inside\n").unwrap();
    let variables = BTreeMap::from([("ROOT".into(), folder.path().display().to_string())]);
    let (cwd, input) = (folder.path(), "sent 中\n".as_bytes());
    let line = Line { command, arguments: None, cwd, variables: &variables, input, limit_seconds: 90 };
    Shell::new(cwd, home.path(), &[]).pipe_in(interpreter, line).await.expect("the shell must be on the PATH")
}

/// Off Windows, the same wrapper runs under the system's bash.
#[tokio::test]
async fn git_bash_gets_a_long_line_with_every_backslash() {
    let text = format!(r#"a\\b \" 中 {}"#, "[x]".repeat(4_000));
    let line = format!("cat <<'E'\n{text}\nE\ncat - \"${{ROOT}}/a.txt\"; echo \"[$BELAY_COMMAND]\"; exit 3");
    let ran = run(Interpreter::GitBash, &line).await;
    assert_eq!((ran.stdout, ran.ending), (format!("{text}\nsent 中\ninside\n[]\n"), Ending::Exited { code: 3 }));
}

#[tokio::test]
#[cfg_attr(not(windows), ignore = "needs `pwsh` on the PATH, such as conda-forge's `powershell`")]
async fn powershell_keeps_the_output_and_the_status_of_a_line() {
    // A line, its status, and a part of its output and of its errors.
    let cases = [
        ("Get-Item a.txt, nope | Select-Object Name", 1, "a.txt", "nope"),
        ("Get-Location; echo hello; no-such-program", 1, "hello", "no-such-program"),
        ("Get-Item a.txt | Select-Object Name; exit 3", 3, "a.txt", ""),
        ("Get-Item a.txt | Select-Object Name; throw 'broken'", 1, "a.txt", "broken"),
        ("Get-Item nope; echo \"went on\" # to the end", 0, "went on", "nope"),
        ("echo (", 1, "", "')'"),
        ("echo early; return", 0, "early", ""),
        ("node -e 'process.stdin.pipe(process.stdout); process.exitCode = 2'", 2, "sent 中", ""),
        ("Get-Content ${ROOT}/a.txt", 0, "inside", ""),
        ("Get-Content \"$ROOT/a.txt\"", 0, "inside", ""),
        ("echo 中 > b.txt; node -p 'fs.readFileSync(process.argv[1]).toString()' b.txt", 0, "中", ""),
    ];
    let mut interpreters = vec![Interpreter::powershell().unwrap_or(Interpreter::PowerShell7)];
    interpreters.extend(cfg!(windows).then_some(Interpreter::PowerShell5));
    for interpreter in interpreters {
        for (line, code, output, errors) in cases {
            let Captured { stdout, stderr, ending } = run(interpreter, line).await;
            let is_right = ending == Ending::Exited { code } && stdout.contains(output) && stderr.contains(errors);
            assert!(is_right, "{interpreter}: {line}\n{ending:?}\n{stdout}\n{stderr}");
        }
    }
}
