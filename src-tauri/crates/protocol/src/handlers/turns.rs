use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use belay_engine::{
    Approval, Chat, Draft, Engine, Error, ErrorCode, Event, Page, Request, Result, Transcript, Workspace,
};

use crate::connection::Caller;
use crate::replies::Sent;
use crate::table::*;

pub(crate) async fn chat_send(
    caller: Caller,
    ChatSend { chat_id, text, mode, images, model, effort, worktree }: ChatSend,
) -> Result<Sent> {
    let mut request = Request::new(text);
    (request.mode, request.model, request.effort) = (mode, model, effort);
    (request.images, request.worktree) = (decode_all(images)?, worktree.unwrap_or_default());
    let chat_id = match chat_id {
        Some(id) => caller.chat().await?.send(request).await.map(|()| id)?,
        None => caller.workspace().await?.start_chat(request).await?.id().into(),
    };
    Ok(Sent { chat_id })
}

pub(crate) async fn chat_try_models(
    workspace: Workspace,
    ChatTryModels { text, mode, images, models }: ChatTryModels,
) -> Result<Vec<String>> {
    let mut request = Request::new(text);
    (request.mode, request.images) = (mode, decode_all(images)?);
    Ok(workspace.try_models(request, models).await?.iter().map(|chat| chat.id().into()).collect())
}

pub(crate) async fn chat_open(chat: Chat, ChatOpen { paged }: ChatOpen) -> Result<Transcript> {
    if paged == Some(true) { chat.last_page().await } else { chat.transcript().await }
}

pub(crate) async fn chat_page(chat: Chat, ChatPage { end }: ChatPage) -> Result<Page> {
    chat.page(end).await
}

pub(crate) async fn chat_totals(chat: Chat, ChatTotals { end }: ChatTotals) -> Result<Vec<Event>> {
    chat.totals(end).await
}

pub(crate) async fn chat_enqueue(chat: Chat, ChatEnqueue { text, steers, images }: ChatEnqueue) -> Result<()> {
    chat.enqueue_with_images(&text, decode_all(images)?, steers).await
}

pub(crate) async fn chat_send_queued(chat: Chat, ChatSendQueued { id }: ChatSendQueued) -> Result<()> {
    match id {
        Some(id) => chat.send_one_queued(&id).await,
        None => chat.send_queued().await,
    }
}

pub(crate) async fn chat_resume(chat: Chat, _: ChatResume) -> Result<()> {
    chat.resume().await
}

pub(crate) fn chat_dequeue(chat: Chat, ChatDequeue { id }: ChatDequeue) -> Result<()> {
    chat.dequeue(&id)
}

pub(crate) fn chat_stop(chat: Chat, _: ChatStop) -> Result<()> {
    chat.stop();
    Ok(())
}

pub(crate) fn chat_set_mode(chat: Chat, ChatSetMode { mode }: ChatSetMode) -> Result<()> {
    chat.set_mode(mode)
}

pub(crate) fn chat_set_model(chat: Chat, ChatSetModel { model, effort }: ChatSetModel) -> Result<()> {
    chat.set_model(model.as_ref(), effort.as_deref())
}

pub(crate) async fn chat_rerun(chat: Chat, ChatRerun { call_id, access }: ChatRerun) -> Result<()> {
    chat.rerun(&call_id, access).await
}

pub(crate) fn approval_list(engine: Engine, _: ApprovalList) -> Result<Vec<Approval>> {
    Ok(engine.approvals())
}

pub(crate) fn approval_answer(engine: Engine, ApprovalAnswer { id, answer }: ApprovalAnswer) -> Result<()> {
    engine.answer(&id, answer)
}

pub(crate) fn draft_list(engine: Engine, _: DraftList) -> Result<Vec<Draft>> {
    engine.drafts()
}

pub(crate) fn draft_set(engine: Engine, DraftSet { owner, field, text }: DraftSet) -> Result<()> {
    engine.set_draft(&owner, &field, &text)
}

fn decode_all(data_urls: Option<Vec<String>>) -> Result<Vec<Vec<u8>>> {
    data_urls.iter().flatten().map(|url| decode(url)).collect()
}

fn decode(data_url: &str) -> Result<Vec<u8>> {
    let bytes = data_url.split_once(";base64,").and_then(|(_, data)| BASE64_STANDARD.decode(data).ok());
    bytes.ok_or_else(|| Error::new(ErrorCode::InvalidArguments, "An image is no base64 `data:` URL. Attach it again."))
}
