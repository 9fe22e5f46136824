//! A remark such as `# ... rest of the file unchanged ...`, where the text that it speaks of is gone.

use std::collections::{HashMap, HashSet};

use super::Replacement;
use crate::edit::lines::filled;

/// A longer remark is more often an ordinary comment.
const MAX_REMARK_WORDS: usize = 14;
const MAX_LONG_REMARK_WORDS: usize = 60;
const MAX_SESSION_LINES: usize = 100;
/// A line of dots and no words counts as a placeholder where the text has become shorter by this many lines.
const LOST_TO_DOTS: usize = 3;
/// And a remark that only hints at one, where it is nearly all that is left of this many.
const LOST_TO_A_HINT: usize = 10;

const OPENERS: [&str; 16] =
    ["{/*", "<!--", "/*", "//", "#", "--", ";", "%", "(*", "{#", "<#", "REM ", "rem ", "@REM ", ":: ", "' "];
const CLOSERS: [&str; 6] = ["*/}", "-->", "*/", "*)", "#}", "#>"];
/// What opens and what closes a comment of several lines.
const LONG_COMMENTS: [(&str, &str); 6] =
    [("/*", "*/"), ("{/*", "*/"), ("<!--", "-->"), ("{#", "#}"), ("<#", "#>"), ("(*", "*)")];
const HINTS: &str = "as is,as it is,as it was,as they are,as they were,no change,no changes,not changed,not shown,\
                     untouched,unmodified,left out,so on,etc,snip,rest of,go on with offset";
/// Words for the part that is left out, for what it consists of, and for what became of it.
const PARTS: &str = "rest remainder remaining existing previous other original everything all same more";
const CONTENTS: &str = "code file content contents implementation logic function functions method methods class classes \
                        imports tests lines document config configuration section sections body else steps fields";
const FATES: &str = "unchanged unmodified omitted elided truncated snip snipped brevity same before here";
const KEEPING: &str = "keep keeping retain preserve leave";
/// Words for what was there before.
const OLD_PARTS: &str = "existing remaining previous original other others rest";
const FILLERS: &str = "the of this is are as for your remain remains stay stays go goes keep left and above below";
const IN_OTHER_LANGUAGES: &str = "其余代码 其他代码 其余部分 其余内容 原有代码 现有代码 保持不变 省略 其餘 保持不變 既存のコード \
                                  残りのコード 以下略 기존 생략 остальн resto reste unverändert inchangé";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Remark {
    /// It says in so many words that text is left out.
    Plain,
    /// It may just as well be an ordinary comment.
    Vague,
    /// It is most often an ordinary comment.
    Hint,
    Dots,
}

/// The placeholder, and how many lines are lost in its place.
pub(super) fn find<'a>(replacement: &Replacement<'a>) -> Option<(&'a str, usize)> {
    let new: Vec<&str> = filled(replacement.new).map(str::trim).collect();
    let is_added = |at: &usize| !replacement.old_lines.contains(new[*at]) || is_dots(new[*at]);
    let comments = comments(&new);
    let weighed = |at: usize| Some((at, weigh(replacement, &new, &comments, at)?));
    let remarks: Vec<_> = (0..new.len()).filter(is_added).filter_map(weighed).collect();
    if remarks.is_empty() {
        return None;
    }
    let old: Vec<&str> = filled(replacement.old).map(str::trim).collect();
    let landmarks = landmarks(&old, &new);
    let kept: HashSet<&str> = new.iter().copied().collect();
    let mut judged = HashSet::new();
    for (at, remark) in remarks {
        // The stretch between the nearest lines that both texts have once.
        let next = landmarks.partition_point(|(in_new, _)| *in_new < at);
        let (new_start, old_start) =
            next.checked_sub(1).map_or((0, 0), |it| (landmarks[it].0 + 1, landmarks[it].1 + 1));
        let (new_end, old_end) = landmarks.get(next).copied().unwrap_or((new.len(), old.len()));
        if !judged.insert((next, remark)) {
            continue;
        }
        let stretch = old.get(old_start..old_end).unwrap_or_default();
        let lost = stretch.iter().filter(|line| !kept.contains(*line) && comment(line).is_none()).count();
        let shrinkage = (stretch.len() + 1).saturating_sub(new_end - new_start);
        let stands_in = match remark {
            Remark::Plain => lost > 0 || shrinkage >= LOST_TO_DOTS,
            Remark::Vague => lost > 1 && shrinkage > 1,
            Remark::Hint => lost >= LOST_TO_A_HINT && (new_end - new_start) * LOST_TO_A_HINT <= lost,
            Remark::Dots => lost >= LOST_TO_DOTS && shrinkage >= LOST_TO_DOTS && !stretch.contains(&new[at]),
        };
        if stands_in {
            return Some((new[at], lost.max(shrinkage)));
        }
    }
    None
}

/// A comment such as `# ... existing code ...` that starts or ends new code, where it stands for what is around it.
pub(super) fn at_an_edge<'a>(replacement: &Replacement<'a>) -> Option<&'a str> {
    let is_placeholder = |line: &&str| {
        let Some(words) = comment(line).filter(|_| !replacement.old_lines.contains(line)) else { return false };
        words.starts_with(['.', '…']) && words.ends_with(['.', '…']) && classify(words, true) == Some(Remark::Plain)
    };
    let mut lines = filled(replacement.new).map(str::trim);
    let edges = [lines.next(), lines.next_back()];
    edges.into_iter().flatten().find(is_placeholder).filter(|_| replacement.syntax.is_code())
}

/// For each line that is once in either text, its positions in the new one and in the old one.
fn landmarks(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    let (in_old, in_new) = (positions(old), positions(new));
    new.iter().filter_map(|line| in_new.get(line)?.zip(*in_old.get(line)?)).collect()
}

/// None for a line that occurs more than once.
fn positions<'a>(lines: &[&'a str]) -> HashMap<&'a str, Option<usize>> {
    let mut positions = HashMap::new();
    for (at, line) in lines.iter().enumerate() {
        positions.entry(*line).and_modify(|first| *first = None).or_insert(Some(at));
    }
    positions
}

/// The remark on a line, in the light of the lines around it.
fn weigh(replacement: &Replacement, lines: &[&str], comments: &[Option<&str>], at: usize) -> Option<Remark> {
    let own = remark(lines[at], comments[at])?;
    if is_stub(lines, at) || is_in_session(lines, at) {
        return None;
    }
    let is_new_prose = |near: usize| {
        comments.get(near).copied().flatten().is_some_and(|text| !text.is_empty())
            && !replacement.old_lines.contains(lines[near])
            && remark(lines[near], comments[near]).is_none()
    };
    let is_in_longer_comment = comments[at].is_some() && (is_new_prose(at.wrapping_sub(1)) || is_new_prose(at + 1));
    match own {
        Remark::Dots if is_in_longer_comment => None,
        Remark::Vague if is_in_longer_comment => Some(Remark::Hint),
        own => Some(own),
    }
}

/// The words of each line that is only a comment, or a part of one.
fn comments<'a>(lines: &[&'a str]) -> Vec<Option<&'a str>> {
    let mut comments = Vec::new();
    let mut closer = None;
    for line in lines {
        let inside = closer.map(|closer: &str| line.split(closer).next().unwrap_or(line).trim_matches(['*', ' ']));
        comments.push(inside.or_else(|| comment(line)));
        let opened = LONG_COMMENTS.iter().find(|(opener, _)| line.starts_with(opener)).map(|(_, closer)| *closer);
        closer = closer.or(opened).filter(|closer| !line.contains(closer) && !line.ends_with([';', '{']));
    }
    comments
}

/// Python's prompt for a further line is `...`, as in a doctest.
fn is_in_session(lines: &[&str], at: usize) -> bool {
    let mut upwards = lines[..=at].iter().rev().take(MAX_SESSION_LINES);
    lines[at].starts_with("...")
        && upwards.find(|line| !line.starts_with("...")).is_some_and(|it| it.starts_with(">>>"))
}

/// In Python, `...` is a statement: the whole body of a function or class, or the line after its docstring.
fn is_stub(lines: &[&str], at: usize) -> bool {
    let above = at.checked_sub(1).map_or("", |above| lines[above]);
    lines[at] == "..." && (above.ends_with(':') || above.ends_with("\"\"\"") || above.ends_with("'''"))
}

fn is_dots(text: &str) -> bool {
    matches!(text.trim_matches(['[', ']', '(', ')', ' ']), "..." | "…")
}

/// `comment` is the line's words, if it is a comment.
fn remark(line: &str, comment: Option<&str>) -> Option<Remark> {
    if let Some(text) = comment {
        return classify(text, true);
    }
    let is_set_off = line.starts_with("... ") || line.starts_with('…') || line.starts_with(['[', '(']) || is_dots(line);
    let marked = is_set_off.then_some(line).or_else(|| docstring(line)).or_else(|| inner_comment(line));
    if let Some(text) = marked.or_else(|| emphasised(line)) {
        return classify(text, false);
    }
    if let Some(text) = json_remark(line) {
        return classify(&text, true);
    }
    let is_sentence = line.starts_with(char::is_alphabetic) && !line.contains(['(', ';', ':']);
    is_sentence.then(|| classify(line, false)).flatten().filter(|remark| *remark == Remark::Plain)
}

fn classify(text: &str, is_comment: bool) -> Option<Remark> {
    if is_dots(text) {
        return Some(Remark::Dots);
    }
    let text = text.trim_matches(['[', ']', '(', ')', '<', '>', ' ']).to_lowercase();
    let leads = text.starts_with("...") || text.starts_with('…');
    let trails = text.ends_with("...") || text.ends_with('…');
    let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty()).collect();
    let is_code = text.contains(['=', '{', '"']) && !text.contains("go on with offset=");
    if words.is_empty() || words.len() > MAX_LONG_REMARK_WORDS || is_code {
        return None;
    }
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let has = |list: &str| words.iter().any(|word| is_in(list, word));
    let (part, content, fate) = (has(PARTS), has(CONTENTS), has(FATES));
    let says_only_that = words.iter().all(|word| [PARTS, CONTENTS, FATES, FILLERS].iter().any(|it| is_in(it, word)));
    let says_left_out =
        has("unchanged omitted brevity") || words.ends_with(&["the", "same"]) || text.contains("as before");
    let asks_to_keep = words.first().is_some_and(|word| is_in(KEEPING, word));
    let is_foreign = IN_OTHER_LANGUAGES.split_whitespace().any(|phrase| text.contains(phrase));
    let sentence = format!(" {} ", words.join(" "));
    let has_hint = HINTS.split(',').any(|hint| sentence.contains(&format!(" {hint} ")));
    // Code can start with a bracket or a spread too.
    let is_prose = is_comment || !text.contains([',', '_']);
    if !is_prose {
        None
    } else if words.len() > MAX_REMARK_WORDS && !(leads && trails) {
        ((part || leads) && (says_left_out || has_hint)).then_some(Remark::Hint)
    } else if (leads && (part || fate || is_foreign)) || (says_only_that && part && (fate || has("rest")) && content) {
        Some(Remark::Plain)
    } else if (leads && (trails || content))
        || (trails && part && content)
        || (says_only_that && (says_left_out || (has("existing remaining previous original") && content)))
        || (asks_to_keep && has(OLD_PARTS) && (content || has("helpers")))
        || (part && says_left_out && (content || has("rest")))
        || (is_foreign && !text.is_ascii() && text.chars().count() <= 20)
    {
        Some(Remark::Vague)
    } else if says_left_out || has_hint || (is_comment && (asks_to_keep || has(OLD_PARTS))) {
        Some(Remark::Hint)
    } else {
        None
    }
}

/// The words of a line that is only a comment.
fn comment(line: &str) -> Option<&str> {
    let rest = OPENERS.iter().find_map(|opener| line.strip_prefix(opener))?;
    let rest = CLOSERS.iter().find_map(|closer| rest.strip_suffix(closer)).unwrap_or(rest);
    Some(rest.trim_matches(['/', '*', '#', '-', ' ', '\t']))
}

fn docstring(line: &str) -> Option<&str> {
    line.strip_prefix("\"\"\"")?.strip_suffix("\"\"\"").map(str::trim)
}

/// As Markdown sets an aside off.
fn emphasised(line: &str) -> Option<&str> {
    let is_emphasised = ['*', '_'].into_iter().any(|mark| line.starts_with(mark) && line.ends_with(mark));
    (is_emphasised || line.starts_with("> ")).then(|| line.trim_matches(['*', '_', '>', ' ']))
}

/// JSON has no comments, so a remark there poses as a field: `"...": "rest unchanged"`.
fn json_remark(line: &str) -> Option<String> {
    let (key, value) = line.strip_prefix('"')?.split_once("\":")?;
    let key = key.trim_start_matches(['/', '#', '_', '$', ' ']);
    let value = value.trim_matches([' ', '"', ',']);
    match key {
        "" | "comment" => Some(value.into()),
        _ if is_dots(key) && is_dots(value) => Some(key.into()),
        _ => (key.starts_with("...") || key.starts_with('…')).then(|| format!("{key} {value}")),
    }
}

/// As in `fn main() { /* ... unchanged ... */ }`.
fn inner_comment(line: &str) -> Option<&str> {
    let between = line.split_once("/*").and_then(|(_, rest)| rest.split_once("*/")).map(|(inside, _)| inside);
    let trailing = || line.split_once(" // ").or_else(|| line.split_once(" # ")).map(|(_, rest)| rest);
    between.or_else(trailing).map(str::trim)
}
