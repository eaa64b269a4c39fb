//! What a number format says of a number's unit: `0.00"万元"` names one, and `0!.0,"万"` divides by it too.

use super::values;
use crate::documents::{Cell, CellKind};

/// A format that changes what some number means.
pub struct Format(Vec<Section>);

/// One of the parts between a format's semicolons.
#[derive(Default)]
struct Section {
    /// A comparison's signs, and its bound.
    condition: Option<(String, f64)>,
    /// The number is shown times ten to this power.
    shift: i32,
    /// The text after its digits.
    suffix: String,
    /// For a code such as `0007`, its digits.
    padding: usize,
}

impl Format {
    /// `None` for one that only changes how a number looks.
    pub fn parse(code: &str) -> Option<Self> {
        let mut is_quoted = false;
        let ends_section = |c| {
            is_quoted ^= c == '"';
            c == ';' && !is_quoted
        };
        let sections: Vec<_> = code.split(ends_section).take(3).map(Section::parse).collect();
        let tells = |own: &Section| own.shift != 0 || own.padding > 1 || names_amount(&own.suffix);
        sections.iter().any(tells).then_some(Self(sections))
    }

    pub fn apply(&self, cell: &mut Cell) {
        let Some(value) = cell.text.parse::<f64>().ok().filter(|_| cell.kind == CellKind::Number) else {
            return;
        };
        let section = match &self.0[..] {
            all if all.iter().any(|own| own.condition.is_some()) => all.iter().find(|own| own.holds(value)),
            [_, negative, ..] if value < 0.0 => Some(negative),
            all => all.first(),
        };
        match section {
            Some(own) if own.padding > 1 && cell.text.bytes().all(|byte| byte.is_ascii_digit()) => {
                cell.text.insert_str(0, &"0".repeat(own.padding.saturating_sub(cell.text.len())));
            }
            Some(own) => show(cell, own.shift, &own.suffix),
            None => {}
        }
    }
}

impl Section {
    fn parse(code: &str) -> Self {
        let (mut own, code) = (Self::default(), code.replace("General", "0"));
        if code.len() <= 32 && code.bytes().all(|byte| byte == b'0') {
            own.padding = code.len();
        }
        // Digits since a point that is only drawn.
        let (mut drawn, mut commas, mut has_digits, mut chars) = (None, 0, false, code.chars());
        while let Some(c) = chars.next() {
            match c {
                '[' => {
                    let inside: String = chars.by_ref().take_while(|c| *c != ']').collect();
                    let (signs, bound) =
                        inside.split_at(inside.rfind(['<', '>', '=']).map_or(0, |at| at + 1));
                    let bound = bound.trim().parse().ok().filter(|_| !signs.is_empty());
                    own.condition = bound.map(|bound| (signs.to_owned(), bound)).or(own.condition);
                }
                '0' | '#' | '?' => {
                    drawn = match std::mem::take(&mut own.suffix).as_str() {
                        _ if !has_digits => None,
                        "" => drawn.map(|digits| digits + 1),
                        "." if drawn.is_none() => Some(1),
                        // Text among the digits makes it a code, such as a telephone number.
                        _ => return Self { condition: own.condition, ..Self::default() },
                    };
                    (commas, has_digits) = (0, true);
                }
                ',' if has_digits && own.suffix.is_empty() => commas += 1,
                '.' => own.shift -= 3 * std::mem::take(&mut commas),
                '%' => own.shift += 2,
                '"' => own.suffix.extend(chars.by_ref().take_while(|c| *c != '"')),
                '\\' | '!' => own.suffix.extend(chars.next()),
                '_' | '*' => _ = chars.next(),
                _ => own.suffix.push(c),
            }
        }
        own.shift -= 3 * commas + drawn.unwrap_or(0);
        own.suffix.retain(|c| !c.is_whitespace() && !"()（）".contains(c));
        own
    }

    fn holds(&self, value: f64) -> bool {
        self.condition.as_ref().is_none_or(|(signs, bound)| {
            signs.contains(if value < *bound {
                '<'
            } else if value > *bound {
                '>'
            } else {
                '='
            })
        })
    }
}

fn names_amount(suffix: &str) -> bool {
    suffix.ends_with(['元', '万', '千']) || suffix.starts_with(['万', '萬', '亿', '億'])
}

/// Gives a number as it is shown, but unrounded.
fn show(cell: &mut Cell, shift: i32, suffix: &str) {
    let (kind, suffix) = match (shift, suffix) {
        _ if names_amount(suffix) => (CellKind::Number, suffix),
        (2, _) => return cell.kind = CellKind::Percent,
        (-3, "K" | "k") => (CellKind::Number, " thousand"),
        (-6, "M" | "m") => (CellKind::Number, " million"),
        (-9 | -8 | -6 | -4 | -3, _) => (CellKind::Scaled, ""),
        _ => return,
    };
    if let Ok(value) = format!("{}e{shift}", cell.text).parse() {
        (cell.kind, cell.text) = (kind, values::number(value) + suffix);
    }
}

/// For OpenDocument, which stores the text that a format gave.
pub fn follow_shown(cell: &mut Cell, value: f64, shown: &str) {
    let (digits, suffix) = shown.split_at(shown.rfind(|c: char| c.is_ascii_digit()).map_or(0, |at| at + 1));
    let digits = digits.replace(|c: char| !c.is_ascii_digit() && c != '.', "");
    let (Ok(seen), suffix) = (digits.parse::<f64>(), suffix.trim_matches([' ', ')'])) else { return };
    let last_place = 10f64.powi(-(digits.split_once('.').map_or(0, |(_, rest)| rest.len()) as i32));
    let shifts: &[i32] = match suffix.chars().next() {
        _ if suffix.starts_with("百万") => &[0, -6],
        Some('万' | '萬') => &[0, -4],
        Some('亿' | '億') => &[0, -8],
        Some('千' | 'K' | 'k') => &[0, -3],
        Some('M' | 'm') => &[0, -6],
        // A thousandth cannot be told from a point that groups digits.
        _ if seen != 0.0 => &[0, -4, -8],
        _ => &[0],
    };
    let fits = |shift: &&i32| (value.abs() * 10f64.powi(**shift) - seen).abs() <= last_place * 0.51;
    match shifts.iter().find(fits) {
        _ if shown == digits && shown.trim_start_matches('0') == cell.text => cell.text = digits,
        Some(shift) => show(cell, *shift, suffix),
        None => {}
    }
}
