//! The analysis of lines for Windows's shells. No command in here is ever run.

use std::path::Path;

use belay_base::Hazard;
use belay_shell::Interpreter::{self, Bash, GitBash, PowerShell5};
use belay_shell::{Analysis, Phrase, Wildcards};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn analyse(interpreter: Interpreter, line: &str) -> Analysis {
    Analysis::for_shell(interpreter, line, Path::new("/nowhere/work"), Path::new("/nowhere/work")).unwrap()
}

/// `table` has one command a line.
#[track_caller]
fn check(interpreter: Interpreter, table: &str, holds: impl Fn(&Analysis) -> bool) {
    let lines = table.lines().map(str::trim).filter(|line| !line.is_empty());
    let wrong: Vec<_> = lines.filter(|line| !holds(&analyse(interpreter, line))).collect();
    assert!(wrong.is_empty(), "in {interpreter}: {wrong:#?}");
}

#[test]
fn what_wipes_a_drive_or_a_home_is_blocked() {
    let powershell = r#"
        Remove-Item -Recurse ~
        remove-item -r -fo '~'
        ri $HOME -Rec
        del -Recurse:$true -Path:C:\
        rm -Recurse -Force "$env:USERPROFILE\*"
        rmdir -LiteralPath ${env:ProgramFiles(x86)} -Recurse
        Remove-Item -Recurse build, 'C:\Program Files'
        Remove-Item -Recurse C:\Users\Ann\code\..
        Remove-Item -Recurse \\?\D:\
        Microsoft.PowerShell.Management\Remove-Item -Recurse \
        if ($true) { Remove-Item -Recurse C:\Windows\System32 }
        $gone = Remove-Item -Recurse C:\Users
        echo "$(Remove-Item -Recurse ~)"
        Get-ChildItem ~ -Force | Remove-Item -Recurse
        iex 'Remove-Item -Recurse ~'
        cmd /c rd /s /q "C:\Program Files"
        cmd.exe /C "echo a & del /f/s/q %SystemDrive%\*.*"
        bash -c 'rm -rf /c/Users/ann'
        format D: /q
        & 'C:\Windows\System32\FORMAT.COM' d:
        Get-Disk 1 | Clear-Disk -RemoveData
        Format-Volume -DriveLetter D
        takeown /f C:\Windows /r
        icacls C:\ /grant Everyone:F /T
    "#;
    check(PowerShell5, powershell, |analysis| analysis.blocked.is_some());
    let git_bash = r#"
        rm -rf /c
        rm -rf /c/*
        rm -rf /C/Users/Ann/
        RM.exe -rf C:/Windows
        /usr/bin/rm.exe -rf 'C:\Users\Ann'
        rm -rf "$USERPROFILE"
        rm -rf /
        env rm -r /cygdrive/d
        find /c/Users -delete
        'C:\Git\bin\bash.exe' -c 'rm -rf /c'
        cmd //c 'rd /s /q C:\'
        powershell.exe -NoProfile -ExecutionPolicy Bypass -Command 'Remove-Item -Recurse $HOME'
        format.com D:
        dd if=a of='\\.\PhysicalDrive0'
    "#;
    check(GitBash, git_bash, |analysis| analysis.blocked.is_some());
    assert!(analyse(GitBash, "r\rm -rf /c").blocked.is_some());
}

#[test]
fn ordinary_work_is_not_blocked() {
    let powershell = r#"
        Remove-Item -Recurse -Force node_modules, .\dist
        Remove-Item -Recurse C:\Users\Ann\code\app\build
        Remove-Item -Recurse "$env:TEMP\build"
        Remove-Item -Force ~\notes.txt
        Get-ChildItem ~ -Recurse -Filter *.tmp | Remove-Item
        Get-ChildItem C:\ -Recurse | Format-Table
        cmd /c rd /s /q build
        git commit -m 'Never; Remove-Item -Recurse ~'
        echo a # ; Remove-Item -Recurse ~
        dotnet format C:\
        icacls C:\Windows /T
    "#;
    check(PowerShell5, powershell, |analysis| analysis.blocked.is_none());
    assert_eq!(analyse(PowerShell5, "echo @'\nit's\nformat D:\n'@").blocked, None);
    let git_bash = "rm -rf /c/Users/ann/code/build \n rm -rf '~' '$HOME' \n rm -rf c \n find /c -name '*.pyc' -delete";
    check(GitBash, git_bash, |analysis| analysis.blocked.is_none());
    check(Bash, "rm -rf /c \n format D:", |analysis| analysis.blocked.is_none());
}

#[test]
fn a_destructive_command_is_known_by_any_of_its_names() {
    let is_risky = |analysis: &Analysis| analysis.parts.iter().any(|part| part.risk.is_some());
    check(PowerShell5, "del -Recurse build \n gci *.log | ri \n Git.exe reset --hard \n Stop-Computer", is_risky);
    check(GitBash, "GIT.EXE clean -fd \n /mingw64/bin/git.exe reset --hard \n npm.cmd publish", is_risky);
    check(PowerShell5, "Remove-Item a.txt \n git status", |analysis| !is_risky(analysis));
}

#[test]
fn a_deny_rule_catches_every_spelling() {
    let cases = [
        (GitBash, "git push", "git.exe push \n GIT push \n 'C:\\Git\\cmd\\git.exe' -C a push \n cmd //c git push"),
        (GitBash, "NPM.cmd publish", "npm publish"),
        (
            PowerShell5,
            "git push",
            "git.exe push \n & \"C:\\Program Files\\Git\\cmd\\git.exe\" push \n $a = git push 2>&1",
        ),
        (PowerShell5, "Remove-Item -Recurse", "del a -recurse \n ls | % { rm $_ -Recurse }"),
        (PowerShell5, "rm", "Remove-Item a \n cmd /c erase a"),
    ];
    for (interpreter, rule, lines) in cases {
        let (phrase, wildcards) = (Phrase::new(rule).unwrap(), format!("{}*", rule.replace(' ', "*")));
        check(interpreter, lines, |analysis| analysis.parts.iter().any(|part| phrase.occurs_in(part)));
        check(interpreter, "git status \n echo rm", |analysis| {
            !analysis.parts.iter().any(|part| phrase.occurs_in(part))
        });
        let wildcards = wildcards.replacen('*', " *", 1);
        check(interpreter, lines, |analysis| analysis.parts.iter().any(|part| Wildcards(&wildcards).occurs_in(part)));
    }
}

#[test]
fn an_allow_rule_speaks_only_for_a_line_that_bash_alone_reads() {
    let phrase = Phrase::new("npm test").unwrap();
    let is_covered =
        |analysis: &Analysis| analysis.unclear.is_none() && analysis.parts.iter().all(|part| phrase.starts(part));
    check(GitBash, "npm test \n npm.cmd test -- a \n NPM test \n timeout 5 npm test '&'", is_covered);
    let beyond = r#"
        ./npm test
        '.\npm.cmd' test
        npm TEST
        windir=.; npm test
        npm.cmd test '&whoami'
        npm.cmd test "$more"
        cmd //c npm test
        powershell -c npm test
    "#;
    check(GitBash, beyond, |analysis| !is_covered(analysis));
    assert_eq!(analyse(PowerShell5, "npm test").unclear, Some(Hazard::PowerShell));
    assert_eq!(analyse(GitBash, "pwsh -EncodedCommand bABzAA==").unclear, Some(Hazard::PowerShell));
    assert_eq!(analyse(GitBash, "echo dir | cmd").unclear, Some(Hazard::CommandPrompt));
    assert!(!is_covered(&analyse(Bash, "npm.cmd test")));
}

#[test]
fn paths_are_read_as_windows_has_them() {
    let written = |line| analyse(GitBash, line).parts.remove(0).writes.remove(0).paths;
    assert!(written("echo > /c/work/a")[0].ends_with("C:/work/a"));
    assert!(written("echo > //host/share/a").is_empty());
    assert!(!analyse(GitBash, "cat //host/share/a").parts[0].reads_inside);
}

#[test]
fn undo_learns_what_a_powershell_line_destroys() {
    let folder = tempfile::tempdir().unwrap();
    let root = belay_workspace::real_path(folder.path()).unwrap();
    let line = r"Remove-Item -Force -ErrorAction Stop data\a.db; Copy-Item -Destination b -Path c; echo x > d 2>$null";
    let footprint = Analysis::for_shell(PowerShell5, line, &root, &root).unwrap().footprint;
    assert_eq!(footprint.destroys.iter().collect::<Vec<_>>(), ["b", "d", "data/a.db"].map(Path::new));
    assert!(!footprint.is_complete);
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "cmd /c ", "iex ", "pwsh ", "bash -c ", "rm ", "ls ", "-Path:", "-r ", "(", ")", "{", "}", "$(", "${", "$a = ", "'", "\"", "’",
    "@'", "\n'@", "`", "^", "|", "&", ";", ">", "2>&", "<#", "#", "%", ",", "\r", "\n", " ", "C:\\", "..", "~", "*", "中",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 2_000, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_powershell_line_is_ever_taken_for_clear(pieces in prop::collection::vec(select(PIECES), 1..30)) {
        let root = Path::new("/nowhere/work");
        let analysis = Analysis::for_shell(PowerShell5, &pieces.concat(), root, root);
        prop_assert!(analysis.ok().is_none_or(|analysis| analysis.unclear.is_some()));
    }
}
