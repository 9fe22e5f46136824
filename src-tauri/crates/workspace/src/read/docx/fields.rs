//! What was chosen in a form's check box or list. Word keeps that apart from the text.

use super::xml::Element;

/// `data` is an `ffData`. A text field's value is ordinary text, and follows it.
pub(super) fn chosen(data: &Element) -> String {
    if let Some(check_box) = data.child("checkBox") {
        let state = check_box.child("checked").or_else(|| check_box.child("default"));
        return if state.is_some_and(Element::is_on) { "☒" } else { "☐" }.into();
    }
    let Some(list) = data.child("ddList") else { return String::new() };
    let position = list.number("result").or_else(|| list.number("default")).unwrap_or(0);
    let entry = list.named("listEntry").nth(position).and_then(|entry| entry.attribute("val"));
    format!("[{}]", entry.unwrap_or("nothing chosen"))
}
