//! A prompt's blocks as one message.

use agent_client_protocol_schema::v1::{ContentBlock, EmbeddedResourceResource};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use belay_base::text::FROM_EDITOR;
use belay_engine::{Error, ErrorCode, Request, Result};
use url::Url;

use crate::folder::Folder;

/// What the editor has embedded goes after the user's words, so that those give the chat its title.
pub(crate) fn request_for(blocks: Vec<ContentBlock>, folder: &Folder) -> Result<Request> {
    let mut request = Request::default();
    let mut embedded = String::new();
    for block in blocks {
        match block {
            ContentBlock::Text(block) => append(&mut request.text, &block.text),
            ContentBlock::Image(image) => request.images.push(image_bytes(&image.data)?),
            ContentBlock::ResourceLink(link) => append(&mut request.text, &mention(&link.uri, folder)),
            ContentBlock::Resource(block) => match block.resource {
                EmbeddedResourceResource::TextResourceContents(resource) => {
                    let name = name_in(folder, &resource.uri).unwrap_or(resource.uri);
                    append(&mut request.text, &name);
                    embedded += &format!("{FROM_EDITOR}{name:?}>\n{}\n</from_editor>", resource.text);
                }
                EmbeddedResourceResource::BlobResourceContents(resource) => {
                    if !resource.mime_type.is_some_and(|kind| kind.starts_with("image/")) {
                        let advice = "Save it in the folder, and name the file.";
                        return Err(invalid(format!("{} is no text and no image. {advice}", resource.uri)));
                    }
                    request.images.push(image_bytes(&resource.blob)?);
                }
                _ => return Err(not_taken()),
            },
            _ => return Err(not_taken()),
        }
    }
    request.text += &embedded;
    Ok(request)
}

fn append(text: &mut String, more: &str) {
    let is_apart = text.is_empty() || text.ends_with(char::is_whitespace) || more.starts_with(char::is_whitespace);
    if !is_apart {
        text.push(' ');
    }
    text.push_str(more);
}

/// A file of the folder becomes an `@` mention, which the engine reads under the user's rules.
fn mention(uri: &str, folder: &Folder) -> String {
    match inner_path(folder, uri) {
        Some((path, Some(part))) => format!("@\"{path}\" ({part})"),
        Some((path, None)) => format!("@\"{path}\""),
        None => uri.into(),
    }
}

fn name_in(folder: &Folder, uri: &str) -> Option<String> {
    let (path, part) = inner_path(folder, uri)?;
    Some(part.map_or(path.clone(), |part| format!("{path}#{part}")))
}

/// Also gives the part of the file that is meant, such as `L3:9`.
fn inner_path(folder: &Folder, uri: &str) -> Option<(String, Option<String>)> {
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "file")?;
    let path = url.to_file_path().ok()?;
    let inner = folder.inner(&path)?.to_str().filter(|inner| !inner.is_empty())?;
    Some((inner.into(), url.fragment().map(String::from)))
}

fn image_bytes(data: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(data).map_err(|error| invalid(format!("An image is not Base64 ({error}). Attach it again.")))
}

fn not_taken() -> Error {
    invalid("Belay takes text, images, links and embedded text, but no audio. Send the message without it.".into())
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidArguments, message)
}
