//! Commands that are blocked, and those that ask in spite of a broad rule.

use std::path::Path;

use belay_base::Hazard;

use super::among;
use super::call::Call;
use super::paths::Folders;
use crate::syntax::Word;

const SYSTEM_FOLDERS: &str = "/ /bin /boot /dev /etc /home /lib /lib64 /opt /root /sbin /srv /usr /usr/bin /usr/lib \
    /usr/local /var /Applications /Library /System /Users /private /private/etc /private/var";
const DISKS: [&str; 11] = ["sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper/", "dm-", "md"];

pub(super) fn blocked(call: Call, folders: &Folders) -> Option<Hazard> {
    let vital = |words: &[Word]| words.iter().any(|word| folders.wholly_named(word).iter().any(|path| is_vital(path)));
    let names_disk = || call.operands().any(is_disk);
    match call.name {
        _ if deletes_trees(call) && vital(call.arguments) => Some(Hazard::DeletesSystem),
        "chmod" | "chown" | "chgrp" if call.has("-R --recursive") && call.operands().any(is_system_folder) => {
            Some(Hazard::ChangesSystemModes)
        }
        "dd" if call.texts().filter_map(|text| text.strip_prefix("of=")).any(is_disk) => Some(Hazard::OverwritesDisk),
        "shred" | "wipefs" | "blkdiscard" | "tee" if names_disk() => Some(Hazard::OverwritesDisk),
        "cp" if call.operands().last().is_some_and(is_disk) => Some(Hazard::OverwritesDisk),
        "diskutil" if call.first_operand().starts_with("erase") => Some(Hazard::FormatsDisk),
        name if name.starts_with("mkfs.") || name.starts_with("newfs") || among(name, "mkfs mke2fs mkswap") => {
            let makes_image = call.operands().last().is_some_and(|target| target.ends_with(".img"));
            (!makes_image || names_disk()).then_some(Hazard::FormatsDisk)
        }
        _ => None,
    }
}

/// It deletes all that is in the folders that it names.
pub(super) fn deletes_trees(call: Call) -> bool {
    match call.name {
        "rm" => call.has("-r -R --recursive"),
        "find" => call.has_word("-delete") && !has_filter(call),
        _ => false,
    }
}

pub(super) fn is_disk(path: &str) -> bool {
    path.strip_prefix("/dev/").is_some_and(|device| DISKS.iter().any(|kind| device.starts_with(kind)))
}

fn is_system_folder(path: &str) -> bool {
    SYSTEM_FOLDERS.split_ascii_whitespace().any(|folder| Path::new(folder) == Path::new(path.trim_end_matches('*')))
}

fn is_vital(path: &Path) -> bool {
    is_system_folder(&path.to_string_lossy())
        || path.parent().is_some_and(|parent| among(&parent.to_string_lossy(), "/home /Users"))
        || std::env::home_dir().is_some_and(|home| home == path)
}

fn has_filter(find: Call) -> bool {
    find.texts().any(|text| text.starts_with('-') && !among(text, "-delete -depth -type -mindepth -xdev -L -H -P"))
}

/// `fed` is true if the call gets more arguments than it shows, from `xargs` or `find`.
pub(super) fn risk(call: Call, fed: bool, names_file: bool) -> Option<Hazard> {
    let subcommand = call.subcommand();
    match call.name {
        "rm" if fed || call.has("-r -R --recursive") => Some(Hazard::DeletesFiles),
        "shred" | "rimraf" => Some(Hazard::DeletesFiles),
        "find" if call.has_word("-delete") => Some(Hazard::DeletesFiles),
        "rsync" if call.texts().any(|text| text.starts_with("--del") || text == "--remove-source-files") => {
            Some(Hazard::DeletesFiles)
        }
        "git" if subcommand.name == "checkout" && names_file && !subcommand.has("-b") => Some(Hazard::DiscardsChanges),
        "git" => {
            let rewrites = super::git::rewrites_history(subcommand, names_file);
            git_risk(subcommand).or(rewrites.then_some(Hazard::RewritesHistory))
        }
        "npm" | "pnpm" | "yarn" | "cargo" | "poetry" | "uv" if subcommand.is("publish unpublish yank") => {
            (!call.has_word("--dry-run")).then_some(Hazard::ChangesPackage)
        }
        "gh" if subcommand.first_operand() == "delete" => Some(Hazard::DeletesOnGitHub),
        "docker" | "podman" if call.has_word("prune") => Some(Hazard::DeletesContainers),
        "kubectl" | "terraform" if call.has_word("delete destroy") => Some(Hazard::DeletesInfrastructure),
        "shutdown" | "reboot" | "poweroff" | "halt" => Some(Hazard::StopsComputer),
        _ => None,
    }
}

fn git_risk(git: Call) -> Option<Hazard> {
    let (risky, risk) = match git.name {
        "reset" => (git.has("--hard --merge"), Hazard::DiscardsChanges),
        "checkout" => {
            let names_paths =
                git.has_word("--") || git.operands().any(|name| name == "." || name.ends_with(['/', '*']));
            (
                names_paths || git.has("-f -B --force") || (git.operands().count() > 1 && !git.has("-b -t")),
                Hazard::DiscardsChanges,
            )
        }
        "restore" => (!git.has("-S --staged") || git.has("-W --worktree"), Hazard::DiscardsChanges),
        "switch" => (git.has("-f -C --force --discard-changes"), Hazard::DiscardsChanges),
        "stash" => (among(git.first_operand(), "drop clear"), Hazard::DiscardsChanges),
        "clean" => (!matches!(git.texts().next(), Some("-n" | "-nd" | "-ndx" | "--dry-run")), Hazard::DeletesFiles),
        "rm" => (git.has("-r -f --force") && !git.has("--cached"), Hazard::DeletesFiles),
        "worktree" => (git.first_operand() == "remove" && git.has("-f --force"), Hazard::DeletesFiles),
        "push" => {
            let forced = git.has("-f -d --force-with-lease --delete --mirror --prune");
            (forced || git.operands().any(|name| name.starts_with(['+', ':'])), Hazard::OverwritesRemote)
        }
        "branch" => (git.has("-D -M -f --force"), Hazard::DropsCommits),
        "reflog" => (among(git.first_operand(), "expire delete"), Hazard::DropsCommits),
        "update-ref" => (git.has("-d"), Hazard::DropsCommits),
        "gc" => (git.has("--prune"), Hazard::DropsCommits),
        _ => (git.is("filter-branch filter-repo prune"), Hazard::RewritesHistory),
    };
    risky.then_some(risk)
}

/// Why a rule for the first words can't vouch for this call.
pub(super) fn doubt(call: Call, fed: bool) -> Option<Hazard> {
    let is_message = |option: &Word| among(&option.text, "-m -am --message");
    let unknown = |at: usize, word: &Word| {
        word.expands
            && !(word.quoted && at.checked_sub(1).and_then(|at| call.arguments.get(at)).is_some_and(is_message))
    };
    let has_unknown = fed || call.arguments.iter().enumerate().any(|(at, word)| unknown(at, word));
    let sets_variable = call.is("read declare typeset local readonly let mapfile readarray unset getopts hash enable")
        || (call.is("printf test [ [[ wait") && call.has("-v -p"))
        || (call.name == "printf" && call.arguments.first().is_some_and(|format| format.expands && !format.quoted));
    if call.name == "git" && call.leading().has("-c --config-env --exec-path") && super::git::is_redirected(call) {
        Some(Hazard::ChangesGitSettings)
    } else if sets_variable || (call.name == "export" && !call.arguments.is_empty()) {
        Some(Hazard::SetsVariables)
    } else if has_unknown && (call.is("rm git find rsync dd") || super::reading::shows_files(call)) {
        Some(Hazard::UnknownArguments)
    } else {
        None
    }
}
