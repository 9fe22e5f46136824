//! Messages, wire protocols and retries for model providers. Internal to Belay.

mod message;

pub use message::{Block, Call, Message, Origin, Part, Reply, Stop, ToolResult, ToolSpec, Usage};
