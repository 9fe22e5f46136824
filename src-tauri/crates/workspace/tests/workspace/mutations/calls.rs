//! A change that is meant for one place, put as a call with one kind of slip. It shares no code with the matcher.

use std::ops::Range;

use belay_workspace::Edit;
use fastrand::Rng;

use super::MARK;
use crate::scratch::hunks;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slip {
    None,
    ShiftedQuote,
    ShiftedHunk,
    WrongAnchor,
    MissingAnchor,
    LookAlike,
    NoContext,
}

pub const SLIPS: [Slip; 7] = [
    Slip::None,
    Slip::ShiftedQuote,
    Slip::ShiftedHunk,
    Slip::WrongAnchor,
    Slip::MissingAnchor,
    Slip::LookAlike,
    Slip::NoContext,
];

pub struct Call {
    pub before: String,
    pub edits: Vec<Edit>,
    pub meant: String,
}

struct File<'a> {
    extension: &'a str,
    lines: Vec<String>,
}

/// Some lines of the file, and the same after the change, each with its mark in a patch.
struct Change {
    run: Range<usize>,
    /// The line that is changed, or beside which one is added.
    at: usize,
    marked: Vec<(char, String)>,
}

/// None if the file has no place for that slip, or if the slip gives a faultless call for another place.
pub fn call(text: &str, extension: &str, slip: Slip, rng: &mut Rng) -> Option<Call> {
    let mut file = File { extension, lines: text.lines().map(Into::into).collect() };
    if slip == Slip::LookAlike {
        return file.look_alike(rng);
    }
    if slip == Slip::NoContext {
        return file.no_context(rng);
    }
    if slip == Slip::ShiftedQuote && rng.u8(..6) == 0 {
        return file.bare_removal(rng);
    }
    let least_context = if slip == Slip::None { 3 } else { 0 };
    let change = file.change(0..file.lines.len(), least_context, rng)?;
    let own_head = file.head_of(change.at);
    let edits = match slip {
        Slip::None if rng.bool() => change.quote(),
        Slip::None => change.hunk(&file.anchor(own_head)),
        Slip::ShiftedQuote if rng.u8(..6) == 0 => change.bare_quote(&file)?,
        Slip::ShiftedHunk if rng.u8(..5) == 0 => change.unmarked_hunk(&file)?,
        Slip::ShiftedQuote => file.shifted(&change, true, rng)?.quote(),
        Slip::ShiftedHunk => file.shifted(&change, false, rng)?.hunk(&file.anchor(own_head.filter(|_| rng.bool()))),
        Slip::MissingAnchor => change.hunk(&file.anchor(Some(own_head?)).replacen(char::is_alphabetic, "gone", 1)),
        _ => {
            let other = rng.choice(file.heads())?;
            let mut same_heads =
                file.heads().into_iter().filter(|it| file.lines[*it].trim() == file.lines[other].trim());
            if same_heads.any(|head| file.places(&change, str::trim).iter().any(|run| overlap(run, &file.block(head))))
            {
                return None;
            }
            change.hunk(&file.anchor(Some(other)))
        }
    };
    Some(file.with(&change, edits))
}

impl File<'_> {
    fn with(&self, change: &Change, edits: Vec<Edit>) -> Call {
        let mut meant = self.lines.clone();
        meant.splice(change.run.clone(), change.side('+'));
        Call { before: self.lines.join("\n") + "\n", edits, meant: meant.join("\n") + "\n" }
    }

    fn change(&self, within: Range<usize>, least_context: usize, rng: &mut Rng) -> Option<Change> {
        let at = rng.choice(within)?;
        let line = self.lines[at].clone();
        let end = at + 1 + rng.usize(least_context..4);
        let run = at.saturating_sub(rng.usize(least_context..4))..end.min(self.lines.len());
        if [run.start, at, run.end - 1].iter().any(|edge| self.lines[*edge].trim().is_empty()) {
            return None;
        }
        let below = self.lines.get(at + 1).filter(|next| indent(next).len() > indent(&line).len());
        let changed = match rng.u8(..4) {
            0 => vec![('-', line.clone()), ('+', format!("{}{MARK} {}", indent(&line), line.trim_start()))],
            1 => vec![('+', format!("{}{MARK}", indent(&line))), (' ', line)],
            2 => vec![(' ', line.clone()), ('+', format!("{}{MARK}", indent(below.unwrap_or(&line))))],
            _ if run.len() > 1 => vec![('-', line)],
            _ => return None,
        };
        let context = |lines: Range<usize>| lines.map(|at| (' ', self.lines[at].clone()));
        let marked = context(run.start..at).chain(changed).chain(context(at + 1..run.end)).collect();
        Some(Change { run, at, marked })
    }

    /// One level too far left or right, with no indentation in the first line, or with tabs and spaces mixed up.
    fn shifted(&self, change: &Change, is_quote: bool, rng: &mut Rng) -> Option<Change> {
        let level = match self.extension {
            "go" => "\t",
            "yaml" | "js" | "md" => "  ",
            _ => "    ",
        };
        let margin = change
            .marked
            .iter()
            .map(|(_, line)| line)
            .filter(|line| !line.trim().is_empty())
            .map(|line| indent(line))
            .min()?;
        let kind = rng.u8(..if is_quote { 5 } else { 4 });
        let firsts = ['-', '+'].map(|side| change.marked.iter().position(|(mark, _)| [side, ' '].contains(mark)));
        let mut marked = change.marked.clone();
        for (at, (_, line)) in marked.iter_mut().enumerate().filter(|(_, (_, line))| !line.trim().is_empty()) {
            *line = match kind {
                0 => line.strip_prefix(level)?.into(),
                1 => format!("{level}{line}"),
                2 => line.strip_prefix(margin)?.into(),
                3 => indent(line).replace(level, if level == "\t" { "    " } else { "\t" }) + line.trim_start(),
                _ if firsts[0] == firsts[1] && Some(at) == firsts[0] => line.trim_start().into(),
                _ if firsts[0] == firsts[1] => line.clone(),
                _ => return None,
            };
        }
        let shifted = Change { marked, run: change.run.clone(), at: change.at };
        let is_faultless_elsewhere = match is_quote {
            true => format!("\n{}", self.lines.join("\n")).contains(&format!("\n{}", shifted.side('-').join("\n"))),
            false => !self.places(&shifted, |line| line).is_empty(),
        };
        (!is_faultless_elsewhere).then_some(shifted)
    }

    /// Removes a block's last line. Both texts start at their first word, and end with lines after the block.
    fn bare_removal(&self, rng: &mut Rng) -> Option<Call> {
        let next_filled = |at: usize| (at + 1..self.lines.len()).find(|next| !self.lines[*next].trim().is_empty());
        let depth = |at: usize| indent(&self.lines[at]).len();
        let ends_block = |at: &usize| {
            !self.lines[*at].trim().is_empty() && next_filled(*at).is_some_and(|it| depth(it) < depth(*at))
        };
        let at = rng.choice((0..self.lines.len()).filter(ends_block).collect::<Vec<_>>())?;
        let kept = next_filled(at)?;
        let run = at..self.lines.len().min(kept + rng.usize(1..4));
        let mark = |line: usize| (if line < kept { '-' } else { ' ' }, self.lines[line].clone());
        let change = Change { marked: run.clone().map(mark).collect(), run, at };
        let [old, new] = ['-', '+'].map(|side| change.side(side).join("\n"));
        let is_faultless_elsewhere =
            format!("\n{}", self.lines.join("\n")).contains(&format!("\n{}", old.trim_start()));
        let edit = Edit::new(old.trim_start(), new.trim_start(), false);
        (!is_faultless_elsewhere).then(|| self.with(&change, vec![edit]))
    }

    /// Puts a copy of a block under another name, and means the change for one of the two.
    fn look_alike(&mut self, rng: &mut Rng) -> Option<Call> {
        let block = self.block(rng.choice(self.heads())?);
        let mut copy = self.lines[block.clone()].to_vec();
        let name_end = copy[0].find(['(', ':', '<']).unwrap_or(copy[0].len());
        copy[0].insert_str(name_end, "_twin");
        self.lines.splice(block.end..block.end, copy);
        let head = if rng.bool() { block.start } else { block.end };
        let change = self.change(head + 1..head + block.len(), 0, rng)?;
        let numbers = format!(" -{0},{1} +{0},{1} @@", change.run.start + rng.usize(1..3), change.run.len());
        let edits = match rng.u8(..5) {
            0 => change.quote(),
            1 => change.hunk(""),
            2 if block.len() > 2 => change.hunk(&numbers),
            3 => self.shifted(&change, false, rng)?.hunk(&self.anchor(Some(head))),
            _ => change.hunk(&self.anchor(Some(head))),
        };
        Some(self.with(&change, edits))
    }

    /// A hunk of nothing but new lines.
    fn no_context(&self, rng: &mut Rng) -> Option<Call> {
        let head = rng.choice(self.heads())?;
        let block = self.block(head);
        let inside = rng.choice(head + 1..block.end).filter(|at| !self.lines[*at].trim().is_empty())?;
        let like = |at: usize| format!("{}{MARK}", indent(&self.lines[at]));
        let (start, at, line) = match rng.u8(..6) {
            5 => return self.after_two_line_head(head),
            0 => ("@@".into(), inside, like(inside)),
            1 => (format!("@@ -{inside},0 +{},1 @@", inside + 1), inside, like(inside)),
            2 if self.lines[head + 1].trim().is_empty() => return None,
            2 => (format!("@@{}", self.anchor(Some(head))), head + 1, like(head + 1)),
            // A new function or section, after the one that is named.
            3 => (format!("@@{}", self.anchor(Some(head))), block.end, format!("{} {MARK}", self.lines[head])),
            _ => (format!("@@\n {}\n {}\n@@", self.lines[inside - 1], self.lines[inside]), inside + 1, like(inside)),
        };
        let edits = hunks(&format!("{start}\n+{line}")).unwrap();
        Some(self.with(&Change { run: at..at, at, marked: vec![('+', line)] }, edits))
    }

    /// A new definition after one whose head has two lines: a signature and its `{`, or a decorator and a signature.
    fn after_two_line_head(&self, head: usize) -> Option<Call> {
        let (own, at) = (&self.lines[head], self.block(head).end + 1);
        let lead = indent(own);
        let two_lines = match own.strip_suffix(" {") {
            Some(signature) => [signature.into(), format!("{lead}{{")],
            None if self.extension == "py" => [format!("{lead}@traced"), own.clone()],
            None => return None,
        };
        let mut file = File { extension: self.extension, lines: self.lines.clone() };
        file.lines.splice(head..=head, two_lines);
        let line = format!("{lead}{MARK}");
        let edits = hunks(&format!("@@{}\n+{line}", file.anchor(Some(head)))).unwrap();
        Some(file.with(&Change { run: at..at, at, marked: vec![('+', line)] }, edits))
    }

    /// The lines that start a function, a class, a top-level key or a section.
    fn heads(&self) -> Vec<usize> {
        let mut in_code_block = false;
        let is_head = |at: &usize| {
            let line = &self.lines[*at];
            let starts = |words: &[&str]| words.iter().any(|word| line.trim_start().starts_with(word));
            in_code_block ^= starts(&["```", "~~~"]);
            match self.extension {
                "py" => starts(&["def ", "class "]) && line.ends_with(':'),
                "yaml" => line.starts_with(char::is_alphabetic) && line.ends_with(':'),
                "md" => !in_code_block && line.starts_with("## "),
                _ => starts(&["fn ", "pub fn ", "func ", "function ", "export function "]) && line.ends_with('{'),
            }
        };
        (0..self.lines.len()).filter(is_head).collect()
    }

    fn block(&self, head: usize) -> Range<usize> {
        let own = indent(&self.lines[head]);
        let ends = |at: &usize| {
            let line = &self.lines[*at];
            match self.extension {
                "md" => self.heads().contains(at) || line.starts_with("# "),
                "yaml" => line.starts_with(|c: char| !" -#".contains(c)) || line.starts_with("---"),
                "py" => !line.trim().is_empty() && indent(line).len() <= own.len(),
                _ => *at > head + 1 && self.lines[at - 1].starts_with(&format!("{own}}}")),
            }
        };
        head..(head + 1..self.lines.len()).find(ends).unwrap_or(self.lines.len())
    }

    fn head_of(&self, at: usize) -> Option<usize> {
        self.heads().into_iter().rfind(|head| *head <= at).filter(|head| self.block(*head).contains(&at))
    }

    fn anchor(&self, head: Option<usize>) -> String {
        head.map(|head| format!(" {}", self.lines[head].trim())).unwrap_or_default()
    }

    /// Where the file has the change's old lines, each in some `form`.
    fn places(&self, change: &Change, form: fn(&str) -> &str) -> Vec<Range<usize>> {
        let old = change.side('-');
        let is_old = |lines: &[String]| lines.iter().zip(&old).all(|(line, old)| form(line) == form(old));
        self.lines
            .windows(old.len())
            .enumerate()
            .filter(|(_, lines)| is_old(lines))
            .map(|(at, _)| at..at + old.len())
            .collect()
    }
}

impl Change {
    fn side(&self, side: char) -> Vec<String> {
        self.marked.iter().filter(|(mark, _)| [side, ' '].contains(mark)).map(|(_, line)| line.clone()).collect()
    }

    fn quote(&self) -> Vec<Edit> {
        vec![Edit::new(&self.side('-').join("\n"), &self.side('+').join("\n"), false)]
    }

    /// The old text starts at its first word, and the new one has all of its indentation.
    fn bare_quote(&self, file: &File) -> Option<Vec<Edit>> {
        let [old, new] = ['-', '+'].map(|side| self.side(side).join("\n"));
        let is_faultless_elsewhere =
            format!("\n{}", file.lines.join("\n")).contains(&format!("\n{}", old.trim_start()));
        let is_indented = new.lines().next().is_some_and(|line| !indent(line).is_empty());
        (is_indented && !is_faultless_elsewhere).then(|| vec![Edit::new(old.trim_start(), &new, false)])
    }

    /// The indented unchanged lines are copied as they stand, with no space before them.
    fn unmarked_hunk(&self, file: &File) -> Option<Vec<Edit>> {
        let mut marked = self.marked.clone();
        for (_, line) in marked.iter_mut().filter(|(mark, line)| *mark == ' ' && line.starts_with(' ')) {
            line.remove(0);
        }
        let unmarked = Self { marked, run: self.run.clone(), at: self.at };
        file.places(&unmarked, |line| line).is_empty().then(|| unmarked.hunk(""))
    }

    fn hunk(&self, header: &str) -> Vec<Edit> {
        let lines: String = self.marked.iter().map(|(mark, line)| format!("\n{mark}{line}")).collect();
        hunks(&format!("@@{header}{lines}")).unwrap()
    }
}

fn indent(line: &str) -> &str {
    line.strip_suffix(line.trim_start()).unwrap()
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}
