//! Web addresses, as users and models write them.

use url::Url;

use crate::text;

const MAX_URL_BYTES: usize = 16_000;

/// Fails, with the cause, for anything but an http(s) URL.
pub fn parse_url(text: &str) -> Result<Url, String> {
    let shown = text::clip(text, 200);
    match Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https")) {
        _ if text.len() > MAX_URL_BYTES => Err(format!("`{shown}` is longer than 16 kB")),
        // In a dialog, `https://known.example@other.example` looks like the wrong host.
        Some(url) if !url.username().is_empty() || url.password().is_some() => {
            Err("the URL holds a user name or a password".into())
        }
        Some(url) => Ok(url),
        None => Err(format!("`{shown}` is not a URL that starts with http:// or https://")),
    }
}
