//! Fields. Their instructions are not text, but some of them draw text that is stored nowhere else.

use crate::documents::ReadError;
use crate::documents::symbols::{Font, check_box};
use crate::documents::xml::{Element, Xml};

/// The fields that are open, outermost first.
#[derive(Default)]
pub struct Fields {
    open: Vec<Field>,
    /// How many of them have not reached their result.
    instructing: usize,
}

#[derive(Default)]
struct Field {
    instruction: String,
    /// What a check box or a drop-down list shows.
    state: Option<String>,
    has_result: bool,
}

impl Fields {
    pub fn hide_text(&self) -> bool {
        self.instructing > 0
    }

    /// Whether the text here is the result of a field that counts pages.
    pub fn count_pages(&self) -> bool {
        self.open.last().is_some_and(|field| counts_pages(&field.instruction))
    }

    pub fn instruct(&mut self, text: &str) {
        if let Some(field) = self.open.last_mut() {
            field.instruction.push_str(text);
        }
    }

    /// Takes a `fldChar`, and gives what its field draws there.
    pub fn mark(&mut self, xml: &mut Xml, mark: &Element) -> Result<Option<String>, ReadError> {
        let kind = mark.get("fldCharType").unwrap_or_default();
        if kind == "begin" {
            self.open.push(Field { state: form_state(xml, mark)?, ..Field::default() });
            self.instructing += 1;
            return Ok(None);
        }
        let Some(mut field) = self.open.pop() else { return Ok(None) };
        self.instructing -= usize::from(!field.has_result);
        if kind == "separate" {
            // A form's state stands for its result, so a stored one stays hidden.
            field.has_result = field.state.is_none() && drawn(&field.instruction).is_none();
            self.instructing += usize::from(!field.has_result);
            self.open.push(field);
            return Ok(None);
        }
        Ok(field.state.or_else(|| drawn(&field.instruction)))
    }
}

pub fn counts_pages(instruction: &str) -> bool {
    let name = instruction.split_whitespace().next().unwrap_or_default();
    ["page", "numpages", "sectionpages"].iter().any(|own| own.eq_ignore_ascii_case(name))
}

fn form_state(xml: &mut Xml, mark: &Element) -> Result<Option<String>, ReadError> {
    let (mut is_box, mut entries, mut default, mut chosen) = (false, Vec::new(), None, None);
    while let Some(part) = xml.descendant(mark)? {
        let value = || if is_box { Some(usize::from(part.is_on())) } else { part.number("val") };
        match part.name() {
            "checkBox" => is_box = true,
            "default" => default = value(),
            "checked" | "result" => chosen = value(),
            "listEntry" => entries.push(part.get("val").unwrap_or_default().into_owned()),
            _ => {}
        }
    }
    let chosen = chosen.or(default).unwrap_or(0);
    Ok(if is_box { Some(check_box(chosen == 1).to_owned()) } else { entries.into_iter().nth(chosen) })
}

/// What `SYMBOL 254 \f Wingdings` draws, or `EQ \o\ac(□,√)`, which is how Chinese Word ticks a box.
pub fn drawn(instruction: &str) -> Option<String> {
    let (name, rest) = instruction.trim().split_once(' ')?;
    if name.eq_ignore_ascii_case("symbol") {
        let code = char::from_u32(rest.split_whitespace().next()?.parse().ok()?)?;
        let font = rest.split_once("\\f").and_then(|(_, font)| font.split('\\').next()).unwrap_or_default();
        return Some(Font::named(font.trim().trim_matches('"')).drawn(code).into());
    }
    if !name.eq_ignore_ascii_case("eq") || !rest.contains("\\o") {
        return None;
    }
    let (below, above) = rest.split_once('(')?.1.rsplit_once(')')?.0.rsplit_once(',')?;
    Some(match (below.trim(), above.trim()) {
        ("□" | "☐", "√" | "✓" | "✔") | ("√" | "✓" | "✔", "□" | "☐") => "☑".to_owned(),
        ("□" | "☐", "×" | "✗") => "☒".to_owned(),
        (_, above) => above.to_owned(),
    })
}
