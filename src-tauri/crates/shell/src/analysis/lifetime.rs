//! Whether a command ends by itself.

use super::among;
use super::call::Call;

const SERVING_SCRIPTS: &str = "dev start serve preview storybook watch";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lifetime {
    /// Even if it listens on a port meanwhile, as tests do.
    Ends,
    /// It is taken for a server once it listens on a port.
    #[default]
    Unknown,
    /// A server or a watcher.
    Lasts,
}

pub(super) fn lifetime(call: Call, only_reads: bool) -> Lifetime {
    let call = call.module().unwrap_or(call);
    let follows = (call.is("tail journalctl") && call.has("-f -F --follow")) || call.has_word("--watch --watchAll");
    let idles = call.is("watch nodemon yes") || (call.is("sleep") && call.has_word("infinity inf"));
    if follows || idles || serves(call) || (call.is("tsc cargo") && call.has_word("-w watch")) {
        Lifetime::Lasts
    } else if only_reads || call.is("pytest tox jest") || call.has_word("test build check install nextest") {
        Lifetime::Ends
    } else {
        Lifetime::Unknown
    }
}

pub(super) fn serves(call: Call) -> bool {
    let subcommand = call.subcommand();
    let script = if subcommand.name == "run" { subcommand.first_operand() } else { subcommand.name };
    call.is("http.server http-server serve uvicorn gunicorn")
        || (call.is("npm pnpm yarn bun") && among(script, SERVING_SCRIPTS))
        || (call.is("npx bunx") && !subcommand.name.is_empty() && !subcommand.is("npx bunx") && serves(subcommand))
        || (call.name == "vite" && !call.has_word("build"))
        || (call.is("next nuxt astro ng hugo jekyll mkdocs rails webpack") && call.has_word("dev start serve server"))
        || (call.is("flask streamlit") && call.has_word("run"))
        || (call.name.starts_with("python") && call.has_word("runserver"))
}
