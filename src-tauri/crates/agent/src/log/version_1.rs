//! Version 1 of the log kept some facts only as English text. This gives them their types as they are read.
//!
//! The sentences here are what that version wrote, so they never change.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::entry::{Entry, Setup};

/// Each is a `type` and its sentence, in which a field's name stands in braces.
const REFUSALS: [(&str, &str); 9] = [
    ("byUser", "The user denied this. Do not repeat it; ask what they want instead."),
    ("byUserWithWords", "The user denied this, and said: {words}"),
    ("unattended", "Denied: this needs approval, and nobody is there to give it. {rest}"),
    ("byRule", "The user's rule `{rule}` denies this. Do without it, and do not work around it."),
    ("byHook", "A hook of the user's blocked this call: {reason}"),
    ("blocked", "This command is blocked in every mode: {cause}. Do not try it in another form."),
    ("editInPlanMode", "Plan mode changes no files. {rest}"),
    ("accessInPlanMode", "Plan mode gives commands no more access. {rest}"),
    ("noSandboxInPlanMode", "Plan mode runs commands only in a sandbox{rest}"),
];
const NOTICES: [(&str, &str); 15] = [
    ("reverted", "You reverted changes to {paths}."),
    ("undone", "You took back changes to {paths}."),
    ("redone", "You brought back changes to {paths}."),
    ("filesStayed", "These files stayed as they are: {paths}."),
    ("modelRepeats", "The model is repeating itself{rest}"),
    ("replyEmpty", "The model's reply was empty again. {rest}"),
    ("replyFiltered", "The provider's content filter ended this reply. {rest}"),
    ("imageRefused", "The provider refused an image{rest}"),
    ("reasoningRefused", "The provider refused the model's earlier reasoning{rest}"),
    ("schemaRefused", "The provider refused the schema of `{tool}`, so the model goes without that tool."),
    ("stopHookSendsBack", "A Stop hook sends the model back to work: {reason}"),
    ("folderNotTrusted", "This folder's {part} is not trusted, {rest}"),
    ("folderChanged", "This folder's {part} has changed since you trusted it, {rest}"),
    ("mcpUnavailable", "The MCP server `{server}` is not available: {cause}"),
    ("fallbackTookOver", "{old} stayed overloaded, so {new} takes over for this turn."),
];
const WORKSPACE: &str = "- Workspace: ";
const SKILLS: &str = "\n# Skills\n";

pub(super) fn upgraded(mut entry: Entry) -> Entry {
    match &mut entry {
        Entry::Notice { text, notice: notice @ None } => *notice = typed(&NOTICES, text),
        Entry::Result(call) => {
            if let Some(error) = call.error.as_mut().filter(|error| error.refusal.is_none()) {
                error.refusal = typed(&REFUSALS, &error.message);
            }
        }
        Entry::Setup(Setup { system, workspace, skills, .. }) if workspace.is_empty() => {
            *workspace = system.lines().find_map(|line| line.strip_prefix(WORKSPACE)).unwrap_or_default().into();
            *skills = system.rfind(SKILLS).map_or("", |at| system.split_at(at).1).into();
        }
        _ => {}
    }
    entry
}

fn typed<T: DeserializeOwned>(sentences: &[(&str, &str)], text: &str) -> Option<T> {
    let found = sentences.iter().find_map(|(name, sentence)| fill(json!({ "type": name }), sentence, text))?;
    serde_json::from_value(found).ok()
}

/// Adds what stands in `text` for each field of `sentence`, if all else is the same.
fn fill(mut fields: Value, sentence: &str, text: &str) -> Option<Value> {
    let Some((start, rest)) = sentence.split_once('{') else { return (sentence == text).then_some(fields) };
    let ((name, sentence), text) = (rest.split_once('}')?, text.strip_prefix(start)?);
    let end = match sentence.split_once('{') {
        Some((between, _)) => text.find(between)?,
        None => text.strip_suffix(sentence)?.len(),
    };
    let (value, text) = text.split_at(end);
    fields[name] = value.into();
    fill(fields, sentence, text)
}

#[cfg(test)]
mod tests {
    use belay_base::{Notice, Refusal};

    use super::*;

    #[test]
    fn each_old_sentence_has_a_type_of_today() {
        for (name, sentence) in NOTICES {
            assert_eq!(json!(typed::<Notice>(&NOTICES, sentence))["type"], name);
        }
        for (name, sentence) in REFUSALS {
            assert_eq!(json!(typed::<Refusal>(&REFUSALS, sentence))["type"], name);
        }
    }

    #[test]
    fn an_old_notice_keeps_its_text_and_gains_its_fields() {
        let read =
            |text: &str| json!(upgraded(serde_json::from_value(json!({ "type": "notice", "text": text })).unwrap()));
        let text = "The MCP server `货架` is not available: it said {no}: twice.";
        let fields = json!({ "type": "mcpUnavailable", "server": "货架", "cause": "it said {no}: twice." });
        assert_eq!(read(text), json!({ "type": "notice", "text": text, "notice": fields }));
        assert_eq!(read("Something else.")["notice"], Value::Null);
    }
}
