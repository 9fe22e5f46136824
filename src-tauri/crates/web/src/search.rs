use std::sync::Arc;

use async_trait::async_trait;
use belay_base::{Error, ErrorCode, Result, parse_url};
use belay_llm::ToolSpec;
use belay_tools::{Context, Output, Prepared, Running, Tool, found_display, parse, spec, web_hit};
use futures_util::future::BoxFuture;
use reqwest::header::ACCEPT;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::{address, http, one_line};

const MAX_HITS: usize = 10;
const MAX_QUERY_BYTES: usize = 2_000;

/// Asked only when a search runs, since a keyring may want a password first.
pub type KeyReader = Arc<dyn Fn() -> BoxFuture<'static, Option<String>> + Send + Sync>;

/// A search back end, at its base URL.
#[derive(Clone)]
pub enum Search {
    Searxng(Url),
    Brave(Url, KeyReader),
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    query: String,
}

#[async_trait]
impl Tool for Search {
    fn spec(&self) -> ToolSpec {
        spec::<Arguments>("web_search", include_str!("web_search.md"))
    }

    fn only_reads(&self) -> bool {
        true
    }

    async fn prepare(&self, arguments: Value, _: &Context) -> Result<Prepared> {
        let Arguments { query } = parse(arguments)?;
        if query.trim().is_empty() || query.len() > MAX_QUERY_BYTES {
            return Err(Error::new(ErrorCode::InvalidArguments, "`query` is empty or over 2 kB. Give a few words."));
        }
        let (search, url) = (self.clone(), self.url(query.trim()));
        // The user named this server, so its being on their own network is no surprise.
        Ok(Prepared::new(address::effect(&url, false), |running| async move { search.run(&url, &running).await }))
    }
}

impl Search {
    fn url(&self, query: &str) -> Url {
        let (base, path, option) = match self {
            Self::Searxng(base) => (base, "/search", ("format", "json")),
            Self::Brave(base, _) => (base, "/res/v1/web/search", ("text_decorations", "false")),
        };
        let mut url = base.clone();
        url.set_path(&[base.path().trim_end_matches('/').trim_end_matches(path), path].concat());
        url.query_pairs_mut().extend_pairs([("q", query), option]);
        url
    }

    async fn run(&self, url: &Url, running: &Running) -> Result<Output> {
        let failure = |error: reqwest::Error| http::failure(url, &error);
        let client = http::client(url, address::is_plainly_private(url)).build().map_err(failure)?;
        let mut request = client.get(url.clone()).header(ACCEPT, "application/json");
        if let Self::Brave(_, key) = self {
            let key = running.cancel.run_until_cancelled(key()).await.ok_or_else(Error::cancelled)?;
            let missing = || Error::new(ErrorCode::BadKey, "There is no key for Brave Search. Add it in Settings.");
            request = request.header("x-subscription-token", key.ok_or_else(missing)?);
        }
        let (status, (body, _)) = http::limited(url, running, async {
            let response = request.send().await.map_err(failure)?;
            Ok((response.status(), http::body(response).await?))
        })
        .await?;
        let answer = serde_json::from_slice::<Value>(&body).ok().filter(|_| status.is_success());
        let (code, advice) = match (self, answer, status.as_u16()) {
            (Self::Searxng(_), Some(answer), _) => return Ok(output(&answer["results"], "content")),
            (Self::Brave(..), Some(answer), _) => return Ok(output(&answer["web"]["results"], "description")),
            (.., 429) => (ErrorCode::RateLimited, "Wait, then search again."),
            (Self::Searxng(_), _, 403) => (ErrorCode::Network, "Add `json` to `search.formats` in SearXNG's settings."),
            (Self::Brave(..), _, 401 | 403 | 422) => (ErrorCode::BadKey, "Check the key in Settings."),
            _ => (ErrorCode::Network, "Check its address in Settings."),
        };
        Err(Error::new(code, format!("The search server answered {status}, with no results. {advice}")))
    }
}

fn output(results: &Value, snippet: &str) -> Output {
    let found = results.as_array().into_iter().flatten().filter_map(|result| {
        let [title, snippet] = ["title", snippet].map(|key| one_line(result[key].as_str().unwrap_or_default()));
        let url = parse_url(result["url"].as_str()?).ok()?.to_string();
        Some((format!("{title}\n{url}\n{snippet}"), web_hit(title, url)))
    });
    let (texts, hits): (Vec<_>, Vec<_>) = found.take(MAX_HITS).unzip();
    let text = if hits.is_empty() { "Nothing was found. Try other words.".into() } else { texts.join("\n\n") };
    Output::new(text, found_display(hits))
}
