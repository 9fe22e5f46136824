//! Whether this machine can confine a command, and if not, why.

use std::ffi::OsString;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;
use tokio::sync::OnceCell;

use super::{bubblewrap, seatbelt};
use crate::Access;

const LIMIT: Duration = Duration::from_secs(20);
const APPARMOR_SWITCH: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
const APPARMOR_CURE: &str = "AppArmor keeps bubblewrap from making a namespace. Install Belay's .deb, which brings a \
    profile, or run: sudo apt install apparmor-profiles && sudo install -m 644 \
    /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo systemctl reload apparmor";
const OTHER_CURE: &str = "Allow unprivileged user namespaces (see `sysctl user.max_user_namespaces`). A container must \
    allow them too.";

/// Tried once, by confining a command.
pub async fn has_sandbox() -> bool {
    launcher().await.is_ok()
}

/// The cause in the system's own words, and the cure.
pub async fn sandbox_problem() -> Option<String> {
    launcher().await.err().map(Into::into)
}

/// Bubblewrap's, as its first two numbers.
pub async fn sandbox_version() -> Option<(u32, u32)> {
    let said = Command::new("bwrap").arg("--version").output().await.ok()?.stdout;
    let mut numbers = str::from_utf8(&said).ok()?.split_whitespace().last()?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

pub(super) async fn launcher() -> Result<&'static [OsString], &'static str> {
    static LAUNCHER: OnceCell<Result<Vec<OsString>, String>> = OnceCell::const_new();
    LAUNCHER.get_or_init(find).await.as_deref().map_err(String::as_str)
}

async fn find() -> Result<Vec<OsString>, String> {
    // A real profile, so that a macOS that refuses one of its rules is known to have no sandbox.
    let profile = seatbelt::levels_profile(Access::Default, Some(&[]));
    let (launcher, trial): (_, &[&str]) = match std::env::consts::OS {
        "linux" => (bubblewrap::launcher().ok_or("`bwrap` was not found. Install bubblewrap.")?, &["--unshare-net"]),
        "macos" => (vec![seatbelt::PROGRAM.into()], &["-p", &profile]),
        _ => return Err("Belay has no sandbox for this system.".into()),
    };
    let mut command = Command::new(&launcher[0]);
    command.args(&launcher[1..]).args(trial).args(["/bin/sh", "-c", ":"]).current_dir("/").kill_on_drop(true);
    let said = match tokio::time::timeout(LIMIT, command.stdin(Stdio::null()).output()).await {
        Ok(Ok(ran)) if ran.status.success() => return Ok(launcher),
        Ok(Ok(ran)) => format!("{} ({})", String::from_utf8_lossy(&ran.stderr).trim(), ran.status),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "no answer within 20 s".into(),
    };
    let is_restricted = std::fs::read_to_string(APPARMOR_SWITCH).is_ok_and(|value| value.trim() == "1");
    Err(explain(&launcher[0].to_string_lossy(), &said, is_restricted))
}

fn explain(program: &str, said: &str, is_restricted: bool) -> String {
    let cure = match (cfg!(target_os = "linux"), is_restricted) {
        (true, true) => APPARMOR_CURE,
        (true, false) => OTHER_CURE,
        (false, _) => "Start Belay outside any other sandbox.",
    };
    format!("{program} failed: {}\n{cure}\nThen start Belay again.", said.trim())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    #[test]
    fn apparmors_restriction_gets_its_own_cure() {
        let said = "bwrap: setting up uid map: Permission denied";
        let [restricted, other] = [true, false].map(|is_restricted| super::explain("bwrap", said, is_restricted));
        assert!(restricted.contains(said) && restricted.contains("bwrap-userns-restrict"));
        assert!(other.contains(said) && !other.contains("AppArmor"));
    }
}
