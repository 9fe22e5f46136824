//! A Word equation on one line, much as in LaTeX. Its letters alone would turn one half into 12.

use super::xml::Element;

pub(super) fn linear(element: &Element) -> String {
    let each = |name| element.named(name).map(linear).collect::<Vec<_>>();
    let part = |name| each(name).concat();
    let script = |mark, name| match part(name) {
        text if text.is_empty() => text,
        text => format!("{mark}{{{text}}}"),
    };
    let scripts = || script('_', "sub") + &script('^', "sup");
    match element.name.as_str() {
        "t" => element.text.clone(),
        "del" => String::new(),
        "f" if setting(element, "type") == Some("noBar") => format!("{{{} \\atop {}}}", part("num"), part("den")),
        "f" => format!("\\frac{{{}}}{{{}}}", part("num"), part("den")),
        "sSub" | "sSup" | "sSubSup" => format!("{{{}}}{}", part("e"), scripts()),
        "sPre" => format!("{{}}{}{}", scripts(), part("e")),
        "rad" if part("deg").is_empty() => format!("\\sqrt{{{}}}", part("e")),
        "rad" => format!("\\sqrt[{}]{{{}}}", part("deg"), part("e")),
        "nary" => format!("{}{} {}", setting(element, "chr").unwrap_or("∫"), scripts(), part("e")),
        "func" => format!("{} {}", part("fName"), part("e")),
        "limLow" => part("e") + &script('_', "lim"),
        "limUpp" => part("e") + &script('^', "lim"),
        "acc" => format!("{{{}}}{}", part("e"), setting(element, "chr").unwrap_or("\u{302}")),
        "bar" if setting(element, "pos") == Some("top") => format!("\\overline{{{}}}", part("e")),
        "bar" => format!("\\underline{{{}}}", part("e")),
        "d" => {
            let mark = |name, usual| setting(element, name).unwrap_or(usual);
            [mark("begChr", "("), &each("e").join(mark("sepChr", "|")), mark("endChr", ")")].concat()
        }
        "m" => each("mr").join(" \\\\ "),
        "mr" => each("e").join(" & "),
        "eqArr" => each("e").join(" \\\\ "),
        _ => element.children.iter().map(linear).collect(),
    }
}

fn setting<'a>(element: &'a Element, name: &str) -> Option<&'a str> {
    let settings = element.children.iter().find(|child| child.name.ends_with("Pr"))?;
    settings.children.iter().find(|setting| setting.name == name)?.attribute("val")
}
