//! The policy alone. No command in here is ever run.
#![cfg(unix)]

mod commands;
mod modes;

use std::fs;
use std::sync::Arc;

use belay_agent::policy::{Judgement, Mode, Policy, Verdict};
use belay_base::ErrorCode;
use belay_shell::Access;
use belay_tools::{CommandPlan, Effect};
use belay_workspace::FileSystemService;
use serde_json::Value;
use tempfile::TempDir;

const DENIED: Verdict = Verdict::Refuse(ErrorCode::Denied);

struct Desk {
    policy: Policy,
    files: FileSystemService,
    _folder: TempDir,
}

impl Desk {
    fn new(mode: Mode, permissions: Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (root, home) = (folder.path().join("work"), folder.path().join("home"));
        for path in
            [".env", ".env.example", "a.txt", "keep.txt", "src/main.rs", "sub/tls.key", "private/a.txt", ".git/config"]
        {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), "x\n").unwrap();
        }
        std::os::unix::fs::symlink(".env", root.join("innocent")).unwrap();
        std::os::unix::fs::symlink(".git/config", root.join("settings")).unwrap();
        fs::create_dir(&home).unwrap();
        let files = FileSystemService::open(&root, &home).unwrap();
        let permissions = serde_json::from_value(permissions).unwrap();
        Self { policy: Policy { mode, permissions, sandbox: true, root: files.root().into() }, files, _folder: folder }
    }

    fn command(&self, line: &str) -> Judgement {
        self.command_with(line, None)
    }

    fn command_with(&self, line: &str, access: Option<Access>) -> Judgement {
        let plan = CommandPlan { access, ..CommandPlan::new(line, None, &self.files).unwrap() };
        self.policy.judge("execute_command", &Effect::Command(Arc::new(plan)))
    }

    fn edit(&self, path: &str) -> Judgement {
        self.policy.judge("write_file", &Effect::Edit([self.files.plan_write(path, "y\n").unwrap()].into()))
    }

    fn read(&self, path: &str) -> Judgement {
        self.policy.judge("read_file", &Effect::Read(self.files.readable(path).unwrap().names()))
    }

    #[track_caller]
    fn check<'a>(&self, verdict: Verdict, lines: impl IntoIterator<Item = &'a str>) {
        let judged = lines.into_iter().map(|line| (line, self.command(line)));
        let wrong = judged.filter(|(_, judgement)| judgement.verdict != verdict);
        let wrong: Vec<_> = wrong.map(|(line, judgement)| format!("{line} => {}", judgement.reason)).collect();
        assert!(wrong.is_empty(), "not {verdict:?} in {} mode: {wrong:#?}", self.policy.mode);
    }
}

/// A table has one command a line, and `⏎` for a line break within one.
fn rows(table: &str) -> Vec<&'static str> {
    table.lines().filter(|line| !line.is_empty()).map(|line| &*line.replace('⏎', "\n").leak()).collect()
}
