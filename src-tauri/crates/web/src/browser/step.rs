//! What the model can ask of a page.

use serde::Serialize;
use url::Url;

use super::keys::Key;

pub(super) enum Step {
    Open(Url),
    /// With no clicks, the pointer only moves there.
    Point {
        target: Target,
        clicks: u8,
    },
    Type(Target, String),
    /// The target gets the focus first.
    Press(Option<Target>, Key),
    Scroll {
        up: bool,
    },
    Wait(Option<Target>),
    Viewport(i64, i64),
    Evaluate(String),
    FailedRequests,
    Screenshot,
}

/// `page.js` finds it.
#[derive(Serialize)]
#[serde(tag = "by", rename_all = "camelCase")]
pub(super) enum Target {
    Control { number: i64 },
    Matching { selector: Option<String>, text: Option<String> },
    Point { x: i64, y: i64 },
    Focused,
}
