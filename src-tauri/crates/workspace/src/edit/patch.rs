//! The `*** Begin Patch` envelope.

use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Result};

use super::Edit;
use super::anchors::Anchor;
use super::hunk::Placement;
use super::lines::{blank, count_breaks};

/// Each hunk, and each of its anchors, takes a search of the file.
const MAX_HUNKS: usize = 1_000;
const MAX_ANCHORS: usize = 20;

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
                return Err(invalid(&format!("has no `+` or `-` line for {path} that changes its text")));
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

/// A hunk as it is written.
#[derive(Default)]
struct Written {
    old: String,
    new: String,
    anchors: Vec<Anchor>,
    /// From a unified diff's header: the number of its first old line, and how many there are.
    numbers: Option<(usize, usize)>,
    at_end: bool,
    has_detached_context: bool,
}

fn parse_hunks(lines: &[&str]) -> Result<Vec<Edit>> {
    let mut hunks = Vec::new();
    // For each hunk so far, the line that its header gave and how many lines it added.
    let mut growths: Vec<(usize, isize)> = Vec::new();
    let mut context = None;
    for lines in lines.chunk_by(|line, next| line.starts_with("@@") || !next.starts_with("@@")) {
        let mut hunk = parse_hunk(lines)?;
        if let Some(context) = context.take() {
            hunk = hunk.after(context);
        }
        if hunk.old == hunk.new {
            context = Some(hunk);
            continue;
        }
        if hunks.len() == MAX_HUNKS {
            return Err(too_large(&format!("more than {MAX_HUNKS} hunks for one file"), "Split it"));
        }
        if hunk.anchors.len() > MAX_ANCHORS {
            let advice = "Name only the class and the function that it is in";
            return Err(too_large(&format!("more than {MAX_ANCHORS} `@@` lines before one hunk"), advice));
        }
        let first_line = hunk.first_line();
        let line = first_line.map(|first| {
            let above = growths.iter().filter(|(line, _)| *line <= first);
            first.saturating_add_signed(above.map(|(_, growth)| growth).sum())
        });
        growths.push((first_line.unwrap_or(0), count_breaks(&hunk.new) as isize - count_breaks(&hunk.old) as isize));
        let Written { old, new, anchors, at_end, has_detached_context, .. } = hunk;
        // git shows a file's BOM as part of its first line. It stays as the file has it.
        let is_at_start = first_line.is_none_or(|first| first <= 1);
        let [old, new] = [old, new].map(|side| if is_at_start { without_bom(&side) } else { side });
        hunks.push(Edit::hunk(old, new, Placement { anchors, line, at_end, has_detached_context }));
    }
    Ok(hunks)
}

fn without_bom(lines: &str) -> String {
    lines.strip_prefix('\u{FEFF}').unwrap_or(lines).into()
}

fn parse_hunk(lines: &[&str]) -> Result<Written> {
    let mut hunk = Written::default();
    for line in lines {
        match line.split_at_checked(1).unwrap_or(if line.is_empty() { (" ", "") } else { ("", line) }) {
            (" ", text) => [&mut hunk.old, &mut hunk.new].into_iter().for_each(|side| side.extend([text, "\n"])),
            ("-", text) => hunk.old.extend([text, "\n"]),
            ("+", text) => hunk.new.extend([text, "\n"]),
            ("@", _) if line.starts_with("@@") => hunk.add_header(line),
            _ if line.trim() == "*** End of File" => hunk.at_end = true,
            _ if line.starts_with("\\ No newline") => {}
            _ => return Err(unexpected(line, "a line that starts with a space, `-`, `+` or `@@`")),
        }
    }
    Ok(hunk)
}

impl Written {
    fn add_header(&mut self, line: &str) {
        let mut text = line.trim_start_matches('@').trim();
        let (ranges, after) = text.split_once("@@").unwrap_or((text, ""));
        let is_numbered = ranges.starts_with('-') && ranges.contains(" +");
        if is_numbered && (text.contains("@@") || old_range(ranges).is_some()) {
            self.numbers = old_range(ranges);
            text = after;
        }
        let text = text.trim_end_matches('@').trim();
        if !text.is_empty() && text != "..." {
            self.anchors.push(Anchor::Named(text.into()));
        }
    }

    /// A hunk that changes nothing says where the next one is, unless that says so itself.
    fn after(self, mut context: Self) -> Self {
        if !self.anchors.is_empty() || self.numbers.is_some() {
            return self;
        }
        if self.old.is_empty() {
            return Self { new: context.new + &self.new, at_end: self.at_end, has_detached_context: true, ..context };
        }
        context.anchors.extend((!blank(&context.old)).then_some(Anchor::Context(context.old)));
        Self { anchors: context.anchors, ..self }
    }

    /// With no old lines, a header gives the line after which the new ones go, and says so with a count of 0.
    fn first_line(&self) -> Option<usize> {
        let (first, count) = self.numbers?;
        match (self.old.is_empty(), count) {
            (true, 0) => Some(first.saturating_add(1)),
            (true, _) => None,
            (false, _) => Some(first),
        }
    }
}

/// From `-12,3 +12,4`.
fn old_range(ranges: &str) -> Option<(usize, usize)> {
    let range = ranges.strip_prefix('-')?.split(' ').next()?;
    let (first, count) = range.split_once(',').unwrap_or((range, "1"));
    first.parse().ok().zip(count.parse().ok())
}

fn unexpected(line: &str, expected: &str) -> Error {
    invalid(&format!("has {:?} where {expected} belongs", clip(line, 200)))
}

fn too_large(what: &str, advice: &str) -> Error {
    Error::new(ErrorCode::LimitReached, format!("The patch has {what}. Nothing was changed. {advice}."))
}

fn invalid(what: &str) -> Error {
    Error::new(ErrorCode::InvalidArguments, format!("The patch {what}. Nothing was changed. Correct it and repeat it."))
}
