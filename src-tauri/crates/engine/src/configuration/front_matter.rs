//! The fields at the top of a Markdown file.
//!
//! People write `description: Use when: …`, which is not YAML, and other agents take it. So each field stands alone,
//! and only one that is quoted or a block goes to the YAML parser. That also keeps aliases, which can explode, from it.

use std::collections::HashMap;

use yaml_rust2::YamlLoader;

pub(super) struct Page {
    fields: HashMap<String, String>,
    pub body: String,
}

impl Page {
    pub fn parse(text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines: Vec<_> = text.trim_start().lines().collect();
        let mut parts = lines.splitn(3, |line| line.trim_end() == "---");
        let (Some([]), Some(head), Some(body)) = (parts.next(), parts.next(), parts.next()) else {
            return Self { fields: HashMap::new(), body: text.trim().into() };
        };
        let entries = head.chunk_by(|_, next| next.is_empty() || next.starts_with([' ', '\t']));
        Self {
            fields: entries.filter_map(|lines| field(&lines.join("\n"))).collect(),
            body: body.join("\n").trim().into(),
        }
    }

    /// On one line. None if it is missing or empty.
    pub fn get(&self, key: &str) -> Option<String> {
        self.fields.get(key).cloned().filter(|value| !value.is_empty())
    }

    pub fn is_on(&self, key: &str) -> bool {
        let value = self.get(key).unwrap_or_default().to_lowercase();
        matches!(value.split(' ').next(), Some("true" | "yes" | "on"))
    }
}

fn field(entry: &str) -> Option<(String, String)> {
    let (key, value) = entry.split_once(':')?;
    let scalar = || Some(YamlLoader::load_from_str(value.trim_start()).ok()?.first()?.as_str()?.to_owned());
    let parsed = value.trim_start().starts_with(['"', '\'', '>', '|']).then(scalar).flatten();
    Some((key.trim().into(), parsed.as_deref().unwrap_or(value).split_whitespace().collect::<Vec<_>>().join(" ")))
}
