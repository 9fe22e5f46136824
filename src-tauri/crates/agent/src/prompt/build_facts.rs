//! How the project is built and tested, told by the files at its top. Nothing is run.

use belay_workspace::FileSystemService;
use serde_json::Value;

use super::listing::{is_plain, within};

const MAX_BYTES: usize = 220;
const MAX_NAMES_BYTES: usize = 64;
const MAX_NAME_BYTES: usize = 30;
/// Scripts and targets with these names come first.
const USUAL_NAMES: [&str; 7] = ["test", "build", "check", "lint", "typecheck", "dev", "start"];

/// Each row has files, and the tool that one of them stands for. In each table the first row that fits counts.
type Signs = &'static [(&'static str, &'static str)];

const NODE_MANAGERS: Signs =
    &[("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock bun.lockb", "bun"), ("package-lock.json", "npm")];
const PYTHON_MANAGERS: Signs = &[
    ("uv.lock", "uv"),
    ("poetry.lock", "poetry"),
    ("pdm.lock", "pdm"),
    ("Pipfile", "pipenv"),
    ("environment.yml", "conda"),
    ("requirements.txt pyproject.toml setup.py", "pip"),
];
const OTHER_TOOLS: [Signs; 14] = [
    &[("Cargo.toml", "cargo")],
    &[("go.mod go.work", "go")],
    &[("gradlew", "./gradlew"), ("build.gradle build.gradle.kts", "gradle")],
    &[("mvnw", "./mvnw"), ("pom.xml", "mvn")],
    &[("CMakeLists.txt", "cmake")],
    &[("meson.build", "meson")],
    &[("MODULE.bazel", "bazel")],
    &[("global.json Directory.Build.props", "dotnet")],
    &[("Gemfile", "bundle")],
    &[("composer.json", "composer")],
    &[("deno.json deno.jsonc", "deno")],
    &[("mix.exs", "mix")],
    &[("Package.swift", "swift")],
    &[("build.zig", "zig")],
];

/// Such as `pnpm (scripts: test, build), cargo`. Empty if nothing is known.
pub(super) fn build_facts(files: &FileSystemService) -> String {
    let project = Project(files);
    let mut facts = Vec::new();
    facts.extend(project.python());
    facts.extend(project.node());
    facts.extend(OTHER_TOOLS.iter().filter_map(|signs| project.tool(signs)).map(String::from));
    facts.extend(project.targets("make", "GNUmakefile makefile Makefile"));
    facts.extend(project.targets("just", "justfile Justfile .justfile"));
    within(facts, MAX_BYTES)
}

struct Project<'a>(&'a FileSystemService);

impl Project<'_> {
    fn python(&self) -> Option<String> {
        let mut parts = Vec::new();
        let environment = [".venv", "venv", "env"].into_iter().find(|name| self.has(&format!("{name}/pyvenv.cfg")));
        parts.extend(environment.map(|name| format!("virtual environment {name}/")));
        parts.extend(self.tool(PYTHON_MANAGERS).map(String::from));
        let mut settings =
            ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"].iter();
        let names_pytest = settings.any(|name| self.text(name).is_some_and(|text| text.contains("pytest")));
        if names_pytest || self.has("pytest.ini conftest.py tests/conftest.py") {
            parts.push("pytest".into());
        }
        parts.extend(
            self.tool(&[("tox.ini", "tox"), ("noxfile.py", "nox"), ("manage.py", "manage.py")]).map(Into::into),
        );
        (!parts.is_empty()).then(|| format!("Python ({})", parts.join(", ")))
    }

    fn node(&self) -> Option<String> {
        let text = self.text("package.json")?;
        let package: Value = serde_json::from_str(&text).unwrap_or_default();
        let declared = package["packageManager"].as_str().and_then(|manager| manager.split('@').next());
        let declared = declared.filter(|name| NODE_MANAGERS.iter().any(|(_, known)| known == name));
        let manager = self.tool(NODE_MANAGERS).or(declared).unwrap_or("npm");
        let scripts = package["scripts"].as_object().into_iter().flat_map(|scripts| scripts.keys());
        Some(with_names(manager, "scripts", scripts.map(String::as_str)))
    }

    fn targets(&self, tool: &str, files: &str) -> Option<String> {
        let text = files.split(' ').find_map(|name| self.text(name))?;
        Some(with_names(tool, "targets", text.lines().filter_map(target_of)))
    }

    fn tool(&self, signs: Signs) -> Option<&'static str> {
        signs.iter().find(|(files, _)| self.has(files)).map(|(_, tool)| *tool)
    }

    /// Any of `names`, which have spaces between them.
    fn has(&self, names: &str) -> bool {
        names.split(' ').any(|name| self.0.readable(name).is_ok_and(|place| place.exists()))
    }

    fn text(&self, name: &str) -> Option<String> {
        let place = self.0.readable_unasked(name).ok().filter(|place| place.exists())?;
        self.0.text_at(&place).ok()
    }
}

/// The name that a rule's line starts with. A variable, a special target and a file's rule have none.
fn target_of(line: &str) -> Option<&str> {
    let (head, rest) = line.split_once(':')?;
    let name = head.split(' ').next()?;
    let is_variable = head.contains('=') || rest.trim_start_matches(':').starts_with('=');
    let is_task = name.starts_with(char::is_alphabetic) && !name.contains(['.', '/']);
    (is_task && !is_variable).then_some(name)
}

fn with_names<'a>(tool: &str, kind: &str, names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = names.filter(|name| is_plain(name) && name.len() <= MAX_NAME_BYTES).collect();
    names.sort_by_key(|name| (USUAL_NAMES.iter().position(|usual| usual == name).unwrap_or(usize::MAX), *name));
    names.dedup();
    if names.is_empty() {
        return tool.into();
    }
    format!("{tool} ({kind}: {})", within(names.into_iter().map(String::from), MAX_NAMES_BYTES))
}
