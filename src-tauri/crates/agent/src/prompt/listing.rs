//! Lists for the prompt that keep to a size, and are cut only between their items.

const MORE: &str = "…";

/// As many of `items` as fit, with commas between them.
pub(super) fn within(items: impl IntoIterator<Item = String>, max_bytes: usize) -> String {
    let mut kept = Vec::new();
    let mut left = max_bytes.saturating_sub(MORE.len());
    for item in items {
        let Some(rest) = left.checked_sub(bytes_sent(&item)) else {
            kept.push(MORE.into());
            break;
        };
        left = rest;
        kept.push(item);
    }
    kept.join(", ")
}

/// In a request, where quotes and backslashes count twice. The two outer quotes stand for the separator.
fn bytes_sent(item: &str) -> usize {
    serde_json::Value::from(item).to_string().len()
}

/// Whether a name can stand without quotes, since it can't be read as a sentence.
pub(super) fn is_plain(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "-_./:@+".contains(letter))
}
