//! Follows the browser's events: its tabs, what they load, and what goes wrong in them.

use std::collections::HashSet;

use belay_base::parse_url;
use belay_base::text::clip;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use url::Url;

use super::devtools::DevTools;
use super::failures::FailedRequests;
use crate::address::Origin;

const FIRST_VIEWPORT: (i64, i64) = (1024, 768);
const MAX_TABS: usize = 8;
const MAX_LINES: usize = 20;
const MAX_LINE_BYTES: usize = 500;
const MAX_REQUESTS: usize = 1_000;

pub(super) struct PageObserver {
    /// Steps act on the last.
    pub tabs: Vec<Tab>,
    pub approved: HashSet<Origin>,
    pub errors: Vec<String>,
    /// Dialogs that were answered, and loads that were refused.
    pub notes: Vec<String>,
    /// What scripts have asked for since the step began, and still wait for.
    pub requests: HashSet<String>,
    /// Since the last `open`.
    pub failed: FailedRequests,
    /// Width and height, for every tab.
    pub viewport: (i64, i64),
    held: mpsc::Sender<Navigation>,
}

#[derive(Clone)]
pub(super) struct Tab {
    /// Its main frame has the same id.
    pub id: String,
    pub session: String,
    /// The last http(s) page that it showed.
    pub url: Option<Url>,
    pub is_loading: bool,
}

/// A tab's request for a page on a host that is not approved. Nothing is sent until it is let go.
pub(super) struct Navigation {
    pub request: String,
    pub tab: String,
    pub url: Url,
}

impl PageObserver {
    pub fn new(held: mpsc::Sender<Navigation>) -> Self {
        let (approved, requests, failed) = Default::default();
        Self {
            tabs: Vec::new(),
            approved,
            errors: Vec::new(),
            notes: Vec::new(),
            requests,
            failed,
            viewport: FIRST_VIEWPORT,
            held,
        }
    }

    pub fn follow(&mut self, devtools: &DevTools, event: &Value) {
        let (params, session) = (&event["params"], event["sessionId"].as_str());
        let text = |pointer| params.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let method = event["method"].as_str().unwrap_or_default();
        self.failed.follow(method, params);
        match method {
            "Target.attachedToTarget" => self.add_tab(devtools, text("/targetInfo/targetId"), text("/sessionId")),
            "Target.detachedFromTarget" => self.tabs.retain(|tab| tab.session != text("/sessionId")),
            "Fetch.requestPaused" => self.judge(devtools, text("/requestId"), text("/frameId"), text("/request/url")),
            "Page.frameStartedLoading" => self.set_loading(text("/frameId"), true),
            "Page.frameStoppedLoading" => self.set_loading(text("/frameId"), false),
            "Page.frameNavigated" => self.set_url(text("/frame/id"), text("/frame/url")),
            "Page.navigatedWithinDocument" => self.set_url(text("/frameId"), text("/url")),
            "Page.javascriptDialogOpening" => {
                let answer = json!({ "accept": true, "promptText": text("/defaultPrompt") });
                devtools.send(session, "Page.handleJavaScriptDialog", answer);
                add(
                    &mut self.notes,
                    &format!("A dialog ({}) was answered with OK: {}", text("/type"), text("/message")),
                );
            }
            "Network.requestWillBeSent"
                if matches!(text("/type"), "XHR" | "Fetch") && self.requests.len() < MAX_REQUESTS =>
            {
                self.requests.insert(text("/requestId").into());
            }
            "Network.loadingFinished" | "Network.loadingFailed" => _ = self.requests.remove(text("/requestId")),
            "Runtime.consoleAPICalled" if matches!(text("/type"), "error" | "assert") => {
                let words: Vec<_> = params["args"].as_array().into_iter().flatten().map(in_words).collect();
                add(&mut self.errors, &words.join(" "));
            }
            "Runtime.exceptionThrown" => {
                let thrown = in_words(&params["exceptionDetails"]["exception"]);
                add(&mut self.errors, &format!("{} {thrown}", text("/exceptionDetails/text")));
            }
            // The browser asks for the icon by itself.
            "Log.entryAdded" if text("/entry/level") == "error" && !text("/entry/url").ends_with("/favicon.ico") => {
                add(&mut self.errors, &format!("{} {}", text("/entry/text"), text("/entry/url")));
            }
            _ => {}
        }
    }

    /// The tab stays where it was. One that was opened for this page goes.
    pub fn refuse(&mut self, devtools: &DevTools, navigation: &Navigation) {
        abort(devtools, &navigation.request);
        self.set_loading(&navigation.tab, false);
        if let Some(at) = self.tabs.iter().position(|tab| tab.id == navigation.tab && tab.url.is_none())
            && at > 0
        {
            self.close_tab(devtools, at);
        }
    }

    pub fn set_viewport(&mut self, devtools: &DevTools, width: i64, height: i64) {
        self.viewport = (width, height);
        self.tabs.iter().for_each(|tab| self.resize(devtools, &tab.session));
    }

    fn resize(&self, devtools: &DevTools, session: &str) {
        let (width, height) = self.viewport;
        let size = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        devtools.send(Some(session), "Emulation.setDeviceMetricsOverride", size);
    }

    fn add_tab(&mut self, devtools: &DevTools, id: &str, session: &str) {
        self.resize(devtools, session);
        for method in
            ["Page.enable", "Runtime.enable", "Log.enable", "Network.enable", "Runtime.runIfWaitingForDebugger"]
        {
            devtools.send(Some(session), method, json!({}));
        }
        self.tabs.push(Tab { id: id.into(), session: session.into(), url: None, is_loading: false });
        if self.tabs.len() > MAX_TABS {
            self.close_tab(devtools, 0);
        }
    }

    fn close_tab(&mut self, devtools: &DevTools, at: usize) {
        devtools.send(None, "Target.closeTarget", json!({ "targetId": self.tabs.remove(at).id }));
    }

    /// A frame inside a page gets no dialog of its own: a page of adverts would open dozens.
    fn judge(&mut self, devtools: &DevTools, request: &str, frame: &str, target: &str) {
        self.set_loading(frame, true);
        let is_held = match parse_url(target).ok() {
            Some(url) if self.approved.contains(&Origin::of(&url)) => return proceed(devtools, request),
            Some(url) if self.tabs.iter().any(|tab| tab.id == frame) => {
                self.held.try_send(Navigation { request: request.into(), tab: frame.into(), url }).is_ok()
            }
            _ => false,
        };
        if !is_held {
            abort(devtools, request);
            add(&mut self.notes, &format!("Not loaded, since its host is not approved: {target}"));
        }
    }

    fn set_loading(&mut self, frame: &str, is_loading: bool) {
        self.tabs.iter_mut().filter(|tab| tab.id == frame).for_each(|tab| tab.is_loading = is_loading);
    }

    pub fn set_url(&mut self, frame: &str, url: &str) {
        if let (Some(tab), Some(url)) = (self.tabs.iter_mut().find(|tab| tab.id == frame), parse_url(url).ok()) {
            tab.url = Some(url);
        }
    }
}

pub(super) fn proceed(devtools: &DevTools, request: &str) {
    devtools.send(None, "Fetch.continueRequest", json!({ "requestId": request }));
}

fn abort(devtools: &DevTools, request: &str) {
    devtools.send(None, "Fetch.failRequest", json!({ "requestId": request, "errorReason": "Aborted" }));
}

fn add(lines: &mut Vec<String>, line: &str) {
    let line = if lines.len() < MAX_LINES { clip(line.trim(), MAX_LINE_BYTES).into() } else { "(and more)".to_owned() };
    if !lines.contains(&line) {
        lines.push(line);
    }
}

pub(super) fn in_words(value: &Value) -> String {
    let text = value["description"].as_str().or(value["value"].as_str());
    text.map_or_else(|| value["value"].to_string(), Into::into)
}
