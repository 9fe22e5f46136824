use std::net::SocketAddr;

use async_trait::async_trait;
use belay_base::{Error, ErrorCode, Result, parse_url, text};
use belay_llm::ToolSpec;
use belay_shell::Proxy;
use belay_tools::{Context, Output, Prepared, Running, Tool, page_display, parse, spec};
use reqwest::Response;
use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::address::{self, Origin, Resolver};
use crate::{http, own_port, page};

const MAX_REDIRECTS: usize = 10;
const PAGE_BYTES: usize = 30_000;
const ERROR_PAGE_BYTES: usize = 2_000;

pub(crate) struct WebFetch(pub Resolver);

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    url: String,
    offset: Option<usize>,
}

#[async_trait]
impl Tool for WebFetch {
    fn spec(&self) -> ToolSpec {
        spec::<Arguments>("web_fetch", include_str!("web_fetch.md"))
    }

    fn only_reads(&self) -> bool {
        true
    }

    async fn prepare(&self, arguments: Value, context: &Context) -> Result<Prepared> {
        let Arguments { url, offset } = parse(arguments)?;
        let (url, resolver, room) =
            (address::argument(&url)?, self.0.clone(), context.max_result_bytes.min(PAGE_BYTES));
        let (network, shell) = (own_port::network_for(&url, context), context.shell.clone());
        let effect = if network.is_some() { own_port::reach(&url) } else { address::reach(&url) };
        Ok(Prepared::new(effect, move |running| async move {
            let proxy = match network {
                Some(network) => Some(own_port::proxy(network, &shell, &running, Box::new(|_| false)).await?),
                None => None,
            };
            let response = follow(url, proxy.as_ref(), &resolver, &running).await?;
            http::limited(&response.url().clone(), &running, output(response, offset.unwrap_or(0), room)).await
        }))
    }
}

/// Each host is looked up once, and the connection goes to the addresses that were checked.
/// With `own`, the loopback is the chat's.
async fn follow(mut url: Url, own: Option<&Proxy>, resolver: &Resolver, running: &Running) -> Result<Response> {
    let mut checked = vec![(Origin::of(&url), address::check(&url, resolver, running).await?)];
    for _ in 0..=MAX_REDIRECTS {
        let addresses = match checked.iter().find(|(origin, _)| *origin == Origin::of(&url)) {
            Some((_, addresses)) => addresses.clone(),
            None if own.is_some() && address::is_loopback(&url) => address::check(&url, resolver, running).await?,
            None => {
                running.ask(address::reach(&url)).await?;
                let addresses = address::check(&url, resolver, running).await?;
                checked.push((Origin::of(&url), addresses.clone()));
                addresses
            }
        };
        let sockets: Vec<_> = addresses.iter().map(|address| SocketAddr::new(*address, 0)).collect();
        let mut client = http::client(&url, addresses.into_iter().any(address::is_private))
            .resolve_to_addrs(url.host_str().unwrap_or_default(), &sockets);
        let request = async {
            if let Some(own) = own.filter(|_| address::is_loopback(&url)) {
                client = client.proxy(reqwest::Proxy::all(own.url())?);
            }
            client.build()?.get(url.clone()).header(ACCEPT, "text/markdown, text/html, */*;q=0.8").send().await
        };
        let response =
            http::limited(&url, running, async { request.await.map_err(|error| http::failure(&url, &error)) }).await?;
        let Some(location) = response.headers().get(LOCATION).filter(|_| response.status().is_redirection()) else {
            return Ok(response);
        };
        let location = String::from_utf8_lossy(location.as_bytes());
        url = parse_url(url.join(&location).as_ref().map_or(&location, Url::as_str)).map_err(|cause| {
            Error::new(ErrorCode::Network, format!("The server redirects, but {cause}. Try another address."))
        })?;
    }
    Err(Error::new(
        ErrorCode::Network,
        format!("The server redirects more than {MAX_REDIRECTS} times. Try another address."),
    ))
}

async fn output(response: Response, offset: usize, room: usize) -> Result<Output> {
    let (url, status) = (response.url().to_string(), response.status());
    let content_type =
        response.headers().get(CONTENT_TYPE).map(|value| String::from_utf8_lossy(value.as_bytes()).into());
    let (bytes, is_cut) = http::body(response).await?;
    let page = page::read(bytes, content_type.unwrap_or_default()).await;
    if !status.is_success() {
        let said = page.map(|page| page.text).unwrap_or_default();
        let message = format!("{url} answered {status}. Check the address.\n{}", text::clip(&said, ERROR_PAGE_BYTES));
        return Err(Error::new(ErrorCode::Network, message.trim_end()));
    }
    let page = page?;
    let (start, length) = (page.text.floor_char_boundary(offset), page.text.len());
    if offset > 0 && start == length {
        let message = format!("`offset` is past the page's end, which is at {length}. Give a lower one.");
        return Err(Error::new(ErrorCode::InvalidArguments, message));
    }
    let head = format!(
        "{}\n{}",
        text::clip(&url, 300),
        page.title.as_ref().map_or(String::new(), |title| format!("Title: {title}\n"))
    );
    let shown = text::head(page.text.split_at(start).1, room);
    let foot = match start + shown.len() {
        end if end < length => format!("\n[Bytes {start} to {end} of {length}. For more, repeat with `offset` {end}.]"),
        _ if is_cut || page.is_cut => "\n[The page is too large, and was cut here.]".into(),
        _ if shown.trim().is_empty() => "[The page has no text. It may need a browser.]".into(),
        _ => String::new(),
    };
    let display = page_display(url, page.title.clone(), None, Vec::new());
    Ok(Output::new(format!("{head}\n{shown}{foot}"), display))
}
