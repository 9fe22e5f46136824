//! Keeps edits away from files whose buffer in the editor has unsaved changes.
//!
//! The protocol can't ask whether a buffer is saved. So its text is compared with the file's.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use agent_client_protocol_schema::v1::{ReadTextFileRequest, ReadTextFileResponse};
use belay_base::blocking;
use belay_engine::{Error, ErrorCode, HostedChat, PlannedWrite, Result};
use blake3::Hash;
use encoding_rs::{Encoding, UTF_8};
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};

use crate::folder::Folder;
use crate::names::other_names;
use crate::peer::{Channel, NOT_FOUND};

const ANSWER_LIMIT: Duration = Duration::from_secs(20);
/// An editor takes a moment to reload a file that a command has just rewritten, so it is asked again after each.
const PAUSES: [Duration; 2] = [Duration::from_millis(300), Duration::from_millis(900)];
/// An editor may have guessed another encoding than Belay has.
const LIKELY_ENCODINGS: &str = "utf-8 windows-1252 gb18030 big5 shift_jis euc-jp euc-kr utf-16le utf-16be \
    windows-1250 windows-1251 windows-1253 windows-1254 windows-1255 windows-1256 windows-1257 windows-1258 \
    windows-874 iso-8859-2 iso-8859-5 iso-8859-7 iso-8859-15 koi8-r koi8-u ibm866 macintosh";
/// Links are looked for before each edit. Where that takes this long, what was found is kept for a while.
const SLOW_SEARCH: Duration = Duration::from_millis(500);
const LINKS_KEPT: Duration = Duration::from_secs(30);

/// Each with its target.
type Links = Vec<(PathBuf, PathBuf)>;

/// For one turn.
pub(crate) struct Buffers {
    hosted: Arc<HostedChat>,
    channel: Channel,
    folder: Folder,
    /// Those that took long to find, and when that was.
    links: Mutex<Option<(Arc<Links>, Instant)>>,
    /// What each name held before this turn's edits of it. An editor that has not reloaded it yet still shows that.
    replaced: Mutex<HashSet<(PathBuf, Hash)>>,
}

/// One name of a file that is about to be written.
struct Target {
    name: PathBuf,
    write: Arc<PlannedWrite>,
    /// The name leads there through a link, and the model has not used it.
    is_other_name: bool,
}

enum Obstacle {
    Unsaved,
    /// The editor did not show the buffer, for this cause.
    Unknown(String),
}

impl Buffers {
    pub fn new(hosted: Arc<HostedChat>, channel: Channel, folder: Folder) -> Self {
        Self { hosted, channel, folder, links: Mutex::default(), replaced: Mutex::default() }
    }

    /// Fails if one of the files may have unsaved changes, and then tells the user too.
    pub async fn check(&self, writes: Vec<PlannedWrite>) -> Result<()> {
        let targets = self.targets(writes).await?;
        let obstacles = join_all(targets.iter().map(|target| self.obstacle(target))).await;
        let (mut for_the_user, mut for_the_model) = (Vec::new(), Vec::new());
        for (target, obstacle) in targets.iter().zip(obstacles) {
            let Some(obstacle) = obstacle? else { continue };
            for_the_user.push(obstacle.describe(&target.name));
            // A rule may keep the other name from the model.
            let known_name = if target.is_other_name { &target.write.path } else { &target.name };
            for_the_model.push(obstacle.describe(known_name));
        }
        if for_the_user.is_empty() {
            return Ok(());
        }
        let advice = "The edit was not made. Save first, or reload if you changed nothing, then ask again.";
        self.channel.remark(&format!("{} {advice}", for_the_user.join(" ")));
        for_the_model.dedup();
        let advice = "Nothing was changed. Ask the user to save first, then read the file again. \
                      Do not write it in another way.";
        Err(Error::new(ErrorCode::StaleFile, format!("{} {advice}", for_the_model.join(" "))))
    }

    async fn links(&self) -> Result<Arc<Links>> {
        if let Some((links, _)) = self.links.lock().clone().filter(|(_, found)| found.elapsed() < LINKS_KEPT) {
            return Ok(links);
        }
        let (hosted, began) = (self.hosted.clone(), Instant::now());
        let links = Arc::new(blocking(move || Ok(hosted.links())).await?);
        *self.links.lock() = (began.elapsed() > SLOW_SEARCH).then(|| (links.clone(), Instant::now()));
        Ok(links)
    }

    async fn targets(&self, writes: Vec<PlannedWrite>) -> Result<Vec<Target>> {
        let links = self.links().await?;
        let mut targets = Vec::new();
        for write in writes.into_iter().map(Arc::new) {
            for name in [&write.path].into_iter().chain(&write.link) {
                targets.push(Target { name: name.clone(), write: write.clone(), is_other_name: false });
            }
            for name in other_names(&self.folder.real, &write.path, &links) {
                // The protocol can't name a path that is not Unicode.
                if name.to_str().is_some() && write.link.as_ref() != Some(&name) {
                    targets.push(Target { name, write: write.clone(), is_other_name: true });
                }
            }
        }
        Ok(targets)
    }

    async fn obstacle(&self, target: &Target) -> Result<Option<Obstacle>> {
        let write = &target.write;
        let mut obstacle = self.look(target).await?;
        for pause in PAUSES {
            if !matches!(obstacle, Some(Obstacle::Unsaved)) {
                break;
            }
            // The buffer may differ from what the edit expects because the user has just saved it.
            if tokio::fs::read(self.folder.real.join(&write.path)).await.ok() != write.before {
                let name = write.path.display();
                let message = format!("{name} changed on disk after it was read. Read it again, then repeat the edit.");
                return Err(Error::new(ErrorCode::StaleFile, message));
            }
            sleep(pause).await;
            obstacle = self.look(target).await?;
        }
        Ok(obstacle)
    }

    async fn look(&self, target: &Target) -> Result<Option<Obstacle>> {
        let Target { name, write, is_other_name } = target;
        let request = ReadTextFileRequest::new(self.channel.session_id.clone(), self.folder.for_client(name));
        let asking = self.channel.peer.request::<ReadTextFileResponse>("fs/read_text_file", request);
        let buffer = match timeout(ANSWER_LIMIT, asking).await {
            Ok(Ok(response)) => response.content,
            // An editor need not follow links, and one that has this name open can read it.
            Ok(Err(declined)) if *is_other_name && declined.code.is_some() => return Ok(None),
            Ok(Err(declined)) => {
                // Clients have no common error for a file that is not there, or that they can't open as text.
                let is_plain_text = write.before.as_deref().is_some_and(is_plain_text);
                let has_no_buffer = declined.code.is_some_and(|code| code == NOT_FOUND || !is_plain_text);
                return Ok((!has_no_buffer).then_some(Obstacle::Unknown(declined.cause)));
            }
            Err(_) => return Ok(Some(Obstacle::Unknown("it gave no answer in 20 s".into()))),
        };
        let (planned, text) = (write.clone(), buffer.clone());
        let comparing = move || Ok(compare(&text, planned.before.as_deref().unwrap_or_default(), planned.encoding));
        let Comparison { is_saved, in_editor, on_disk } = blocking(comparing).await?;
        let lags = self.replaced.lock().contains(&(name.clone(), in_editor));
        if !is_saved && !lags && !self.is_left_over(target, buffer).await? {
            return Ok(Some(Obstacle::Unsaved));
        }
        let mut replaced = self.replaced.lock();
        if is_saved {
            // The editor has caught up, so an older text would now be the user's own undo.
            replaced.retain(|(known, _)| known != name);
        }
        replaced.extend([in_editor, on_disk].map(|text| (name.clone(), text)));
        Ok(None)
    }

    /// An editor keeps what it was asked for, also once the file is gone, and may never reload it under a link's name.
    /// Such a text can't be lost if the file's history has it.
    async fn is_left_over(&self, target: &Target, buffer: String) -> Result<bool> {
        if target.write.before.is_some() && !target.is_other_name {
            return Ok(false);
        }
        let (hosted, write) = (self.hosted.clone(), target.write.clone());
        blocking(move || hosted.history_holds(&write.path, |old| compare(&buffer, old, write.encoding).is_saved)).await
    }
}

impl Obstacle {
    fn describe(&self, name: &Path) -> String {
        let name = name.display();
        match self {
            Self::Unsaved => format!("{name} has unsaved changes in the editor."),
            Self::Unknown(cause) => format!("The editor did not say whether {name} has unsaved changes ({cause})."),
        }
    }
}

struct Comparison {
    is_saved: bool,
    in_editor: Hash,
    on_disk: Hash,
}

fn compare(buffer: &str, bytes: &[u8], encoding: &str) -> Comparison {
    let buffer = normalised(buffer);
    let read_as = |encoding: &'static Encoding| normalised(&encoding.decode_without_bom_handling(bytes).0);
    // An editor that keeps a list of lines leaves the last line end out.
    let is_buffer = |text: &str| text == buffer || text.strip_suffix('\n') == Some(&buffer);

    let own = read_as(Encoding::for_label(encoding.as_bytes()).unwrap_or(UTF_8));
    let others = LIKELY_ENCODINGS.split_whitespace().filter_map(|label| Encoding::for_label(label.as_bytes()));
    let latin_1 = std::iter::once_with(|| normalised(&encoding_rs::mem::decode_latin1(bytes)));
    let mut other_readings = others.map(read_as).chain(latin_1);
    let is_saved = is_buffer(&own) || (!bytes.is_ascii() && other_readings.any(|text| is_buffer(&text)));
    Comparison { is_saved, in_editor: blake3::hash(buffer.as_bytes()), on_disk: blake3::hash(own.as_bytes()) }
}

fn normalised(text: &str) -> String {
    text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n").replace('\r', "\n")
}

fn is_plain_text(bytes: &[u8]) -> bool {
    !bytes.contains(&0) && str::from_utf8(bytes).is_ok()
}
