//! Where a Word document's links lead. Their addresses are kept apart from their text.

use std::collections::HashMap;

use super::xml::Element;

/// The name of the part that has the addresses for the part `name`.
pub(super) fn list_for(name: &str) -> String {
    format!("word/_rels/{}.rels", name.trim_start_matches("word/"))
}

/// Gives each link in `part` its address from `list`.
pub(super) fn resolve(part: &mut Element, list: &Element) {
    let entries = list.children.iter().flat_map(|root| &root.children);
    fill_in(part, &entries.filter_map(|entry| entry.attribute("Id").zip(entry.attribute("Target"))).collect());
}

fn fill_in(element: &mut Element, addresses: &HashMap<&str, &str>) {
    if element.name == "hyperlink"
        && let Some(address) = element.attribute("id").and_then(|id| addresses.get(id))
    {
        element.text = (*address).into();
    }
    element.children.iter_mut().for_each(|child| fill_in(child, addresses));
}

/// What follows a link's text, which is `label`. Nothing for a link within the document.
pub(super) fn note(link: &Element, label: &str) -> String {
    match link.text.as_str() {
        _ if link.attribute("id").is_none() => String::new(),
        "" => " [link, address not read]".into(),
        address if address == label => String::new(),
        address => format!(" [link: {address}]"),
    }
}

/// A link may also be a field such as `HYPERLINK "https://example.com"`, which comes before its text.
pub(super) fn in_field(instruction: &str) -> String {
    let Some(rest) = instruction.trim_start().strip_prefix("HYPERLINK") else { return String::new() };
    match rest.split('"').nth(1) {
        _ if rest.trim_start().starts_with("\\l") => String::new(),
        Some(address) => format!("[link: {address}] "),
        None => "[link, address not read] ".into(),
    }
}
