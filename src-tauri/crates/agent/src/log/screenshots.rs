//! Which messages hold the browser's screenshots, and what is left of one that has gone.

use belay_llm::{Message, Part};

const BROWSER_TOOL: &str = "browser_action";

pub(crate) fn has_screenshot(message: &Message) -> bool {
    matches!(message, Message::Tool(result) if result.name == BROWSER_TOOL && result.content.iter().any(is_image))
}

pub(super) fn drop_screenshot(message: &mut Message) {
    let Message::Tool(result) = message else { return };
    for part in result.content.iter_mut().filter(|part| is_image(part)) {
        *part = Part::text("[An old screenshot was removed.]");
    }
}

fn is_image(part: &Part) -> bool {
    matches!(part, Part::Image { .. })
}
