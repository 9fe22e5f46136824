//! Commands that only read.

use super::among;
use super::call::Call;
use crate::syntax::Word;

/// These never open the files that they name.
const NAME_ONLY: &str = ": [ [[ basename cd df dirname du echo false id ls nproc popd printf pushd pwd readlink \
    realpath seq sleep stat test tr true type uname which whoami";
const SHOW_FILES: &str = "cat cksum cmp column comm cut diff egrep fgrep fold grep head hexdump jq md5sum nl od paste \
    rev sha1sum sha256sum shasum strings tac tail wc";
/// These show files too, and have options that write or run something.
const SHOW_AND_MORE: &str = "awk base64 less more rg sed sort uniq xxd";
const GIT_QUERIES: &str = "blame cat-file check-ignore describe diff diff-tree grep log ls-files ls-tree merge-base \
    name-rev rev-list rev-parse shortlog show show-ref status version";

pub(super) fn shows_files(call: Call) -> bool {
    call.is(SHOW_FILES) || call.is(SHOW_AND_MORE)
}

pub(super) fn opens_files(call: Call) -> bool {
    match call.name {
        "git" => !call.subcommand().is("check-ignore status ls-files rm"),
        "find" => call.has_word("-exec -execdir"),
        _ => !call.is(NAME_ONLY) && !call.is("touch chmod mkdir rm"),
    }
}

/// Whether it prints lines of every file in a folder, hidden ones included.
pub(super) fn searches_folders(call: Call) -> bool {
    match call.name {
        "grep" | "egrep" | "fgrep" => call.has("-r -R --recursive") && !call.has("-l -L -c -q --include --exclude"),
        "rg" => call.has("-u -. --hidden") && !call.has("-l -g -t --files --glob --type"),
        _ => false,
    }
}

pub(super) fn only_reads(call: Call) -> bool {
    match call.name {
        _ if call.is(NAME_ONLY) || call.is(SHOW_FILES) => true,
        // Its second operand is written.
        "uniq" if call.arguments.iter().any(|word| word.glob || word.expands) => false,
        _ if may_hide_an_option(call) => false,
        "git" => git_only_reads(call.subcommand()),
        "find" => !call.has_word("-delete -fls -fprint -fprint0 -fprintf"),
        "rg" => !call.has("-z --pre --hostname-bin --search-zip"),
        "sort" => !call.has("-o --output --compress-program"),
        "tree" => !call.has("-o -R"),
        "file" => !call.has("-C --compile"),
        "uniq" => call.operands().count() < 2 && !call.has_word("- --"),
        "date" => call.texts().all(|text| text.starts_with('+') || text == "-u"),
        "command" => call.has("-v -V"),
        "sed" => {
            let prints_lines =
                |script: &str| script.chars().all(|next| next.is_ascii_digit() || ",;$pq".contains(next));
            prints_lines(call.first_operand()) && call.texts().all(|text| text == "-n" || !text.starts_with('-'))
        }
        _ => false,
    }
}

/// A file can be named `-i`, and a variable can hold anything.
fn may_hide_an_option(call: Call) -> bool {
    let starts_plainly = |word: &Word| !word.text.starts_with(['-', '*', '?', '[', '{', '$', '`']);
    let is_known =
        |word: &Word| !(word.glob || word.expands) || (starts_plainly(word) && (word.quoted || !word.expands));
    !call.arguments.iter().take_while(|word| word.text != "--").all(is_known)
}

/// It prints its arguments or filters its input, provided that it names no file.
pub(super) fn is_filter(call: Call) -> bool {
    call.is(": echo false printf pwd sleep true tr")
        || (call.is("cat head tail wc sort uniq") && call.operands().all(|text| text.parse::<u32>().is_ok()))
        || (call.name == "grep"
            && call.operands().count() == 1
            && !call.has("-r -R -d -f -e --recursive --file --regexp"))
}

pub(super) fn git_only_reads(git: Call) -> bool {
    let action = git.first_operand();
    match git.name {
        "branch" | "tag" => {
            let listing = "-a -r -v -vv -l -n --all --list --show-current --contains --merged --no-merged --remotes";
            git.texts().all(|text| !text.starts_with('-') || among(text, listing) || text.starts_with("--sort="))
                && (action.is_empty() || git.has_word("-l --list --contains --merged --no-merged"))
        }
        "remote" => action.is_empty() || action == "get-url",
        "stash" => among(action, "list show") && git.texts().next() == Some(action) && !git.has("--output"),
        "worktree" => action == "list",
        "reflog" => (action.is_empty() || action == "show") && !git.has("--output"),
        "config" => git.texts().next().is_some_and(|first| among(first, "--get --get-all --list -l get list")),
        _ => git.is(GIT_QUERIES) && !git.has("-O --output --open-files-in-pager --ext-diff"),
    }
}
