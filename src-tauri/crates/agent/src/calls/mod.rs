//! The calls of a model's reply: in which order they run, and each one's way from the hooks to its result.

mod attempt;
mod order;

pub(crate) use attempt::CallTools;
pub(crate) use order::answer_open_calls;
