//! Units, as they stand in cells, headings and notes.

use serde::{Deserialize, Deserializer, de};
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::clip;

/// A power of ten of some measure: `万元` is four powers of `元`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Unit {
    pub(super) power: i32,
    /// Empty for a bare multiple, such as `万`.
    pub(super) measure: &'static str,
    /// Whether a field that declares no unit may be taken to hold this measure.
    pub(super) is_usual: bool,
}

/// A field's `unit`: a known one, or any other as it is spelt.
#[derive(Clone)]
pub struct DeclaredUnit {
    pub(super) unit: Unit,
    pub(super) spelling: Option<String>,
}

#[rustfmt::skip]
const MULTIPLES: [(&str, i32); 18] = [
    ("百万", 6), ("千万", 7), ("万", 4), ("萬", 4), ("千", 3), ("亿", 8), ("億", 8), ("thousands", 3),
    ("thousand", 3), ("millions", 6), ("million", 6), ("'000", 3), ("000s", 3), ("billion", 9),
    ("十万", 5), ("十亿", 9), ("万亿", 12), ("百", 2),
];
const MONEY: [&str; 6] = ["元", "USD", "EUR", "GBP", "HKD", "JPY"];
/// Each measure, its spellings that are usual, and those that a field must declare.
#[rustfmt::skip]
const MEASURES: [(&str, &str, &str); 18] = [
    ("元", "元 圆 ¥ rmb cny yuan 人民币 人民币元 元人民币", ""),
    ("USD", "$ usd us$", "美元"),
    ("EUR", "€ eur", "欧元"),
    ("GBP", "£ gbp", "英镑"),
    ("HKD", "", "hkd hk$ 港元 港币"),
    ("JPY", "", "jpy 日元"),
    ("个", "个 台 套 件 项 核 人 次 份 张 条 户 pcs cores", ""),
    ("MB", "", "mb"), ("GB", "", "gb"), ("TB", "", "tb"),
    ("%", "", "%"),
    ("kg", "", "kg 千克 公斤"), ("吨", "", "吨"), ("km", "", "km 千米 公里"),
    ("小时", "", "小时 hours"), ("天", "", "天 days"), ("月", "", "月 个月 months"), ("年", "", "年 years"),
];
/// What may stand in a label's brackets without changing what it names.
const REMARKS: [&str; 8] = ["必填", "选填", "盖章", "公章", "小写", "单选", "required", "optional"];

fn folded(text: &str) -> String {
    text.nfkc().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}

/// The stem and the last words of `Length (m)`, `Length [m]` or `Length/m`. Case stays, as `mW` is not `MW`.
pub fn bracketed(label: &str) -> Option<(String, String)> {
    let label: String = label.nfkc().collect();
    let label = label.trim().trim_end_matches([':', '*', ' ']);
    let (stem, words) = match label.strip_suffix([')', ']', '】']) {
        Some(rest) => rest.split_once(['(', '[', '【'])?,
        None => label.split_once('/')?,
    };
    let words = words.trim().trim_start_matches("单位:");
    words.contains(|c: char| !c.is_numeric()).then(|| (stem.to_owned(), words.to_owned()))
}

impl Unit {
    /// Stands for one that is not known, whose spelling its field keeps.
    pub(super) const OTHER: Self = Self { power: 0, measure: "?", is_usual: false };

    pub fn parse(text: &str) -> Option<Self> {
        let text = folded(text);
        let text = text.trim_matches(['(', ')']).trim_start_matches("单位:").trim_end_matches('整');
        let measured = |text: &str, power| {
            MEASURES.iter().find_map(|(measure, usual, declared)| {
                let has = |spellings: &str| spellings.split_whitespace().any(|spelling| spelling == text);
                (has(usual) || has(declared)).then(|| Self { power, measure, is_usual: has(usual) })
            })
        };
        let text = text.strip_prefix("人民币").filter(|rest| !rest.is_empty()).unwrap_or(text);
        measured(text, 0).or_else(|| {
            MULTIPLES.iter().find_map(|(word, power)| {
                let text = text.strip_prefix("in").unwrap_or(text);
                match text.strip_prefix(word).or(text.strip_suffix(word))? {
                    "" => Some(Self { power: *power, ..Self::default() }),
                    rest => measured(rest, *power),
                }
            })
        })
    }

    /// A label without the brackets that hold only a unit or a remark, and the unit that it names.
    pub fn split_label(label: &str) -> (String, Option<Self>) {
        let label = folded(label);
        let label = label.trim_matches([':', '*']);
        let (stem, tail) = label.split_once(['(', '[', '【', '/']).unwrap_or((label, ""));
        let parts =
            tail.split(['(', ')', '[', ']', '【', '】', ',', ';', '、', '/']).filter(|p| !p.is_empty());
        // However a label is worded, its multiple must not be passed over.
        let word = ["百万元", "千万元", "十万元", "万亿元", "十亿元", "万元", "亿元", "千元", "万美元"]
            .into_iter()
            .find(|word| label.contains(word));
        let unit = parts.clone().filter_map(Self::parse).max_by_key(|unit| unit.power);
        let unit = unit.filter(|unit| unit.is_multiple()).or(word.and_then(Self::parse)).or(unit);
        let is_plain = parts.clone().all(|part| Self::parse(part).is_some() || REMARKS.contains(&part));
        let stem = word.and_then(|word| stem.strip_suffix(word)).unwrap_or(stem);
        (if is_plain { stem } else { label }.to_owned(), unit)
    }

    /// The unit in a field's description, such as `In yuan.` or `单位：万元`.
    pub fn described(text: &str) -> Option<Self> {
        let first = text.split(['.', '。']).next()?;
        Self::parse(first.strip_prefix("In ").or(first.strip_prefix("in ")).unwrap_or(first))
            .or_else(|| Self::noted(first))
    }

    /// The unit that a field's name ends in, as `memory_gb` does.
    pub fn of_name(name: &str) -> Option<Self> {
        Self::split_label(name).1.or_else(|| match name.rsplit_once('_')?.1 {
            "wan" => Self::parse("万"),
            "wanyuan" => Self::parse("万元"),
            "percent" | "pct" => Self::parse("%"),
            word => Self::parse(word),
        })
    }

    /// The multiple that a title or a note gives a whole table, as in `金额单位：万元` or `预算表（万元）`.
    pub fn noted(text: &str) -> Option<Self> {
        if !text.contains(['万', '萬', '千', '亿', '億', '元', '(']) {
            return None;
        }
        let text = folded(text);
        let bracketed = text.strip_suffix(')').and_then(|text| text.rsplit_once('('));
        // After a number, it is that number's alone.
        let is_title = |(title, _): &(&str, &str)| !title.contains(':') || !title.ends_with(char::is_numeric);
        let bracketed = bracketed.filter(is_title).map(|(_, unit)| unit);
        // `以万元计` is a note, but `数以万计` is none.
        let counted = text.split('以').skip(1).filter_map(|rest| rest.split_once(['计', '为']));
        let counted = counted.map(|(unit, _)| unit).filter(|unit| unit.ends_with('元'));
        let after = ["单位", "均以", "unit:"].into_iter().flat_map(|word| text.split(word).skip(1));
        let after = after.chain(bracketed).chain(counted).chain(text.strip_prefix("金额:"));
        let units = after.filter_map(|rest| {
            let rest = rest.trim_start_matches([':', '均', '为', '是']);
            Self::parse(rest.split([')', ',', ';', '。', '、', '计', '为', '/']).next()?)
        });
        units.filter(|unit| unit.power != 0 || unit.is_money()).max_by_key(|unit| unit.power)
    }

    /// Parts `¥1,200` or `120万元` into the number's text and its unit.
    pub fn split_amount(text: &str) -> Option<(String, Self)> {
        let text: String = text.nfkc().collect();
        let start = text.find(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-' | '−' | '+'))?;
        let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
        // A sign may stand before the symbol.
        let (sign, before) = match text.strip_prefix(['-', '−']) {
            Some(rest) => ("-", rest.split(|c: char| c.is_ascii_digit() || c == '.').next()?),
            None => ("", &text[..start]),
        };
        let start = if sign.is_empty() { start } else { text.chars().next()?.len_utf8() + before.len() };
        let number = format!("{sign}{}", text.get(start..end)?);
        let part =
            |text: &str| if text.trim().is_empty() { Some(Self::default()) } else { Self::parse(text) };
        let (before, after) = (part(before).filter(|unit| unit.power == 0)?, part(&text[end..])?);
        match (before.measure, after.measure) {
            ("", _) => Some((number, after)),
            (_, "") => Some((number, Self { power: after.power, ..before })),
            (one, other) => (one == other).then_some((number, after)),
        }
    }

    pub fn is_multiple(self) -> bool {
        self.power != 0
    }

    pub fn is_money(self) -> bool {
        MONEY.contains(&self.measure)
    }

    pub fn name(self) -> String {
        let multiple = MULTIPLES.iter().find(|(_, power)| *power == self.power).map_or("", |(word, _)| word);
        format!("{multiple}{}", self.measure)
    }
}

impl<'de> Deserialize<'de> for DeclaredUnit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text: String = String::deserialize(deserializer)?.trim().nfkc().collect();
        match Unit::parse(&text).or((text == "1").then(Unit::default)) {
            Some(unit) => Ok(Self { unit, spelling: None }),
            None if text.contains(|c: char| !c.is_numeric() && c != '.') => {
                Ok(Self { unit: Unit::OTHER, spelling: Some(text) })
            }
            None => Err(de::Error::custom(format!(
                "expected a unit such as `万元`, `mL` or `1`, found `{}`",
                clip(&text)
            ))),
        }
    }
}

/// For `written_in`, which is there to be converted.
impl<'de> Deserialize<'de> for Unit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match DeclaredUnit::deserialize(deserializer)? {
            DeclaredUnit { unit, spelling: None } => Ok(unit),
            DeclaredUnit { spelling: Some(text), .. } => Err(de::Error::custom(format!(
                "`{}` cannot be converted, as `万元` or `thousands` can; give it as the field's `unit`",
                clip(&text)
            ))),
        }
    }
}
