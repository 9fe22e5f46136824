//! Running a `/` command's shell lines and reading its files. They are ordinary calls, so that rules and hooks hold.

use belay_base::new_id;
use belay_llm::{Call, Message, Part};
use belay_tools::{EXECUTE_COMMAND, text_in};
use belay_workspace::FileSystemService;
use serde_json::json;

use crate::command_template::Piece;
use crate::prompt::attached;

const SUCCESS: &str = "[Exit status 0]";

/// The message for the model, as far as it is known.
#[derive(Default)]
pub(crate) struct Filling {
    text: String,
    files: Vec<(String, String)>,
}

impl Filling {
    /// None for text, and for an `@` that names no new file.
    pub fn call_for(&self, piece: &Piece<String>, files: &FileSystemService) -> Option<Call> {
        let (name, arguments) = match piece {
            Piece::Command(command) => (EXECUTE_COMMAND, json!({ "command": command })),
            Piece::File(path) if !path.is_empty() && self.files.iter().all(|(known, _)| known != path) => {
                let found = files.root().join(path).metadata().ok()?;
                (if found.is_dir() { "list_files" } else { "read_file" }, json!({ "path": path }))
            }
            _ => return None,
        };
        Some(Call { id: new_id(), name: name.into(), arguments, opaque: None })
    }

    /// `answer` is the result of the piece's call, if it had one.
    pub fn add(&mut self, piece: &Piece<String>, answer: Option<&Message>) {
        let Some(Message::Tool(result)) = answer else { return self.text += &piece.as_written() };
        let said = text_in(&result.content);
        if let Piece::File(path) = piece {
            let is_text = result.name == "read_file" && !result.is_error;
            let quoted = if is_text { text_in(&[attached(Part::text(said))]) } else { format!("@{path}: {said}") };
            self.files.push((path.clone(), quoted));
            self.text += &piece.as_written();
        } else if result.is_error {
            self.text += &format!("({} failed: {said})", piece.as_written());
        } else {
            self.text += said.strip_suffix(SUCCESS).unwrap_or(&said).trim_end();
        }
    }

    pub fn add_not_run(&mut self, piece: &Piece<String>) {
        self.text += &format!("({} was left out, since the turn was stopped first)", piece.as_written());
    }

    pub fn finish(self) -> String {
        let files = self.files.into_iter().map(|(_, quoted)| quoted);
        [self.text].into_iter().chain(files).collect::<Vec<_>>().join("\n\n")
    }
}
