//! A `/` command: Markdown as Claude Code has it, also in a skill, and Gemini CLI's TOML.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use belay_agent::hooks::fill_in_variables;
use belay_agent::instructions::mentions;
use belay_agent::policy::Rule;
use belay_agent::{CommandTemplate, MarkdownFile, Piece, Slot};
use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Notice, Result, pattern};
use belay_shell::Analysis;
use regex::Regex;

use super::agent::bounds;
use super::rules::add_rules;
use super::without_effect;
use crate::RuleList;
use crate::settings::Local;

const DESCRIPTION_BYTES: usize = 1_500;
/// Shell lines and files together.
const MAX_STEPS: usize = 200;
const KNOWN_KEYS: &str = "name description when_to_use argument-hint arguments allowed-tools disallowed-tools hooks \
    disable-model-invocation user-invocable license version metadata compatibility author tags";

pub(crate) struct CommandFile {
    pub description: String,
    pub argument_hint: Option<String>,
    pub template: CommandTemplate,
}

pub(crate) struct CommandPlace<'a> {
    pub root: &'a Path,
    /// The folders that its text may name, as in `${CLAUDE_SKILL_DIR}`.
    pub variables: &'a BTreeMap<String, String>,
    /// The user has installed or trusted it, so its `allowed-tools` count.
    pub may_allow: bool,
}

/// A stretch of a command's text that is no plain text, with what stands inside it.
type Marked = (Range<usize>, Piece<String>);

pub(crate) fn read_markdown_command(
    page: &MarkdownFile,
    place: &CommandPlace,
    notes: &mut Vec<Notice>,
) -> Result<CommandFile> {
    static SHELL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?ms)^[ \t]*(?<block>```!\s*\n(?<lines>.*?)\n[ \t]*```)|(?:^|\s)(?<inline>!`(?<line>[^`\n]+)`)")
    });
    let shell_lines = SHELL.captures_iter(&page.body).filter_map(|found| {
        let (whole, line) =
            (found.name("block").or(found.name("inline"))?, found.name("lines").or(found.name("line"))?);
        Some((whole.range(), Piece::Command(line.as_str().into())))
    });
    let files = mentions(&page.body).into_iter().map(|(range, path)| (range, Piece::File(path)));
    let names = page.list("arguments", &[' ', ',']).unwrap_or_default();
    // `$1` was the first argument before `$0` was, and most commands still count so.
    static FROM_ZERO: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$0([^.,\d]|[.,](\D|$)|$)|\$ARGUMENTS\["));
    let first = usize::from(!FROM_ZERO.is_match(&page.body) && names.is_empty());
    let pieces =
        pieces(&page.body, shell_lines.chain(files).collect(), |text| slots(text, &names, first, place.variables))?;

    let mut allowed = Local::default();
    let written = page.list("allowed-tools", &[' ', ',']).unwrap_or_default();
    if place.may_allow {
        let filled = written.iter().map(|rule| fill_in_variables(rule, place.variables)).collect();
        add_rules(&mut allowed, RuleList::Allow, filled, place.root, &mut Vec::new());
        // Claude Code needs no rule for a line that only reads, so the list leaves those out.
        let lines =
            pieces.iter().filter(|_| !written.is_empty()).filter_map(|piece| line_that_only_reads(piece, place.root));
        allowed.permissions.allow.extend(lines.map(|command| Rule::Command {
            command,
            access: None,
            exact: Some(true),
        }));
    } else if !written.is_empty() {
        notes.push(Notice::AllowedToolsIgnored);
    }
    let bounds = bounds(page, "disallowed-tools", place.root, notes);
    notes.extend(without_effect(page.keys().filter(|key| !KNOWN_KEYS.split_whitespace().any(|known| known == *key))));
    let told: Vec<_> = ["description", "when_to_use"].iter().filter_map(|key| page.get(key)).collect();
    Ok(CommandFile {
        description: description(&told.join(" "), &page.body),
        argument_hint: page.get("argument-hint"),
        template: CommandTemplate { pieces, allow: allowed.permissions.allow, bounds },
    })
}

pub(crate) fn read_toml_command(text: &str, notes: &mut Vec<Notice>) -> Result<CommandFile> {
    let invalid = |cause: &str| Error::new(ErrorCode::InvalidSettings, format!("{cause}. Correct it."));
    let mut table: toml::Table = text.parse().map_err(|error: toml::de::Error| invalid(error.message()))?;
    let mut take = |key: &str| Some(table.remove(key)?.as_str()?.trim().replace("\r\n", "\n"));
    let (prompt, told) = (take("prompt").ok_or_else(|| invalid("It has no `prompt`"))?, take("description"));
    notes.extend(without_effect(table.keys()));
    let mut marked = Vec::new();
    for (start, mark) in prompt.match_indices("!{").chain(prompt.match_indices("@{")) {
        let inner = braced(prompt.split_at(start + mark.len()).1).ok_or_else(|| invalid("A `{` is not closed"))?;
        let piece = if mark == "!{" { Piece::Command } else { Piece::File };
        marked.push((start..start + mark.len() + inner.len() + 1, piece(inner.trim().into())));
    }
    let slots = |text: &str| {
        let each = text.split("{{args}}").flat_map(|plain| [Slot::AllArguments, Slot::Plain(plain.into())]);
        each.skip(1).collect()
    };
    Ok(CommandFile {
        description: description(&told.unwrap_or_default(), &prompt),
        argument_hint: None,
        template: CommandTemplate { pieces: pieces(&prompt, marked, slots)?, ..CommandTemplate::default() },
    })
}

pub(super) fn description(told: &str, body: &str) -> String {
    let first_line = body.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']);
    clip(if told.is_empty() { first_line } else { told }, DESCRIPTION_BYTES).into()
}

fn line_that_only_reads(piece: &Piece<Vec<Slot>>, root: &Path) -> Option<String> {
    let Piece::Command(slots) = piece else { return None };
    let [Slot::Plain(line)] = slots.as_slice() else { return None };
    let analysis = Analysis::new(line, root, root).ok().filter(|analysis| analysis.unclear.is_none())?;
    analysis.parts.iter().all(|part| part.only_reads && part.writes.is_empty()).then(|| line.clone())
}

/// What stands before the brace that closes an open one.
fn braced(text: &str) -> Option<&str> {
    let mut depth = 1;
    let end = text.find(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        depth == 0
    })?;
    Some(text.split_at(end).0)
}

fn pieces(text: &str, mut marked: Vec<Marked>, slots: impl Fn(&str) -> Vec<Slot>) -> Result<Vec<Piece<Vec<Slot>>>> {
    if marked.len() > MAX_STEPS {
        return Err(Error::new(ErrorCode::LimitReached, "It has over 200 shell lines and files. Remove some."));
    }
    marked.sort_by_key(|(range, _)| range.start);
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (range, piece) in marked {
        // None for one that lies inside the last.
        let Some(before) = text.get(done..range.start) else { continue };
        pieces.push(Piece::Text(slots(before)));
        pieces.push(match piece {
            Piece::Text(text) => Piece::Text(slots(&text)),
            Piece::Command(line) => Piece::Command(slots(&line)),
            Piece::File(path) => Piece::File(slots(&path)),
        });
        done = range.end;
    }
    pieces.push(Piece::Text(slots(text.split_at(done).1)));
    Ok(pieces)
}

/// `first` is the number of the first argument. A price such as `$1.50` or `$20` is none.
fn slots(text: &str, names: &[String], first: usize, variables: &BTreeMap<String, String>) -> Vec<Slot> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?<escape>\\)?\$(?:ARGUMENTS\[(?<index>\d+)\]|\{(?<folder>\w+)\}|(?<number>\d+(?:[.,]\d+)?)|(?<name>[A-Za-z_][A-Za-z0-9_]*))",
        )
    });
    let (mut slots, mut rest) = (Vec::new(), 0);
    for token in TOKEN.captures_iter(text) {
        let (whole, part) = (token.get_match(), |name| token.name(name).map(|found| found.as_str()));
        let written = whole.as_str().trim_start_matches('\\');
        let argument = |at: usize| Slot::Argument { at, otherwise: written.into() };
        let slot = match (part("index"), part("number"), part("folder").or(part("name"))) {
            (Some(index), ..) => index.parse().ok().map(argument),
            (_, Some(digit), _) => digit
                .parse::<usize>()
                .ok()
                .filter(|_| digit.len() == 1)
                .and_then(|it| it.checked_sub(first))
                .map(argument),
            (.., Some("ARGUMENTS")) => Some(Slot::AllArguments),
            (.., Some("CLAUDE_SESSION_ID")) => Some(Slot::ChatId),
            (.., name) => {
                let named = names.iter().position(|known| Some(known.as_str()) == name);
                let folder = || variables.get(name?).cloned().map(Slot::Path);
                named.map(|at| Slot::Argument { at, otherwise: String::new() }).or_else(folder)
            }
        };
        let Some(slot) = slot else { continue };
        slots.push(Slot::Plain(text.get(rest..whole.start()).unwrap_or_default().into()));
        slots.push(if part("escape").is_some() { Slot::Plain(written.into()) } else { slot });
        rest = whole.end();
    }
    slots.push(Slot::Plain(text.split_at(rest).1.into()));
    slots
}
