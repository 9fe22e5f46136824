//! What a server answered, as a model can take it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use belay_llm::Part;
use belay_workspace::{Image, decode, image_type, is_text};
use rmcp::model::{ContentBlock, ResourceContents};

const MAX_IMAGES: usize = 10;

/// All of the text is in one piece, so that one cut makes it fit.
pub(crate) struct Content {
    pub text: String,
    pub images: Vec<Part>,
}

impl Content {
    /// Slow, since it decodes and scales images. What can't be shown leaves a note.
    pub fn of(blocks: Vec<ContentBlock>, takes_images: bool) -> Self {
        let mut images = Vec::new();
        let mut binary = |data: &str, media_type: &str| {
            let Ok(bytes) = BASE64_STANDARD.decode(data.split_ascii_whitespace().collect::<String>()) else {
                return format!("[Left out: {media_type} that is not valid Base64.]");
            };
            match image_type(&bytes) {
                None if is_text(&bytes) => decode(&bytes).into(),
                Some(_) if takes_images && images.len() < MAX_IMAGES => match Image::fit(&bytes) {
                    Ok(Image { media_type, bytes, description }) => {
                        images.push(Part::Image { media_type: media_type.into(), data: BASE64_STANDARD.encode(bytes) });
                        format!("[Image: {description}]")
                    }
                    Err(cause) => format!("[Left out: {cause}.]"),
                },
                _ => format!("[Left out: {media_type}, {} bytes.]", bytes.len()),
            }
        };
        let unknown = || "[Left out: content of an unknown kind.]".to_owned();
        let texts = blocks.into_iter().map(|block| match block {
            ContentBlock::Text(text) => text.text,
            ContentBlock::Image(image) => binary(&image.data, &image.mime_type),
            ContentBlock::Audio(audio) => format!("[Left out: {}.]", audio.mime_type),
            ContentBlock::ResourceLink(link) => format!("[Resource: {} ({})]", link.uri, link.name),
            ContentBlock::Resource(embedded) => match embedded.resource {
                ResourceContents::TextResourceContents { uri, text, .. } => format!("[{uri}]\n{text}"),
                ResourceContents::BlobResourceContents { uri, mime_type, blob, .. } => {
                    format!("[{uri}]\n{}", binary(&blob, mime_type.as_deref().unwrap_or("binary data")))
                }
                _ => unknown(),
            },
            _ => unknown(),
        });
        let text = texts.collect::<Vec<_>>().join("\n");
        Self { text: if text.trim().is_empty() { "[The answer is empty.]".into() } else { text }, images }
    }
}
