//! Starting and ending the browser's process, with its profile.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result, blocking, text};
use belay_shell::{Child, Pipes, Proxy, Shell};
use tempfile::TempDir;
use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::time::timeout;

const START_LIMIT: Duration = Duration::from_secs(60);
const EXIT_LIMIT: Duration = Duration::from_secs(5);
const MAX_START_BYTES: u64 = 1_000_000;
/// The browser makes a socket in its folder for temporary files, and does not start if that path is too long.
const MAX_TEMP_PATH_BYTES: usize = 55;
/// No preconnecting, which would reach a host before its approval.
const PREFERENCES: &str = r#"{
  "net": { "network_prediction_options": 2 },
  "alternate_error_pages": { "enabled": false },
  "credentials_enable_service": false,
  "safebrowsing": { "enabled": false },
  "signin": { "allowed": false, "allowed_on_next_startup": false }
}"#;

pub(super) struct Process {
    child: Child,
    profile: TempDir,
}

impl Process {
    /// Gives the address of its DevTools socket too.
    pub async fn start(program: &Path, shell: &Shell, proxy: Option<&Proxy>) -> Result<(Self, String)> {
        let profile = new_profile().map_err(|error| Error::io("The browser's profile", &error))?;
        let flags = include_str!("flags.txt").lines().filter(|line| line.starts_with("--"));
        let mut arguments: Vec<String> = flags.map(Into::into).collect();
        arguments.push(format!("--user-data-dir={}", profile.path().display()));
        // It refuses to start as root with its sandbox.
        arguments.extend(is_root(profile.path()).then(|| "--no-sandbox".into()));
        if let Some(proxy) = proxy {
            arguments.push(format!("--proxy-server={}", proxy.url()));
            // Otherwise the loopback and WebRTC would go around it.
            arguments.push("--proxy-bypass-list=<-loopback>".into());
            arguments.push("--force-webrtc-ip-handling-policy=disable_non_proxied_udp".into());
        }
        arguments.push("about:blank".into());
        // Its own temporary files then go with the profile.
        let folder = profile.path();
        let temp = folder.to_str().filter(|path| path.len() <= MAX_TEMP_PATH_BYTES);
        let mut variables = BTreeMap::from_iter(temp.map(|path| ("TMPDIR".into(), path.into())));
        // Whatever its profile, it would keep its crash reports with those of the user's own browser.
        variables.insert("BREAKPAD_DUMP_LOCATION".into(), folder.join("Crash Reports").display().to_string());
        let (child, Pipes { mut output, errors, .. }) =
            shell.spawn(&program.to_string_lossy(), &arguments, &variables, folder, Some(folder)).await?;
        let process = Self { child, profile };
        tokio::spawn(async move { io::copy(&mut output, &mut io::sink()).await });

        let (mut errors, mut said) = (BufReader::new(errors.take(MAX_START_BYTES)), Vec::new());
        let announced = async {
            loop {
                let start = said.len();
                errors.read_until(b'\n', &mut said).await.ok().filter(|read| *read > 0)?;
                if let Some(url) = String::from_utf8_lossy(&said[start..]).strip_prefix("DevTools listening on ") {
                    return Some(url.trim().to_owned());
                }
            }
        };
        let Ok(Some(url)) = timeout(START_LIMIT, announced).await else {
            process.end().await;
            let message = format!(
                "{} did not start. Name a working Chrome, Chromium or Edge as `web.browser` in the settings.\n{}",
                program.display(),
                text::tail(&String::from_utf8_lossy(&said), 1_000)
            );
            return Err(Error::new(ErrorCode::Io, message.trim_end()));
        };
        tokio::spawn(async move { io::copy(&mut errors.into_inner().into_inner(), &mut io::sink()).await });
        Ok((process, url))
    }

    /// Gives it a moment to leave by itself, since only then does it clear its own temporary files away.
    pub async fn end(mut self) {
        _ = timeout(EXIT_LIMIT, self.child.exit_code()).await;
        self.child.stop().await;
        let removal = move || self.profile.close().map_err(|error| Error::io("The browser's profile", &error));
        if let Err(error) = blocking(removal).await {
            tracing::warn!(code = ?error.code, "the browser's profile was not removed");
        }
    }
}

fn new_profile() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let profile = builder.prefix("belay-browser-").tempdir()?;
    fs::create_dir(profile.path().join("Default"))?;
    fs::write(profile.path().join("Default/Preferences"), PREFERENCES)?;
    Ok(profile)
}

/// By the owner of a folder that this process has just made.
#[cfg(unix)]
fn is_root(own_folder: &Path) -> bool {
    fs::metadata(own_folder).is_ok_and(|folder| std::os::unix::fs::MetadataExt::uid(&folder) == 0)
}

#[cfg(not(unix))]
fn is_root(_: &Path) -> bool {
    false
}
