//! A part of a Word document as a tree. Names have no prefix.

use quick_xml::events::{BytesStart, Event};

/// The attributes that say something of the text.
const KEPT_ATTRIBUTES: [&str; 8] = ["Id", "Target", "ascii", "fldCharType", "id", "instr", "type", "val"];

#[derive(Default)]
pub(super) struct Element {
    pub name: String,
    attributes: Vec<(&'static str, String)>,
    pub children: Vec<Element>,
    /// Of a `t`, a `delText` or an `instrText`, the address of a `hyperlink`, or the note on a field's end.
    pub text: String,
}

impl Element {
    /// Gives a nameless element that holds the root.
    pub fn parse(xml: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let mut reader = quick_xml::Reader::from_str(xml);
        let mut current = Self::default();
        let mut parents = Vec::new();
        loop {
            match reader.read_event()? {
                Event::Start(tag)
                    if ["t", "delText", "instrText"].iter().any(|name| tag.local_name().as_ref() == *name) =>
                {
                    let text = quick_xml::escape::unescape(&reader.read_text(tag.name())?)?.into_owned();
                    current.children.push(Self { text, ..Self::of(&tag) });
                }
                Event::Start(tag) => parents.push(std::mem::replace(&mut current, Self::of(&tag))),
                Event::Empty(tag) => current.children.push(Self::of(&tag)),
                Event::End(_) => {
                    let child = std::mem::replace(&mut current, parents.pop().ok_or("a tag ends twice")?);
                    current.children.push(child);
                }
                Event::Eof if parents.is_empty() => return Ok(current),
                Event::Eof => return Err("its text breaks off".into()),
                _ => {}
            }
        }
    }

    fn of(tag: &BytesStart) -> Self {
        let mut attributes = Vec::new();
        for attribute in tag.attributes().flatten() {
            let name = KEPT_ATTRIBUTES.into_iter().find(|name| attribute.key.local_name().as_ref() == *name);
            let value = quick_xml::escape::unescape(&attribute.value).ok();
            attributes.extend(name.zip(value.map(Into::into)));
        }
        Self { name: tag.local_name().as_ref().into(), attributes, ..Self::default() }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| *own == name).map(|(_, value)| value.as_str())
    }

    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// The value of the child of that name.
    pub fn number(&self, name: &str) -> Option<usize> {
        self.child(name)?.attribute("val")?.parse().ok()
    }

    /// A switch with no value is on.
    pub fn is_on(&self) -> bool {
        !matches!(self.attribute("val"), Some("0" | "false" | "off"))
    }

    /// At any depth.
    pub fn holds(&self, name: &str) -> bool {
        self.children.iter().any(|child| child.name == name || child.holds(name))
    }
}
