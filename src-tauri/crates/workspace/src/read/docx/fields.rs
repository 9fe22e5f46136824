//! What Word shows for a field and keeps apart from the text: a choice in a form, or what an instruction draws.

use super::xml::Element;

/// Word draws these from their instruction, and stores no result.
const DRAWN: [&str; 4] = ["EQ", "GOTOBUTTON", "MACROBUTTON", "SYMBOL"];

/// Gives the end of each such field its note. `open` has the instructions so far, which may come in many pieces.
pub(super) fn note_drawn(element: &mut Element, open: &mut Vec<String>) {
    match (element.name.as_str(), element.attribute("fldCharType")) {
        ("fldChar", Some("begin")) => open.push(String::new()),
        ("fldChar", Some("end")) => element.text = note(&open.pop().unwrap_or_default()),
        ("fldSimple", _) => element.text = note(element.attribute("instr").unwrap_or_default()),
        ("instrText", _) => open.last_mut().into_iter().for_each(|instruction| *instruction += &element.text),
        _ => {}
    }
    element.children.iter_mut().for_each(|child| note_drawn(child, open));
}

fn note(instruction: &str) -> String {
    let kind = instruction.trim_start().split([' ', '\\']).next().unwrap_or_default();
    let is_drawn = DRAWN.iter().any(|drawn| drawn.eq_ignore_ascii_case(kind));
    if is_drawn { format!("[field: {}]", instruction.trim()) } else { String::new() }
}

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
