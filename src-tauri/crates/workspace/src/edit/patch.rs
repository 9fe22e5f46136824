//! The `*** Begin Patch` envelope.

use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Result};

use super::matching::{Edit, Placement};

#[derive(Debug, PartialEq)]
pub struct FilePatch {
    pub path: String,
    pub action: PatchAction,
}

#[derive(Debug, PartialEq)]
pub enum PatchAction {
    Add(String),
    Delete,
    Update { move_to: Option<String>, hunks: Vec<Edit> },
}

/// Whatever stands around the envelope, such as a code fence, is passed over.
pub fn parse_patch(patch: &str) -> Result<Vec<FilePatch>> {
    let lines: Vec<_> = patch.lines().collect();
    let begin = lines.iter().position(|line| line.trim() == "*** Begin Patch");
    let end = lines.iter().rposition(|line| line.trim() == "*** End Patch");
    let body = begin.zip(end).and_then(|(begin, end)| lines.get(begin + 1..end));
    let body = body.ok_or_else(|| invalid("must start with `*** Begin Patch` and end with `*** End Patch`"))?;
    let start = body.iter().position(|line| !line.trim().is_empty()).ok_or_else(|| invalid("names no file"))?;
    body[start..].chunk_by(|_, next| header(next).is_none()).map(parse_file).collect()
}

fn header(line: &str) -> Option<(&str, &str)> {
    let (verb, path) = line.strip_prefix("*** ")?.split_once(" File:")?;
    matches!(verb, "Add" | "Delete" | "Update").then_some((verb, path.trim()))
}

fn parse_file(lines: &[&str]) -> Result<FilePatch> {
    let (first, rest) = lines.split_first().ok_or_else(|| invalid("names no file"))?;
    let (verb, path) =
        header(first).ok_or_else(|| unexpected(first, "`*** Add File:`, `*** Update File:` or `*** Delete File:`"))?;
    let body = &rest[..rest.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1)];
    let action = match (verb, body) {
        ("Add", _) => PatchAction::Add(body.iter().map(|line| added(line)).collect::<Result<_>>()?),
        ("Delete", []) => PatchAction::Delete,
        ("Delete", [line, ..]) => return Err(unexpected(line, "the next file")),
        _ => {
            let move_to =
                body.first().and_then(|line| line.strip_prefix("*** Move to:")).map(|to| to.trim().to_owned());
            let hunks = parse_hunks(&body[usize::from(move_to.is_some())..])?;
            if hunks.is_empty() && move_to.is_none() {
                return Err(invalid(&format!("has no `+` or `-` line for {path}")));
            }
            PatchAction::Update { move_to, hunks }
        }
    };
    Ok(FilePatch { path: path.into(), action })
}

fn added(line: &str) -> Result<String> {
    let text = line.strip_prefix('+').or(line.is_empty().then_some(""));
    text.map(|text| format!("{text}\n")).ok_or_else(|| unexpected(line, "a line that starts with `+`"))
}

fn parse_hunks(lines: &[&str]) -> Result<Vec<Edit>> {
    let mut hunks = Vec::new();
    for lines in lines.chunk_by(|line, next| line.starts_with("@@") || !next.starts_with("@@")) {
        let (mut old, mut new, mut placement) = (String::new(), String::new(), Placement::default());
        for line in lines {
            match line.split_at_checked(1).unwrap_or(if line.is_empty() { (" ", "") } else { ("", line) }) {
                (" ", text) => [&mut old, &mut new].into_iter().for_each(|side| side.extend([text, "\n"])),
                ("-", text) => old.extend([text, "\n"]),
                ("+", text) => new.extend([text, "\n"]),
                ("@", _) if line.starts_with("@@") => placement.after.extend(anchor(line)),
                _ if line.trim() == "*** End of File" => placement.at_end = true,
                _ if line.starts_with("\\ No newline") => {}
                _ => return Err(unexpected(line, "a line that starts with a space, `-`, `+` or `@@`")),
            }
        }
        if old != new {
            hunks.push(Edit::hunk(old, new, placement));
        }
    }
    Ok(hunks)
}

/// The line that `@@` names. A unified diff's line numbers are not trusted.
fn anchor(line: &str) -> Option<String> {
    let text = line.trim_start_matches('@').trim();
    let text = text.split_once("@@").filter(|_| text.starts_with('-')).map_or(text, |(_, after)| after);
    Some(text.trim_end_matches('@').trim().to_owned()).filter(|text| !text.is_empty())
}

fn unexpected(line: &str, expected: &str) -> Error {
    invalid(&format!("has {:?} where {expected} belongs", clip(line, 200)))
}

fn invalid(what: &str) -> Error {
    Error::new(ErrorCode::InvalidArguments, format!("The patch {what}. Nothing was changed. Correct it and repeat it."))
}
