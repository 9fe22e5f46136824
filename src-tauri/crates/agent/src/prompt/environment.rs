//! The opening facts: where the model is, and what it would otherwise spend its first calls on.

use belay_base::text::clip;
use belay_shell::Interpreter;
use belay_workspace::FileSystemService;

use super::build_facts::build_facts;
use super::git_facts::GitFacts;
use super::listing::is_plain;
use super::outline::outline;

const MAX_BRANCH_BYTES: usize = 60;

/// Without `git`, for want of room, the build is left out too.
pub(super) fn environment(files: &FileSystemService, git: Option<GitFacts>, outline_bytes: usize) -> String {
    let build = git.is_some().then(|| build_facts(files));
    let GitFacts { status, commits } = git.unwrap_or_default();
    let shell = shell(Interpreter::here());
    let outline = outline(files, outline_bytes);
    let facts = [
        ("Workspace", Some(files.root().display().to_string())),
        ("System", Some(format!("{}, with {shell} as the shell", std::env::consts::OS))),
        ("Date", Some(jiff::ZonedDateTime::now().date().to_string())),
        ("Git branch", files.git_branch().map(|name| branch(&name))),
        ("Git status at the start", status),
        ("Last commits", commits),
        ("Build and test", build),
        ("Contents", Some(if outline.is_empty() { "none".into() } else { outline })),
    ];
    let mut text = String::from("# Environment\n");
    for (name, fact) in facts {
        if let Some(fact) = fact.filter(|fact| !fact.is_empty()) {
            text += &format!("- {name}: {fact}\n");
        }
    }
    text
}

/// Without the workspace's own path, from which a small model makes wrong ones.
pub(super) fn contents(files: &FileSystemService, outline_bytes: usize) -> String {
    let outline = outline(files, outline_bytes);
    let shell = match Interpreter::here() {
        Interpreter::Bash => String::new(),
        other => format!(" Commands run in {}.", shell(other)),
    };
    format!("The project has: {}.{shell}\n", if outline.is_empty() { "no files" } else { &outline })
}

/// A small model gets only the first sentence about each tool, so the one trap is named here too.
fn shell(interpreter: Interpreter) -> String {
    let trap = if interpreter == Interpreter::PowerShell5 { " (no && or ||)" } else { "" };
    format!("{interpreter}{trap}")
}

fn branch(name: &str) -> String {
    if is_plain(name) {
        return clip(name, MAX_BRANCH_BYTES).into();
    }
    format!("\"{}\"", clip(&name.escape_debug().to_string(), MAX_BRANCH_BYTES / 2))
}
