//! The web tools' settings.

use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result, parse_url};
use belay_tools::ToolSource;
use belay_web::{KeyReader, Search, find_browser};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use ts_rs::TS;

use crate::{Engine, KeySource, Workspace};

const BRAVE_URL: &str = "https://api.search.brave.com";

/// `web` in the settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct WebSettings {
    /// Without one there is no `web_search`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub search: Option<SearchBackEnd>,
    /// A full path, or a name on the PATH. Without one, Belay looks for Chrome, Chromium and Edge.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub browser: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "provider", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub enum SearchBackEnd {
    Searxng {
        #[serde(deserialize_with = "url")]
        #[ts(as = "String")]
        url: String,
    },
    Brave {
        /// In place of Brave's own.
        #[serde(default, deserialize_with = "optional_url", skip_serializing_if = "Option::is_none")]
        #[ts(as = "Option<String>", optional)]
        base_url: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WebInfo {
    pub settings: WebSettings,
    /// Where the search back end's key is.
    pub key: KeySource,
    /// The program that `browser_action` starts. Without one the tool is not offered.
    pub found_browser: Option<String>,
}

impl Engine {
    pub async fn web(&self) -> Result<WebInfo> {
        let settings = self.0.settings.read()?.web;
        let key = match key_label(&settings) {
            Some(label) => self.0.keys.get(&label).await.map_or(KeySource::None, |(_, source)| source),
            None => KeySource::None,
        };
        let found_browser = find_browser(settings.browser.as_deref()).map(|path| path.display().to_string());
        Ok(WebInfo { settings, key, found_browser })
    }

    /// `key` is Brave's. Without one the stored key stays, and an empty one removes it.
    pub async fn set_web(&self, settings: &WebSettings, key: Option<&str>) -> Result<WebInfo> {
        let invalid = |message: String| Error::new(ErrorCode::InvalidArguments, message);
        let (label, key) = (key_label(settings), key.map(str::trim));
        if let Some(url) = settings.search.as_ref().map(SearchBackEnd::url) {
            parse_url(url).map_err(|cause| invalid(format!("Wrong search address: {cause}. Correct it.")))?;
        }
        if key.is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(invalid("The key holds a space or a character that no key has. Copy it again.".into()));
        }
        let saved = Some(settings.clone()).filter(|settings| *settings != WebSettings::default());
        self.blocking(|engine| engine.edit_settings(|edit| edit.set(&["web"], saved))).await?;
        match label.zip(key) {
            Some((label, "")) => self.0.keys.remove(&label).await,
            Some((label, key)) => self.0.keys.set(&label, key.into()).await,
            None => {}
        }
        self.web().await
    }

    fn key_reader(&self, label: String) -> KeyReader {
        // The engine owns the tool that holds this.
        let engine = Arc::downgrade(&self.0);
        Arc::new(move || {
            let (engine, label) = (engine.upgrade(), label.clone());
            Box::pin(async move { Some(engine?.keys.get(&label).await?.0) })
        })
    }
}

impl Workspace {
    pub(crate) fn web_source(&self, settings: &WebSettings) -> Option<Arc<dyn ToolSource>> {
        let url = settings.search.as_ref().and_then(|search| parse_url(search.url()).ok());
        let search = url.map(|url| match key_label(settings) {
            Some(label) => Search::Brave(url, self.engine.key_reader(label)),
            None => Search::Searxng(url),
        });
        self.open.web.configure(search, settings.browser.as_deref());
        Some(self.open.web.clone())
    }
}

impl SearchBackEnd {
    fn url(&self) -> &str {
        match self {
            Self::Searxng { url } => url,
            Self::Brave { base_url } => base_url.as_deref().unwrap_or(BRAVE_URL),
        }
    }
}

/// Names the server too, so that a key never goes to another than the one it was saved for.
fn key_label(settings: &WebSettings) -> Option<String> {
    let brave = settings.search.as_ref().filter(|search| matches!(search, SearchBackEnd::Brave { .. }));
    Some(format!("brave/{}", brave?.url()))
}

fn url<'de, D: Deserializer<'de>>(source: D) -> Result<String, D::Error> {
    optional_url(source)?.ok_or_else(|| D::Error::custom("the URL is missing"))
}

pub(crate) fn optional_url<'de, D: Deserializer<'de>>(source: D) -> Result<Option<String>, D::Error> {
    let text = Option::<String>::deserialize(source)?;
    text.as_deref().map(parse_url).transpose().map_err(D::Error::custom)?;
    Ok(text)
}
