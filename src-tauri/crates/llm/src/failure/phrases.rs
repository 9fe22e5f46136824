//! What providers say of each kind of failure, in lower case.

pub(super) const OVERFLOW: &[&str] = &[
    "prompt is too long",
    "input is too long",
    "context_length_exceeded",
    "exceed_context_size",
    "exceeds the context",
    "exceeds the available context",
    "exceed context limit",
    "maximum context length",
    "greater than the context length",
    "longer than the context length",
    "context size has been exceeded",
    "exceeds the maximum number of tokens",
    "request_too_large",
    "maximum prompt length is",
    "range of input length should be",
    "exceeded model token limit",
    "prompt too long",
    "prompt exceeds max length",
    "context window exceeds limit",
    "longer than the model's context length",
    "exceeds the maximum allowed input length",
    "context length is only",
    "too large for model with",
    "reduce the length of the messages",
];
/// What stands just before the real limit, in those messages.
pub(super) const BEFORE_LIMIT: &[&str] = &[
    "n_ctx: ",
    "tokens > ",
    "maximum context length is ",
    "available context size (",
    "maximum number of tokens allowed (",
    "context length of only ",
    "maximum prompt length is ",
    "input length should be [1, ",
    "model token limit: ",
    "model's context length (",
    "maximum allowed input length of ",
    "context length is only ",
    "too large for model with ",
    " > ",
];
pub(super) const SPENT: &[&str] =
    &["insufficient_quota", "credit balance", "insufficient balance", "billing_error", "usage limits"];
/// Alibaba Cloud calls its limit for one minute a quota, in OpenAI's words for spent credit.
pub(super) const THROTTLED: &[&str] = &["#token-limit", "please increase your quota limit", "throttling"];
pub(super) const POLICY: &[&str] = &["_policy", "policy_violation", "content_filter", "data_inspection_failed"];
/// The model wrote a call that the server could not read. Another sample usually is fine.
pub(super) const BAD_CALL: &[&str] = &["tool_use_failed", "output_parse_failed"];
pub(super) const BAD_KEY: &[&str] =
    &["api_key_invalid", "authentication_error", "invalid_api_key", "incorrect api key"];
pub(super) const NO_MODEL: &[&str] = &["model_not_found", "model identifier is invalid", "not a valid model"];
pub(super) const IMAGE: &[&str] = &["image", "multimodal", "vision"];
pub(super) const REASONING: &[&str] =
    &["thinking", "signature", "reasoning", "encrypted", "different conversation", "item with id"];
/// llama.cpp answers these with status 500, though they never pass.
pub(super) const LASTING: &[&str] = &["--jinja", "not supported", "mmproj", "failed to load image", "does not support"];
