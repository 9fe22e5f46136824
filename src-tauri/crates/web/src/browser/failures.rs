//! The requests that failed, or were answered with an error.

use std::collections::{HashMap, VecDeque};

use belay_base::text::clip;
use serde_json::Value;

const MAX_UNDER_WAY: usize = 1_000;
const MAX_KEPT: usize = 50;
const MAX_REQUEST_BYTES: usize = 200;

#[derive(Default)]
pub(super) struct FailedRequests {
    /// The method and the URL, by the request's id.
    under_way: HashMap<String, String>,
    failed: VecDeque<String>,
    dropped: usize,
}

impl FailedRequests {
    pub fn follow(&mut self, method: &str, params: &Value) {
        let text = |pointer| params.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let id = text("/requestId");
        match method {
            // The browser asks for the icon by itself.
            "Network.requestWillBeSent" if text("/request/url").ends_with("/favicon.ico") => {}
            "Network.requestWillBeSent" if self.under_way.len() < MAX_UNDER_WAY => {
                let request = format!("{} {}", text("/request/method"), text("/request/url"));
                self.under_way.insert(id.into(), clip(&request, MAX_REQUEST_BYTES).into());
            }
            "Network.responseReceived" => {
                if let Some(status @ 400..) = params["response"]["status"].as_u64() {
                    self.fail(id, &format!("status {status}"));
                }
            }
            "Network.loadingFailed" if params["canceled"] != true => {
                let cause = [text("/errorText"), text("/corsErrorStatus/corsError"), text("/blockedReason")].join(" ");
                self.fail(id, cause.trim());
            }
            "Network.loadingFinished" | "Network.loadingFailed" => drop(self.under_way.remove(id)),
            _ => {}
        }
    }

    fn fail(&mut self, id: &str, cause: &str) {
        let Some(request) = self.under_way.remove(id) else { return };
        self.failed.push_back(format!("{request}: {cause}"));
        if self.failed.len() > MAX_KEPT {
            self.failed.pop_front();
            self.dropped += 1;
        }
    }

    pub fn list(&self) -> String {
        if self.failed.is_empty() {
            return "No request has failed since the last `open`.".into();
        }
        let dropped = (self.dropped > 0).then(|| format!("[{} earlier ones are left out.]", self.dropped));
        dropped.into_iter().chain(self.failed.iter().cloned()).collect::<Vec<_>>().join("\n")
    }
}
