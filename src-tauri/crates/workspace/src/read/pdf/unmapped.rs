//! The characters of embedded fonts that come with no table for them. hayro draws such glyphs, but can't name them.

use std::collections::HashMap;

use hayro_interpret::font::OutlineGlyph;
use hayro_interpret::hayro_cmap::{BfString, CMap, CMapName, CidFamily, load_embedded};
use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name};
use skrifa::{FontRef, MetadataProvider};

pub(super) struct Unmapped<'a> {
    pdf: &'a Pdf,
    /// By a font's name. Read when the first such glyph is met.
    collections: Option<HashMap<String, Collection>>,
    /// For each font program, its own table turned round.
    by_glyph: HashMap<u128, HashMap<u32, char>>,
    tables: HashMap<CidFamily, Option<CMap>>,
}

/// Chinese, Japanese and Korean fonts number their characters by one of Adobe's public collections.
struct Collection {
    family: CidFamily,
    /// The name of the table from a code to its number.
    encoding: Vec<u8>,
    loaded: Option<Option<CMap>>,
}

impl<'a> Unmapped<'a> {
    pub fn new(pdf: &'a Pdf) -> Self {
        Self { pdf, collections: None, by_glyph: HashMap::new(), tables: HashMap::new() }
    }

    pub fn text_of(&mut self, glyph: &OutlineGlyph) -> Option<BfString> {
        let font = glyph.font_data()?;
        if let Some(text) = font.postscript_name.and_then(|name| self.in_collection(&name, glyph.char_code())) {
            return Some(text);
        }
        let own = self.by_glyph.entry(font.cache_key).or_insert_with(|| turned_round((*font.data).as_ref()));
        own.get(&glyph.glyph_id().to_u32()).copied().map(BfString::Char)
    }

    fn in_collection(&mut self, font: &str, code: u32) -> Option<BfString> {
        let all = || self.pdf.objects().into_iter().filter_map(|it| collection(&it.into_dict()?)).collect();
        let Collection { family, encoding, loaded } = self.collections.get_or_insert_with(all).get_mut(font)?;
        let number = match encoding.starts_with(b"Identity") {
            true => code,
            false => {
                let numbers = loaded.get_or_insert_with(|| table(CMapName::from_bytes(encoding))).as_ref()?;
                (1..=4).find_map(|length| numbers.lookup_cid_code(code, length))?
            }
        };
        let characters = self.tables.entry(family.clone()).or_insert_with(|| table(family.ucs2_cmap()?));
        characters.as_ref()?.lookup_bf_string(number)
    }
}

fn collection(font: &Dict) -> Option<(String, Collection)> {
    let info = font.get::<Array>("DescendantFonts")?.iter::<Dict>().next()?.get::<Dict>("CIDSystemInfo")?;
    let [registry, ordering] = ["Registry", "Ordering"].map(|key| info.get::<object::String>(key));
    let family = CidFamily::from_registry_ordering(registry?.as_bytes(), ordering?.as_bytes());
    family.ucs2_cmap()?;
    let name = font.get::<Name>("BaseFont")?;
    // A font that holds only the glyphs in use has a tag before its name.
    let name = name.as_str().split_once('+').map_or(name.as_str(), |(_, name)| name);
    let encoding = font.get::<Name>("Encoding")?.as_str().into();
    Some((name.into(), Collection { family, encoding, loaded: None }))
}

fn table(name: CMapName) -> Option<CMap> {
    CMap::parse(load_embedded(name)?, load_embedded)
}

/// A symbol font's codes are no characters.
fn turned_round(program: &[u8]) -> HashMap<u32, char> {
    let mut characters = HashMap::new();
    let Some(table) = FontRef::new(program).ok().map(|font| font.charmap()).filter(|it| !it.is_symbol()) else {
        return characters;
    };
    for (code, glyph) in table.mappings() {
        let Some(character) = char::from_u32(code) else { continue };
        let known = characters.entry(glyph.to_u32()).or_insert(character);
        // A radical shares its glyph with the Chinese character that is meant.
        if ('\u{2E80}'..='\u{2FDF}').contains(known) {
            *known = character;
        }
    }
    characters
}
