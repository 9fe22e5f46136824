//! What a request asks for and what a reply says, by their words in English and Chinese.

use std::sync::LazyLock;

use belay_base::pattern;
use belay_base::text::{head, tail};
use regex::Regex;

/// Of a request, its start counts; of a reply, its end.
const READ_BYTES: usize = 20_000;

macro_rules! patterns {
    ($($(#[$doc:meta])* $name:ident = $($part:expr),+;)+) => {
        $($(#[$doc])* static $name: LazyLock<Regex> = LazyLock::new(|| pattern(concat!("(?im)", $($part),+)));)+
    };
}

patterns! {
    ORDER = r"(^|[.!:,;] |(please|and|then|now|can you|could you|let's) )",
        "(add|append|bump|change|convert|correct|delete|edit|fix|implement|insert|move|refactor|remove|rename|replace",
        "|rewrite|set|update) |添加|修改|修复|删除|重命名|替换|改成|改为|实现|重构";
    /// Without a file's name, this may ask for text to read.
    ORDER_TO_WRITE = r"(^|[.!:,;] |(please|and|then|can you|could you) )(create|make|write) |创建|新建";
    FILE = r"[a-z0-9_-]\.[a-z]{1,10}(?-u:\b)|(?-u:\b)file(?-u:\b)|文件";
    ONLY_TO_SEE = r"(don't|do not|without) [a-z]+ (any|it yet|yet|files)|show me|suggest|propose|不要(修改|改动)任何|建议";
    QUESTION = r"\A\s*(what|which|where|why|who|how|when|is|are|does|do (i|we|you)|did|should)[ '][^?]*\??\s*";
    ABOUT = r"explain|summar|describe|review|tell me|解释|什么|总结";
    CLAIM = r"(?:^|(?<subject>(?-u:\b)I(['’]ve| have)? (now |just |also |successfully )*|(has|have) (now )?been (successfully )?))",
        r"(?:(?<edit>changed|corrected|edited|fixed|implemented|modified|refactored|renamed|replaced|rewritten|rewrote)",
        r"|added|applied|created|deleted|moved|removed|saved|updated|written|wrote|made the [a-z]* ?(change|edit|fix)[a-z]*)[ .]",
        "|(?<done>已经?)(?:(?<chinese_edit>修改|修复|重命名|替换|实现)|添加|创建|删除|更新|保存|写入)";
    DENIAL = r"(?-u:\b)(no|not|nothing|never|already|if|once|earlier|before)(?-u:\b)|n['’]t |没有|未";
    PRESENTING = r"here(['’]s| is| are) (the|your) (updated|fixed|corrected|modified|revised|changed)|修改后的",
        r#"|^```(diff|patch)|^```[a-z]*\s*(<tool_call>\s*)?\{\s*"name"\s*:\s*"[a-z_]+"\s*,\s*"(arguments|parameters)""#;
    /// A reply may quote code to say why nothing has changed, or to ask about it.
    NO_NEED = r"already|no changes?|nothing|(not|n['’]t) (changed?|edit|modif|find)|[?？]\s*\z|无需|没有修改";
    COMMAND_TO_PASS = r"(?:^|[.,] |and |then )run `([^`\n]+)`|`([^`\n]+ [^`\n]+)` (?:fails|pass)";
    UNMADE_CALL = r"^<tool_call>\s*[{<]";
    SENTENCE_END = r"[.!] |[\n。]";
}

#[derive(Debug, PartialEq)]
pub(super) enum Asked {
    Change,
    Question,
    Unclear,
}

pub(super) struct Said {
    pub claims: Vec<Claim>,
    /// It offers code as the changed code, or a call that it only quotes.
    pub presents_a_change: bool,
    pub shows_code: bool,
}

pub(super) struct Claim {
    /// In words that no command's work would be told in.
    pub is_of_an_edit: bool,
    /// Without one, as in "Added a test", it may be a commit message that was asked for.
    pub has_a_subject: bool,
}

impl Asked {
    pub fn of(request: &str) -> Self {
        let request = without_code(head(request, READ_BYTES));
        // "How do I sort and remove these?" orders nothing, but "Why does it fail? Fix it." does.
        let after_a_question = QUESTION.find(&request).map(|question| request.split_at(question.end()).1);
        if ONLY_TO_SEE.is_match(&request) {
            Self::Question
        } else if ORDER.is_match(after_a_question.unwrap_or(&request)) {
            Self::Change
        } else if after_a_question.is_some() || ABOUT.is_match(&request) {
            Self::Question
        } else if ORDER_TO_WRITE.is_match(&request) && FILE.is_match(&request) {
            Self::Change
        } else if request.contains(['?', '？']) {
            Self::Question
        } else {
            Self::Unclear
        }
    }
}

impl Said {
    pub fn of(reply: &str) -> Self {
        let reply = tail(reply, READ_BYTES);
        let prose = without_code(reply);
        let sentences =
            SENTENCE_END.split(&prose).map(|sentence| format!("{}.", sentence.trim_start_matches(['-', '*', ' '])));
        let stated: Vec<_> = sentences.filter(|sentence| !DENIAL.is_match(sentence)).collect();
        let claims = stated.iter().flat_map(|sentence| CLAIM.captures_iter(sentence)).map(|found| {
            let has = |names: [&str; 2]| names.iter().any(|name| found.name(name).is_some());
            Claim { is_of_an_edit: has(["edit", "chinese_edit"]), has_a_subject: has(["subject", "done"]) }
        });
        let shows_code = prose.lines().count() < reply.lines().count();
        Self {
            claims: claims.collect(),
            presents_a_change: shows_code && PRESENTING.is_match(reply) || has_unmade_call(reply),
            shows_code: shows_code && !NO_NEED.is_match(&prose),
        }
    }
}

/// One that the request says to run, or says fails.
pub(super) fn command_to_pass(request: &str) -> Option<&str> {
    let found = COMMAND_TO_PASS.captures(head(request, READ_BYTES))?;
    Some(found.get(1).or(found.get(2))?.as_str())
}

/// The tags of a call are left in the text, and in no code block.
pub(crate) fn has_unmade_call(reply: &str) -> bool {
    reply.contains("<tool_call>") && UNMADE_CALL.is_match(&without_code(reply))
}

fn without_code(text: &str) -> String {
    let mut is_inside = false;
    let is_prose = |line: &&str| {
        let is_fence = line.trim_start().starts_with("```");
        is_inside ^= is_fence;
        !is_inside && !is_fence
    };
    text.lines().filter(is_prose).map(|line| format!("{line}\n")).collect()
}
