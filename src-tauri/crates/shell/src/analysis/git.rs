//! Which of git's commands the `git` level serves.

use super::among;
use super::call::Call;
use super::reading::git_only_reads;
use crate::Access;

/// These write in `.git`, and may write the project's files.
const ON_FILES: &str = "am apply bisect checkout cherry-pick merge mv rebase reset restore revert rm stash switch";
const ON_HISTORY: &str = "add branch commit notes tag update-index update-ref";
/// These need the network, or write git's hooks or configuration.
const OUTWARD: &str = "config fetch filter-branch filter-repo gc lfs prune pull push reflog remote submodule worktree";

/// `git` is the call from its subcommand on.
pub(super) fn needs(git: Call) -> Access {
    let sets_up_tracking = git.is("branch checkout switch") && git.has("-t -u --track --set-upstream-to");
    let reports = git.is("lfs submodule") && among(git.first_operand(), "ls-files status summary");
    if git_only_reads(git) || reports || (git.is("apply") && !git.has("-3 --cached --index")) {
        Access::Default
    } else if git.is(OUTWARD) || sets_up_tracking || (git.is("branch") && git.has("-m -M --move")) {
        Access::Full
    } else if git.is(ON_FILES) || git.is(ON_HISTORY) {
        Access::Git
    } else {
        Access::Default
    }
}

pub(super) fn writes_files(subcommand: &str) -> bool {
    among(subcommand, ON_FILES)
}

pub(super) fn may_commit(subcommand: &str) -> bool {
    among(subcommand, "am cherry-pick commit merge revert")
}

pub(super) fn is_plain_variable(assignment: &str) -> bool {
    ["GIT_AUTHOR_", "GIT_COMMITTER_"].iter().any(|start| assignment.starts_with(start))
        || among(assignment, "GIT_EDITOR=true GIT_EDITOR=:")
}

/// Another repository, or settings that could run a program. A name for the commit is neither.
pub(super) fn is_redirected(call: Call) -> bool {
    let mut options = call.leading().texts();
    while let Some(option) = options.next() {
        let is_plain = match option {
            "-C" => options.next().is_some(),
            "-c" => options.next().is_some_and(|it| it.starts_with("user.name=") || it.starts_with("user.email=")),
            other => among(other, "-P --no-pager --no-optional-locks --literal-pathspecs"),
        };
        if !is_plain {
            return true;
        }
    }
    false
}

/// Of those that the `git` level serves: it can leave commits that no branch or tag has.
pub(super) fn rewrites_history(git: Call, names_file: bool) -> bool {
    match git.name {
        "commit" => git.has("--amend"),
        "rebase" => !git.has("--continue"),
        "am" | "cherry-pick" | "revert" => git.has("--abort"),
        "branch" => git.has("-C"),
        "notes" => git.has("-f --force") || git.has_word("remove prune"),
        "switch" => git.has("--force-create"),
        "reset" => {
            let mut before_paths = git.texts().take_while(|text| *text != "--").filter(|text| !text.starts_with('-'));
            !names_file
                && !git.has_word("--")
                && before_paths.any(|name| !among(name, "HEAD .") && !name.ends_with('/'))
        }
        "tag" => git.has("-d -f --delete --force"),
        _ => git.is("update-ref"),
    }
}
