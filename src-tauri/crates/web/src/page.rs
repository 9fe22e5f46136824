//! From the bytes of a response to text for the model.

use belay_base::{Error, ErrorCode, Result, text};
use encoding_rs::Encoding;
use htmd::HtmlToMarkdown;
use htmd::element_handler::{Element, Handlers};
use htmd::node::Node;
use htmd::options::{BulletListMarker, Options};

/// Parsing takes time in the square of the nesting, which the number of tags bounds.
const MAX_TAGS: usize = 200_000;
/// Where browsers stop nesting too. The conversion recurses, and needs the stack below to get this deep.
const MAX_DEPTH: usize = 512;
const STACK_BYTES: usize = 64 << 20;
const SNIFFED_BYTES: usize = 4_096;
const UNSEEN: [&str; 7] = ["head", "script", "style", "noscript", "template", "svg", "iframe"];

pub(crate) struct Page {
    pub title: Option<String>,
    pub text: String,
    pub is_cut: bool,
}

pub(crate) async fn read(bytes: Vec<u8>, content_type: String) -> Result<Page> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || sender.send(convert(&bytes, &content_type.to_lowercase())).ok()).map_err(Error::internal)?;
    receiver.await.map_err(Error::internal)?
}

fn convert(bytes: &[u8], content_type: &str) -> Result<Page> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(SNIFFED_BYTES)]).to_lowercase();
    let kind = content_type.split(';').next().unwrap_or_default().trim();
    let is_html = kind.contains("html") || (kind.is_empty() && start.contains("<html"));
    let mut tags = start.split('<').filter(|tag| tag.starts_with("?xml") || (is_html && tag.starts_with("meta")));
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    let declared =
        || tags.find_map(|tag| named(tag, "charset").or(named(tag, "encoding"))).map(Encoding::output_encoding);
    let encoding = named(content_type, "charset").or_else(declared);
    let text = encoding.map_or_else(|| belay_workspace::decode(bytes), |encoding| encoding.decode(bytes).0);
    if is_html {
        return markdown(&text);
    }
    if text.contains('\0') || text.starts_with("%PDF-") {
        let message = format!("This is no text ({}). Download it with a command if you need it.", text::clip(kind, 80));
        return Err(Error::new(ErrorCode::UnreadableFile, message));
    }
    Ok(Page { title: None, text: text.into(), is_cut: false })
}

/// The encoding after `key=` in a header or a tag.
fn named(source: &str, key: &str) -> Option<&'static Encoding> {
    let value = source.split_once(key)?.1.trim_start_matches([' ', '=', '"', '\'']);
    Encoding::for_label_no_replacement(value.split([' ', '"', '\'', ';', '/', '>']).next()?.as_bytes())
}

fn markdown(html: &str) -> Result<Page> {
    let cut = html.match_indices('<').nth(MAX_TAGS).map(|(at, _)| at);
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let converter = HtmlToMarkdown::builder()
        .options(options)
        .skip_tags(UNSEEN.into())
        // An image's address is often the whole image.
        .add_handler(vec!["img"], |_: &dyn Handlers, image: &Element| Some((*image.node.attr("alt")?).into()))
        .build();
    let tree = converter.html_to_tree(text::head(html, cut.unwrap_or(usize::MAX))).map_err(Error::internal)?;
    if is_deeper(&tree.root(), MAX_DEPTH) {
        let message = format!("The page nests more than {MAX_DEPTH} elements deep. Open it in a browser instead.");
        return Err(Error::new(ErrorCode::UnreadableFile, message));
    }
    let title = tree.root().find(|node| node.tag_name() == Some("title"));
    let title = title.and_then(|title| Some(super::one_line(&title.first_child()?.text()?)));
    Ok(Page { title, text: converter.convert(&tree).map_err(Error::internal)?, is_cut: cut.is_some() })
}

fn is_deeper(node: &Node, levels: usize) -> bool {
    levels == 0 || node.children().iter().any(|child| is_deeper(&child, levels - 1))
}
