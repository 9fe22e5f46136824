//! `session/list`: the stored chats, whoever began them.

use agent_client_protocol_schema::v1::{ListSessionsRequest, ListSessionsResponse, SessionInfo};
use belay_base::blocking;
use belay_engine::{Engine, Error, ErrorCode, Result};
use jiff::Timestamp;

use crate::folder::Folder;

/// Newest first, on one page.
pub(crate) async fn list_sessions(engine: &Engine, request: ListSessionsRequest) -> Result<ListSessionsResponse> {
    if request.cursor.is_some() {
        return Err(Error::new(ErrorCode::InvalidArguments, "The list has only one page. Leave `cursor` out."));
    }
    let wanted = match request.cwd {
        Some(cwd) => match Folder::open(cwd).await {
            Err(error) if error.code == ErrorCode::FileNotFound => return Ok(ListSessionsResponse::new(Vec::new())),
            folder => Some(folder?),
        },
        None => None,
    };
    let engine = engine.clone();
    let mut sessions = Vec::new();
    for chat in blocking(move || engine.chats()).await? {
        let own = chat.checkout.unwrap_or(chat.workspace);
        let cwd = match &wanted {
            Some(wanted) if wanted.real.as_os_str() == own.as_str() => wanted.named.clone(),
            Some(_) => continue,
            None => own.into(),
        };
        let updated_at = Timestamp::from_millisecond(chat.updated_at as i64).ok().map(|time| time.to_string());
        sessions.push(SessionInfo::new(chat.id, cwd).title(chat.title).updated_at(updated_at));
    }
    Ok(ListSessionsResponse::new(sessions))
}
