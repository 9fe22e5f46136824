//! Whether this machine can confine a command, and if not, why.

use std::ffi::OsString;
use std::process::Stdio;
use std::time::Duration;

use belay_base::Diagnosis;
use tokio::process::Command;
use tokio::sync::OnceCell;

use super::{bubblewrap, seatbelt};
use crate::Access;

const LIMIT: Duration = Duration::from_secs(20);
const APPARMOR_SWITCH: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

/// Tried once, by confining a command.
pub async fn has_sandbox() -> bool {
    launcher().await.is_ok()
}

/// The cause in the system's own words, and the cure.
pub async fn sandbox_problem() -> Option<String> {
    launcher().await.err().map(ToString::to_string)
}

/// The same, for a host that words it itself.
pub async fn sandbox_diagnosis() -> Option<Diagnosis> {
    launcher().await.err().cloned()
}

/// Bubblewrap's, as its first two numbers.
pub async fn sandbox_version() -> Option<(u32, u32)> {
    let said = Command::new("bwrap").arg("--version").output().await.ok()?.stdout;
    let mut numbers = str::from_utf8(&said).ok()?.split_whitespace().last()?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

pub(super) async fn launcher() -> Result<&'static [OsString], &'static Diagnosis> {
    static LAUNCHER: OnceCell<Result<Vec<OsString>, Diagnosis>> = OnceCell::const_new();
    LAUNCHER.get_or_init(find).await.as_deref()
}

async fn find() -> Result<Vec<OsString>, Diagnosis> {
    // A real profile, so that a macOS that refuses one of its rules is known to have no sandbox.
    let profile = seatbelt::levels_profile(Access::Default, Some(&[]));
    let (launcher, trial): (_, &[&str]) = match std::env::consts::OS {
        "linux" => (bubblewrap::launcher().ok_or(Diagnosis::BubblewrapMissing)?, &["--unshare-net"]),
        "macos" => (vec![seatbelt::PROGRAM.into()], &["-p", &profile]),
        _ => return Err(Diagnosis::SandboxNotOnSystem),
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

fn explain(program: &str, said: &str, is_restricted: bool) -> Diagnosis {
    let cause = format!("{program} failed: {}", said.trim());
    match (cfg!(target_os = "linux"), is_restricted) {
        (true, true) => Diagnosis::SandboxHeldByAppArmor { cause },
        (true, false) => Diagnosis::SandboxLacksNamespaces { cause },
        (false, _) => Diagnosis::SandboxInsideAnother { cause },
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    #[test]
    fn apparmors_restriction_gets_its_own_cure() {
        let said = "bwrap: setting up uid map: Permission denied";
        let [restricted, other] =
            [true, false].map(|is_restricted| super::explain("bwrap", said, is_restricted).to_string());
        assert!(restricted.contains(said) && restricted.contains("bwrap-userns-restrict"));
        assert!(other.contains(said) && !other.contains("AppArmor"));
    }
}
