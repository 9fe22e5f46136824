//! The names that other agents use for the same things.

/// Each name of Belay's, with others that mean just the same. `timeout` is none of them: its unit varies.
const ARGUMENTS: [(&str, &str); 22] = [
    ("path", "file_path file file_name target_file absolute_path relative_path notebook_path"),
    ("path", "dir dir_path directory folder target_directory"),
    ("paths", "path files file_paths"),
    ("content", "contents text file_text file_content"),
    ("edits", "replacements changes"),
    ("old_text", "old_string old_str old_name old search find"),
    ("new_text", "new_string new_str new_name new replace replacement"),
    ("replace_all", "allow_multiple"),
    ("patch", "input patch_text"),
    ("pattern", "regex query glob glob_pattern"),
    ("glob", "include include_pattern file_pattern"),
    ("limit", "max_lines num_lines line_count"),
    ("command", "cmd command_line"),
    ("cwd", "workdir working_dir working_directory dir dir_path directory folder"),
    ("background", "run_in_background is_background"),
    ("description", "explanation justification"),
    ("timeout_seconds", "timeout_secs timeout_sec"),
    ("id", "job_id"),
    ("query", "q search_term"),
    ("options", "choices"),
    ("todos", "plan items tasks"),
    ("completed", "done"),
];
/// Elsewhere these mean something else: a description is never a file's content.
const OF_A_TODO: [(&str, &str); 1] = [("content", "description step task title")];
pub(super) const FIRST_LINE: &str = "start_line line_start from_line first_line";
pub(super) const LAST_LINE: &str = "end_line line_end to_line last_line";

const TOOLS: [(&str, &str); 6] = [
    ("read_file", "read"),
    ("write_file", "write write_to_file"),
    ("replace_in_file", "edit multi_edit str_replace replace"),
    ("list_files", "ls list_dir list_directory"),
    ("search_files", "grep"),
    ("execute_command", "bash shell exec_command run_shell_command"),
];

/// The one of `known` that `given` stands for.
pub(super) fn meant<'a>(given: &str, known: &[&'a str]) -> Option<&'a str> {
    let is_todo = known == ["content", "status"];
    lookup(given, known, &ARGUMENTS).or_else(|| lookup(given, known, &OF_A_TODO).filter(|_| is_todo))
}

/// The one of `known` that is most like `given`, for a refusal to suggest.
pub(super) fn nearest<'a>(given: &str, known: &[&'a str]) -> Option<&'a str> {
    let scored = known.iter().map(|name| (strsim::jaro_winkler(&plain(given), &plain(name)), *name));
    let (score, name) = scored.max_by(|one, other| one.0.total_cmp(&other.0))?;
    (score > 0.8).then_some(name)
}

pub(super) fn is_among(given: &str, names: &str) -> bool {
    names.split(' ').any(|name| plain(name) == plain(given))
}

/// The tools that `given` may stand for, such as `read_file` for `functions.read_file`.
pub(crate) fn tool_names<'a>(given: &str, known: &[&'a str]) -> Vec<&'a str> {
    // Some servers leave a model's special token on the name.
    let name = given.split("<|").next().unwrap_or_default().trim();
    let bare = name.rsplit(['.', ':', '/']).next().unwrap_or_default();
    let mut found = Vec::from_iter(lookup(bare, known, &TOOLS));
    if bare != name {
        // The namespace may be that of a server whose tool has the same name.
        found.extend(known.iter().filter(|tool| tool.ends_with(&format!("__{bare}"))));
    }
    found
}

fn lookup<'a>(given: &str, known: &[&'a str], synonyms: &[(&str, &str)]) -> Option<&'a str> {
    let only = |is_meant: &dyn Fn(&str) -> bool| {
        let mut found = known.iter().copied().filter(|name| is_meant(name));
        found.next().filter(|_| found.next().is_none())
    };
    let is_synonym = |name: &str| synonyms.iter().any(|(own, others)| *own == name && is_among(given, others));
    only(&|name| name == given).or_else(|| only(&|name| plain(name) == plain(given))).or_else(|| only(&is_synonym))
}

/// The same for `filePath`, `file-path` and `file_path`.
fn plain(name: &str) -> String {
    name.replace(['_', '-', ' '], "").to_lowercase()
}
