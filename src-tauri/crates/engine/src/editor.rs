//! Opening a file at a line, in the editor that the settings name.

use belay_base::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Workspace;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Editor {
    /// The desktop's choice, which can't be told a line.
    #[default]
    System,
    VsCode,
    Cursor,
    Windsurf,
    VsCodium,
    Zed,
    Sublime,
    Idea,
    PyCharm,
    WebStorm,
}

impl Editor {
    fn launcher(self, file: &str, line: u32) -> Option<(&'static str, Vec<String>)> {
        let place = format!("{file}:{line}");
        let goto = vec!["--goto".into(), place.clone()];
        let jetbrains = vec!["--line".into(), line.to_string(), file.into()];
        Some(match self {
            Self::System => return None,
            Self::VsCode => ("code", goto),
            Self::Cursor => ("cursor", goto),
            Self::Windsurf => ("windsurf", goto),
            Self::VsCodium => ("codium", goto),
            Self::Zed => ("zed", vec![place]),
            Self::Sublime => ("subl", vec![place]),
            Self::Idea => ("idea", jetbrains),
            Self::PyCharm => ("pycharm", jetbrains),
            Self::WebStorm => ("webstorm", jetbrains),
        })
    }
}

impl Workspace {
    /// False if the settings leave it to the desktop.
    pub async fn open_in_editor(&self, path: &str, line: Option<u32>) -> Result<bool> {
        let file = self.with_path(path, |files, path| files.resolve(path)).await?;
        let editor = self.engine.blocking(|engine| engine.preferences()).await.map(|it| it.editor).unwrap_or_default();
        let Some((program, arguments)) = editor.launcher(&file.to_string_lossy(), line.unwrap_or(1)) else {
            return Ok(false);
        };
        self.checkout.shell.launch_desktop_program(program, &arguments, self.path()).await.map(|()| true).map_err(|_| {
            let message = format!("`{program}` did not start. Install that editor's command-line launcher, or choose another editor in Settings.");
            Error::new(ErrorCode::Io, message)
        })
    }
}
