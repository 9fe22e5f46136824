//! Keeping a chat within its model's window: first old tool output is set aside, then old history is summarised.
//! Each is one logged entry, so the provider's cache breaks once for it. It needs a chat log and a model, and no turn.

mod compactor;
mod hand_over;
mod screenshots;
mod summary;
mod window;

pub(crate) use compactor::{Compactor, Shortened};
pub(crate) use window::{DEFAULT_WINDOW, Window};
