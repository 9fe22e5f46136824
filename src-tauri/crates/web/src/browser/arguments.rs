//! From the arguments of `browser_action` to a step.

use belay_base::{Error, ErrorCode, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::keys::Key;
use super::step::{Step, Target};
use crate::address;

/// Providers refuse or shrink a larger image.
const VIEWPORT_SIDES: std::ops::RangeInclusive<i64> = 200..=2_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    action: Action,
    url: Option<String>,
    control: Option<i64>,
    selector: Option<String>,
    text: Option<String>,
    x: Option<i64>,
    y: Option<i64>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Open,
    Click,
    DoubleClick,
    Hover,
    Type,
    Press,
    Scroll,
    Wait,
    Viewport,
    Evaluate,
    FailedRequests,
    Screenshot,
    Close,
}

impl Arguments {
    /// None closes the browser.
    pub fn step(&self) -> Result<Option<Step>> {
        let text = self.text.as_deref();
        Ok(Some(match self.action {
            Action::Open => Step::Open(address::argument(needed("url", self.url.as_deref())?)?),
            Action::Click => Step::Point { target: self.pointed_at()?, clicks: 1 },
            Action::DoubleClick => Step::Point { target: self.pointed_at()?, clicks: 2 },
            Action::Hover => Step::Point { target: self.pointed_at()?, clicks: 0 },
            Action::Type => Step::Type(self.target(None).unwrap_or(Target::Focused), needed("text", text)?.into()),
            Action::Press => Step::Press(self.target(None), Key::named(needed("text", text)?)?),
            Action::Scroll => Step::Scroll { up: text.is_some_and(|text| text.trim().eq_ignore_ascii_case("up")) },
            Action::Wait => Step::Wait(self.target(text)),
            Action::Viewport => Step::Viewport(side("x", self.x)?, side("y", self.y)?),
            Action::Evaluate => Step::Evaluate(needed("text", given(text))?.into()),
            Action::FailedRequests => Step::FailedRequests,
            Action::Screenshot => Step::Screenshot,
            Action::Close => return Ok(None),
        }))
    }

    fn pointed_at(&self) -> Result<Target> {
        let message = "This action needs `control`, `selector`, `text`, or `x` and `y`. Add one.";
        self.target(self.text.as_deref()).ok_or_else(|| Error::new(ErrorCode::InvalidArguments, message))
    }

    /// Some models fill each argument that they mean to leave out with 0 or an empty string.
    fn target(&self, text: Option<&str>) -> Option<Target> {
        if let Some(number) = self.control.filter(|number| *number != 0) {
            return Some(Target::Control { number });
        }
        let [selector, text] = [self.selector.as_deref(), text].map(|it| given(it).map(String::from));
        if selector.is_some() || text.is_some() {
            return Some(Target::Matching { selector, text });
        }
        self.x.zip(self.y).filter(|point| *point != (0, 0)).map(|(x, y)| Target::Point { x, y })
    }
}

fn given(text: Option<&str>) -> Option<&str> {
    text.filter(|text| !text.trim().is_empty())
}

fn side(name: &str, pixels: Option<i64>) -> Result<i64> {
    let (least, most) = VIEWPORT_SIDES.into_inner();
    let message = format!("`x` is the viewport's width and `y` its height. Give `{name}`, from {least} to {most}.");
    pixels.filter(|pixels| VIEWPORT_SIDES.contains(pixels)).ok_or(Error::new(ErrorCode::InvalidArguments, message))
}

fn needed<T>(name: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::new(ErrorCode::InvalidArguments, format!("This action needs `{name}`. Add it.")))
}
