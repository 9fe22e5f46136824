export const user = (text, turn = 1) => ({ type: "user", text, turn });
export const step = { type: "step" };
export const text = (text) => ({ type: "text", text });
export const call = (id, name = "read_file", args = {}) => ({ type: "toolCall", id, name, arguments: args });
export const delta = (id, text, name = "read_file") => ({ type: "toolCallDelta", id, name, text });
export const finished = (reason = "done") => ({ type: "finished", reason });

export const usage = (more = {}) => ({
  type: "usage",
  inputTokens: 100,
  outputTokens: 10,
  cachedTokens: 0,
  costUsd: null,
  contextWindow: null,
  reasoningMs: 0,
  ...more,
});

export const result = (id, more = {}) => ({
  type: "toolResult",
  id,
  isError: false,
  state: "success",
  durationMs: 5,
  changedFiles: 0,
  display: null,
  error: null,
  ...more,
});
