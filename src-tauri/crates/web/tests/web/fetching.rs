use belay_base::{ErrorCode, Result};
use belay_web::is_private;
use serde_json::json;

use super::server::Server;
use super::{Desk, assert_has, named, until};

impl Desk {
    async fn fetch(&mut self, url: &str) -> Result<String> {
        self.call("web_fetch", json!({ "url": url })).await
    }
}

#[tokio::test]
async fn a_page_comes_as_markdown_without_what_a_reader_does_not_see() {
    let html = "<title> The\n guide </title><style>p{}</style><h1>Start</h1><script>hidden()</script>\
        <p>See <a href='/next'>this</a>. <img alt='A knot' src='data:image/png;base64,AAAA'><ul><li>one</ul>\
        <pre><code class='language-rust'>let a = 1;</code></pre>";
    let url = Server::start().page("/", html);
    let markdown = "# Start\n\nSee [this](/next). A knot\n\n- one\n\n```rust\nlet a = 1;\n```";
    assert_eq!(Desk::new().fetch(&url).await.unwrap(), format!("{url}\nTitle: The guide\n\n{markdown}"));
}

#[tokio::test]
async fn text_is_read_in_the_encoding_that_it_declares() {
    let cases: [(&str, &[u8], &str); 8] = [
        ("text/html; charset=GBK", b"<meta charset=utf-8>\xc4\xe3\xba\xc3", "你好"),
        ("text/html", b"<META CHARSET='Shift_JIS'>\x93\xfa\x96\x7b", "日本"),
        ("text/html", b"<meta http-equiv=content-type content=\"text/html; charset=koi8-r\">\xc4\xc1", "да"),
        ("text/html", "<meta charset=utf-16>né".as_bytes(), "né"),
        ("text/plain; charset=\"iso-8859-1\"", b"\xff\xfe<\0\xe9\0", "<é"),
        ("application/xml", b"<?xml version='1.0' encoding='gbk'?>\xc4\xe3", "?>你"),
        ("text/plain", b"caf\xe9 noir", "café noir"),
        ("application/json", "{\"a_b\": \"<b>é\"}".as_bytes(), "{\"a_b\": \"<b>é\"}"),
    ];
    let (mut desk, server) = (Desk::new(), Server::start());
    for (kind, body, text) in cases {
        assert_has(desk.fetch(&server.answer("/", 200, &format!("content-type: {kind}"), body)).await.unwrap(), text);
    }
}

#[tokio::test]
async fn the_pages_of_a_long_text_add_up_to_it() {
    let (mut desk, whole) = (Desk::new(), "长文 of words. ".repeat(500));
    let url = Server::start().answer("/", 200, "content-type: text/plain", &whole);
    desk.context.max_result_bytes = 1_000;
    let (mut read, mut offset) = (String::new(), Some(0));
    while let Some(at) = offset {
        let text = desk.call("web_fetch", json!({ "url": url, "offset": at })).await.unwrap();
        let page = text.split_once("\n\n").unwrap().1.split("\n[Bytes").next().unwrap();
        assert!(page.len() <= 1_000);
        read += page;
        offset = text.split_once("`offset` ").map(|(_, rest)| rest.trim_end_matches(".]").parse().unwrap());
    }
    assert_eq!(read, whole);
    let past = desk.call("web_fetch", json!({ "url": url, "offset": u64::MAX })).await.unwrap_err();
    assert_has(past.message, "past the page's end");
}

#[tokio::test]
async fn a_huge_answer_is_cut_and_says_so() {
    let url = Server::start().answer("/", 200, "content-type: text/plain", "a".repeat(6_000_000));
    let text = Desk::new().call("web_fetch", json!({ "url": url, "offset": 4_999_998 })).await.unwrap();
    assert_has(text, "\naa\n[The page is too large");
}

#[tokio::test]
async fn what_cannot_be_read_names_its_cause() {
    let (mut desk, server) = (Desk::new(), Server::start());
    assert_has(desk.fetch(&server.page("/", &("<div><b>".repeat(250) + "deep"))).await.unwrap(), "deep");
    let cases = [
        (format!("{}/missing", server.url), "404 Not Found. Check the address.\nNo such page."),
        (server.answer("/a.png", 200, "content-type: image/png", b"\x89PNG\0"), "no text (image/png)"),
        (server.page("/deep", &"<span>".repeat(20_000)), "nests more than 512"),
        (server.redirect("/loop", "/loop"), "more than 10 times"),
        (server.redirect("/file", "file:///notes.txt"), "redirects, but `file:///notes.txt` is not"),
        ("http://nowhere.invalid/".into(), "no such name"),
        ("file:///notes.txt".into(), "starts with http://"),
        ("docs.test/guide".into(), "starts with http://"),
        ("http://known.test@other.test/".into(), "user name"),
    ];
    for (url, cause) in cases {
        assert_has(desk.fetch(&url).await.unwrap_err().message, cause);
    }
}

#[tokio::test]
async fn stop_ends_the_wait_for_a_silent_server() {
    let (mut desk, server) = (Desk::new(), Server::start());
    let (url, cancel) = (server.answer("/", 0, "", ""), desk.cancel.clone());
    let stop = async {
        until(|| !server.requests().is_empty()).await;
        cancel.cancel();
    };
    assert_eq!(tokio::join!(desk.fetch(&url), stop).0.unwrap_err().code, ErrorCode::Cancelled);
}

#[test]
fn addresses_off_the_public_internet_are_private() {
    let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.8.8.8 169.254.0.1 172.31.0.1 192.168.0.1 198.18.0.1 224.0.0.1 \
        255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: fd00::1 fe80::1 ff02::1";
    let public = "100.128.0.1 172.32.0.1 203.0.113.7 ::ffff:203.0.113.7 64:ff9b::cb00:7107 2001:db8::1";
    for (addresses, expected) in [(private, true), (public, false)] {
        addresses
            .split(' ')
            .for_each(|address| assert_eq!(is_private(address.parse().unwrap()), expected, "{address}"));
    }
}

#[tokio::test]
async fn preparing_names_the_real_host_and_looks_nothing_up() {
    let desk = Desk::new();
    let cases = [
        ("https://Docs.Test.:8443/a", "docs.test"),
        ("http://bücher.test", "xn--bcher-kva.test"),
        ("http://2130706433/", "127.0.0.1!"),
        ("http://[::1]/", "[::1]!"),
        ("http://app.localhost/", "app.localhost!"),
        ("http://localhost.test/", "localhost.test"),
    ];
    for (url, host) in cases {
        assert_eq!(named(&desk.prepare("web_fetch", json!({ "url": url })).await.unwrap().effect).unwrap(), host);
    }
    assert!(desk.lookups.lock().is_empty());
}

#[tokio::test]
async fn a_name_that_is_private_asks_again_and_is_reached_at_the_checked_address() {
    let (mut desk, server) = (Desk::new(), Server::start());
    server.redirect("/old", "new");
    server.page("/new", "Inside.");
    let url = format!("http://docs.test:{}/old", server.port);
    assert_has(desk.fetch(&url).await.unwrap(), "/new\n\nInside.");
    assert_eq!(desk.asked, ["docs.test", "docs.test!"]);
    assert_eq!(*desk.lookups.lock(), ["docs.test"]);

    desk.allows = false;
    assert_eq!(desk.fetch(&url).await.unwrap_err().code, ErrorCode::Denied);
    assert_eq!(server.requests().len(), 2);
}

#[tokio::test]
async fn a_redirect_to_another_host_is_not_even_looked_up_until_it_is_approved() {
    let (mut desk, first, second) = (Desk::new(), Server::start(), Server::start());
    second.page("/", "Moved here.");
    let url = first.redirect("/", &format!("http://other.test:{}/", second.port));
    desk.allows = false;
    assert_eq!(desk.fetch(&url).await.unwrap_err().code, ErrorCode::Denied);
    assert_eq!((desk.lookups.lock().len(), second.requests().len()), (0, 0));

    desk.allows = true;
    assert_has(desk.fetch(&url).await.unwrap(), "Moved here.");
    assert_eq!(desk.asked, ["127.0.0.1!", "other.test", "other.test!"]);
}
