//! An equation on one line, as `(a+b)/2` or `x^2`.

use crate::documents::ReadError;
use crate::documents::limits::Budget;
use crate::documents::xml::{Element, Xml};

pub fn linear(xml: &mut Xml, element: &Element, budget: &mut Budget) -> Result<String, ReadError> {
    let mut parts: Vec<(String, String)> = Vec::new();
    let mut settings: Vec<(String, String)> = Vec::new();
    while let Some(child) = xml.child(element)? {
        budget.spend("")?;
        match child.name() {
            "del" | "moveFrom" => {}
            "t" => parts.push((String::new(), xml.text(&child)?.into_owned())),
            name if name.ends_with("Pr") => {
                while let Some(setting) = xml.child(&child)? {
                    if setting.name() == "vanish" && setting.is_on() {
                        return Ok(String::new());
                    }
                    budget.spend("")?;
                    settings.push((
                        setting.name().to_owned(),
                        setting.get("val").unwrap_or_default().into_owned(),
                    ));
                }
            }
            name => parts.push((name.to_owned(), linear(xml, &child, budget)?)),
        }
    }
    let part = |name| find(&parts, name).unwrap_or_default();
    let setting = |name, default| find(&settings, name).unwrap_or(default);
    let joined = |between| parts.iter().map(|(_, text)| &**text).collect::<Vec<_>>().join(between);
    let script = |mark, name| {
        if part(name).is_empty() { String::new() } else { format!("{mark}{}", grouped(part(name))) }
    };
    let scripts = script("_", "sub") + &script("^", "sup");
    Ok(match element.name() {
        "f" => format!("{}/{}", grouped(part("num")), grouped(part("den"))),
        "sSub" | "sSup" | "sSubSup" => format!("{}{scripts}", part("e")),
        "sPre" => format!("{scripts} {}", part("e")),
        "rad" if part("deg").is_empty() => format!("√{}", grouped(part("e"))),
        "rad" => format!("{}^(1/{})", grouped(part("e")), grouped(part("deg"))),
        "nary" => format!("{}{scripts} {}", setting("chr", "∫"), part("e")),
        "d" => {
            format!("{}{}{}", setting("begChr", "("), joined(setting("sepChr", "|")), setting("endChr", ")"))
        }
        "limLow" => format!("{}{}", part("e"), script("_", "lim")),
        "limUpp" => format!("{}{}", part("e"), script("^", "lim")),
        "acc" => format!("{}{}", part("e"), setting("chr", "\u{302}")),
        "func" => joined(" "),
        "mr" => joined(", "),
        "m" | "eqArr" | "oMathPara" => joined("; "),
        _ => joined(""),
    })
}

/// A separator or a sign is one character, however long a file makes it.
fn find<'a>(pairs: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let text = &pairs.iter().find(|(own, _)| own == name)?.1;
    Some(if name.ends_with("hr") { &text[..text.ceil_char_boundary(1)] } else { text })
}

fn grouped(text: &str) -> String {
    let is_one_term = text.chars().nth(1).is_none() || text.bytes().all(|digit| digit.is_ascii_digit());
    if is_one_term { text.to_owned() } else { format!("({text})") }
}
