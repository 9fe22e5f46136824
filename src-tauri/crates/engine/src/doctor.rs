//! What works on this machine, and how to mend the rest.

use belay_base::{Result, blocking};
use serde::Serialize;

use crate::Engine;

const SAFE_BUBBLEWRAP: (u32, u32) = (0, 12);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    pub subject: String,
    pub works: bool,
    /// If it does not work: the cause, and the cure.
    pub text: String,
}

impl Engine {
    /// It reaches no provider.
    pub async fn examine(&self) -> Result<Vec<Finding>> {
        let settings = self.0.settings.read();
        let model = settings.as_ref().map_err(Clone::clone).and_then(|settings| self.model(settings));
        let browser = belay_web::find_browser(settings.as_ref().ok().and_then(|it| it.web.browser.as_deref()));
        let no_browser = "None was found, so the model has none. Install Chrome, Chromium or Edge.";
        let mut findings = vec![
            finding("settings", settings.map(|_| self.settings_file().display().to_string()).map_err(|it| it.message)),
            finding("model", model.map(|it| format!("{} of {}", it.model, it.account)).map_err(|it| it.message)),
            finding("browser", browser.map(|path| path.display().to_string()).ok_or(no_browser.into())),
        ];
        let problem = belay_shell::sandbox_problem().await;
        findings.push(finding("sandbox", problem.clone().map_or(Ok("Commands are confined.".into()), Err)));
        if problem.is_none() && cfg!(target_os = "linux") {
            findings.extend(belay_shell::sandbox_version().await.map(bubblewrap));
            findings.push(network(blocking(|| Ok(belay_shell::network_problem())).await?));
        }
        let problem = belay_shell::rehearsal_problem(&self.0.home).await;
        findings.push(finding(
            "rehearsal",
            problem.map_or(Ok("A command can be tried on a view of the files.".into()), Err),
        ));
        Ok(findings)
    }
}

fn bubblewrap((major, minor): (u32, u32)) -> Finding {
    let version = format!("Version {major}.{minor}.");
    let gap = "Before 0.12, a job that swaps a folder for a link just as another command starts can have empty files \
               made outside the sandbox. Upgrade it, unless your system has patched that.";
    finding("bubblewrap", if (major, minor) >= SAFE_BUBBLEWRAP { Ok(version) } else { Err(format!("{version} {gap}")) })
}

fn network(problem: Option<String>) -> Finding {
    let advice = "Servers and downloads then need `network` access. It takes `nsenter`, from util-linux.";
    let works = "A chat's commands share a private loopback, and reach hosts through a proxy.";
    finding("network", problem.map_or(Ok(works.into()), |cause| Err(format!("{cause}. {advice}"))))
}

fn finding(subject: &str, outcome: Result<String, String>) -> Finding {
    Finding { subject: subject.into(), works: outcome.is_ok(), text: outcome.unwrap_or_else(|cause| cause) }
}
