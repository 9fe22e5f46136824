//! Errors in JSON, YAML and TOML. Their parsers stop at the first, so a file that had one is not judged.

use std::path::Path;

use belay_base::text::{fits_wildcards, head};
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde::de::IgnoredAny;
use yaml_rust2::parser::{Event, Parser};

use super::Mistake;
use crate::slashed;

/// Paths of `.json` files whose readers take comments and trailing commas.
const WITH_COMMENTS: &str = "*tsconfig* *jsconfig* */.* *devcontainer* *eslint* */tslint.json */tsdoc.json \
    */typedoc.json */api-extractor*.json */deno.json */turbo.json */nx.json */rush.json */biome.json */cspell.json \
    */renovate.json */wrangler.json */babel.config.json */pyrightconfig.json *settings*.json */launch.json \
    */tasks.json */keybindings.json *language-configuration.json *-theme.json */global.json */opencode.json";
const TEMPLATE_MARKS: [&str; 3] = ["{{", "{%", "<%"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DataFormat {
    Json,
    JsonWithComments,
    Yaml,
    Toml,
}

impl DataFormat {
    pub fn of(path: &Path) -> Option<Self> {
        let name = format!("/{}", slashed(path).to_lowercase());
        let takes_comments = || WITH_COMMENTS.split(' ').any(|pattern| fits_wildcards(pattern, &name));
        match name.rsplit('.').next()? {
            "jsonc" | "code-workspace" => Some(Self::JsonWithComments),
            "json" if takes_comments() => Some(Self::JsonWithComments),
            "json" | "webmanifest" | "geojson" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            "toml" => Some(Self::Toml),
            _ => None,
        }
    }

    pub fn new_mistake(self, before: &str, after: &str) -> Option<Mistake> {
        let mistake = self.mistake(after)?;
        if is_template(after, before.trim().is_empty()) {
            return None;
        }
        match self.mistake(before) {
            None => Some(mistake),
            // The file itself shows that its reader takes comments.
            Some(_) if self == Self::Json => Self::JsonWithComments.new_mistake(before, after),
            Some(_) => None,
        }
    }

    fn mistake(self, text: &str) -> Option<Mistake> {
        if text.trim().is_empty() {
            return None;
        }
        match self {
            Self::Json => in_json(text),
            Self::JsonWithComments => in_json_with_comments(text),
            Self::Yaml => in_yaml(text).and_then(|_| in_yaml(&with_brackets_indented(text))),
            Self::Toml => in_toml(text),
        }
    }
}

/// A template may parse by chance until it gets its first directive. GitHub's `${{ … }}` makes none.
fn is_template(text: &str, is_new: bool) -> bool {
    let has_directive = |line: &str| TEMPLATE_MARKS.iter().any(|mark| line.trim_start().starts_with(mark));
    let has_placeholder = || TEMPLATE_MARKS.iter().any(|mark| text.replace("${{", "").contains(mark));
    text.lines().any(has_directive) || (is_new && has_placeholder())
}

fn in_json(text: &str) -> Option<Mistake> {
    let error = serde_json::from_str::<IgnoredAny>(text).err()?;
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    Some(Mistake { line: error.line().saturating_sub(1), cause: cause.into() })
}

fn in_json_with_comments(text: &str) -> Option<Mistake> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let error = parse_to_ast(text, &CollectOptions::default(), &options).err()?;
    if matches!(error.kind(), ParseErrorKind::NestingDepthExceeded) {
        return None;
    }
    Some(Mistake { line: error.line_display().saturating_sub(1), cause: error.kind().to_string() })
}

/// Only events are read, so no tag needs to be known and no alias is expanded.
fn in_yaml(text: &str) -> Option<Mistake> {
    let mut parser = Parser::new_from_str(text).keep_tags(true);
    loop {
        match parser.next_token() {
            Ok((Event::StreamEnd, _)) => return None,
            Ok(_) => {}
            Err(error) => {
                return Some(Mistake { line: error.marker().line().saturating_sub(1), cause: error.info().into() });
            }
        }
    }
}

/// The standard forbids a closing bracket right below its key, but the usual readers take it.
fn with_brackets_indented(text: &str) -> String {
    let indent = |line: &str| if line.trim_start().starts_with([']', '}']) { "    " } else { "" };
    text.split_inclusive('\n').flat_map(|line| [indent(line), line]).collect()
}

fn in_toml(text: &str) -> Option<Mistake> {
    let error = toml::de::DeTable::parse(text).err()?;
    let line = head(text, error.span()?.start).matches('\n').count();
    Some(Mistake { line, cause: error.message().replace('\n', ", ") })
}
