//! What well-known commands need, and which of their words a rule should name.

use super::call::Call;
use super::git;
use super::lifetime::serves;
use crate::Access;

/// Their first operand says what they do.
const WITH_SUBCOMMANDS: &str = "apt apt-get aws az brew bun bundle bunx cargo composer conda deno docker dotnet gcloud \
    gem gh git go gradle gradlew helm just kubectl make mix mvn npm npx pip pip3 pipx pnpm podman poetry rustup swift \
    systemctl terraform uv uvx yarn";
const INTERPRETERS: &str = ". bash dash node perl php powershell pwsh ruby sh source tsx zsh";

pub(super) fn needs(call: Call) -> Access {
    let call = call.module().unwrap_or(call);
    if call.has_word("--version --help") {
        Access::Default
    } else if call.name == "git" {
        git::needs(call.subcommand())
    } else if leaves_sandbox(call) {
        Access::Full
    } else if needs_network(call) && !call.has_word("--offline --no-index") {
        Access::Network
    } else {
        Access::Default
    }
}

fn leaves_sandbox(call: Call) -> bool {
    let subcommand = call.subcommand();
    match call.name {
        "npm" | "pnpm" | "yarn" | "bun" => call.has_word("-g --global global") || subcommand.is("publish login link"),
        "cargo" => subcommand.is("install uninstall publish login"),
        "go" | "gem" | "pipx" => subcommand.is("install"),
        "pip" | "pip3" => call.has_word("--user"),
        "rustup" => subcommand.is("install update default toolchain target component"),
        // The last four look for processes, and the sandbox shows only its own.
        _ => call.is(
            "apt apt-get aws az brew dnf docker docker-compose gcloud gh glab helm kubectl open pacman podman scp sftp \
             ssh systemctl terraform xdg-open lsof pgrep pkill ps",
        ),
    }
}

/// On Linux, the chat's own network and Belay's proxy serve all but those that use no proxy.
fn needs_network(call: Call) -> bool {
    call.is("dig nslookup ping mvn gradle gradlew mvnw")
        || (!cfg!(target_os = "linux") && (downloads(call) || serves(call)))
}

fn downloads(call: Call) -> bool {
    let subcommand = call.subcommand();
    match call.name {
        "npm" | "pnpm" | "yarn" | "bun" => {
            subcommand.is("install i ci add update upgrade remove uninstall audit outdated view info create dlx")
                || (call.name == "yarn" && call.arguments.is_empty())
        }
        "npx" | "bunx" => subcommand.name.starts_with("create-") || subcommand.name.contains('@'),
        "pip" | "pip3" => subcommand.is("install download index"),
        "uv" | "poetry" | "pipenv" | "pdm" => subcommand.is("sync add install lock update pip"),
        "cargo" => subcommand.is("add fetch update search info vendor generate-lockfile"),
        "go" => subcommand.is("get mod"),
        "bundle" | "composer" | "dotnet" => subcommand.is("install update add require restore"),
        _ => call.is("curl wget uvx"),
    }
}

/// How many arguments belong to the name of this kind of command. None if the arguments are the code that it runs.
pub(super) fn naming_arguments(call: Call) -> Option<usize> {
    if let Some(module) = call.module() {
        return naming_arguments(module).map(|count| count + 2);
    }
    let plain = call.arguments.iter().take_while(|word| !word.expands && !word.text.starts_with('-')).count();
    let count = match call.texts().next() {
        _ if call.is("awk sudo doas su ssh env") => return None,
        Some("run" | "exec" | "dlx" | "x") if call.is("npm pnpm yarn bun uv poetry bundle deno") => 2,
        Some("compose") if call.is("docker podman") => 2,
        _ if call.is("gh aws gcloud az") => 2,
        _ if call.is(WITH_SUBCOMMANDS) || call.is(INTERPRETERS) || call.name.starts_with("python") => 1,
        _ => 0,
    };
    (plain >= count).then_some(count)
}
