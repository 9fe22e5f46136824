//! The fields at the top of a Markdown file.
//!
//! People write `description: Use when: …`, which is not YAML, and other agents take it. So each field stands alone,
//! and only one that is quoted or a block goes to the YAML parser. That also keeps aliases, which can explode, from it.

use std::collections::BTreeMap;

use yaml_rust2::YamlLoader;

pub struct MarkdownFile {
    /// Each value as it is written.
    fields: BTreeMap<String, String>,
    pub body: String,
}

impl MarkdownFile {
    pub fn parse(text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines: Vec<_> = text.trim_start().lines().collect();
        let mut parts = lines.splitn(3, |line| line.trim_end() == "---");
        let (Some([]), Some(head), Some(body)) = (parts.next(), parts.next(), parts.next()) else {
            return Self { fields: BTreeMap::new(), body: text.trim().into() };
        };
        let entries = head.chunk_by(|_, next| next.is_empty() || next.starts_with([' ', '\t', '-', ']', '#']));
        let field = |entry: String| entry.split_once(':').map(|(key, value)| (key.trim().into(), value.into()));
        Self {
            fields: entries.filter_map(|lines| field(lines.join("\n"))).collect(),
            body: body.join("\n").trim().into(),
        }
    }

    /// On one line. None if it is missing or empty.
    pub fn get(&self, key: &str) -> Option<String> {
        Some(scalar(&self.raw(key)?)).filter(|value| !value.is_empty())
    }

    /// With its lines, but for those that are comments.
    pub fn raw(&self, key: &str) -> Option<String> {
        let lines: Vec<_> = self.fields.get(key)?.lines().filter(|line| !line.starts_with('#')).collect();
        Some(lines.join("\n"))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.fields.keys().map(String::as_str).filter(|key| !key.starts_with('#'))
    }

    /// A YAML list, or a text with one of `separators` between its items. Brackets and quotes hold an item together.
    pub fn list(&self, key: &str, separators: &[char]) -> Option<Vec<String>> {
        let raw = self.raw(key)?;
        let lines: Vec<_> = raw.lines().map(without_comment).filter(|line| !line.is_empty()).collect();
        if lines.iter().all(|line| line.starts_with("- ")) {
            return Some(lines.iter().map(|line| scalar(line.trim_start_matches("- "))).collect());
        }
        let text = lines.join(" ");
        let items = match text.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')) {
            Some(inner) => split(inner, &[',']),
            None if text.starts_with(['>', '|']) => split(&scalar(&raw), separators),
            None => split(&scalar(&text), separators),
        };
        Some(items.iter().map(|item| scalar(item)).filter(|item| !item.is_empty()).collect())
    }

    pub fn is_on(&self, key: &str) -> bool {
        let value = self.get(key).unwrap_or_default().to_lowercase();
        matches!(value.split(' ').next(), Some("true" | "yes" | "on"))
    }
}

fn scalar(value: &str) -> String {
    let parse = || Some(YamlLoader::load_from_str(value.trim_start()).ok()?.first()?.as_str()?.to_owned());
    let parsed = value.trim_start().starts_with(['"', '\'', '>', '|']).then(parse).flatten();
    parsed.as_deref().unwrap_or(value).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn without_comment(line: &str) -> &str {
    let line = line.trim();
    if line.starts_with('#') { "" } else { line.split_once(" # ").map_or(line, |(before, _)| before.trim_end()) }
}

fn split(text: &str, separators: &[char]) -> Vec<String> {
    let (mut depth, mut is_quoted) = (0_usize, false);
    let parts_here = |letter: char| {
        match letter {
            '"' => is_quoted = !is_quoted,
            '(' | '{' | '[' => depth += 1,
            ')' | '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && !is_quoted && separators.contains(&letter)
    };
    text.split(parts_here).map(Into::into).collect()
}
