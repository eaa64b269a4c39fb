//! The parser's complaints, in the words of someone who knows Python.

use pest::error::{Error, ErrorVariant, InputLocation};

use super::Rule;
use super::lower::Lowering;
use crate::Layer;
use crate::diagnostic::{Diagnostic, clip};

pub fn explain(error: &Error<Rule>, text: &str, lowering: Lowering<'_>) -> Diagnostic {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let rest = text[at..].trim_start();
    let (at, found) = (text.len() - rest.len(), token(rest));
    let expected = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => expectation(positives),
        ErrorVariant::CustomError { .. } => "something simpler",
    };
    let message = match found {
        "" => format!("expected {expected}, but the line ends"),
        found => format!("expected {expected}, found `{}`", clip(found)),
    };
    let help = advice(&text[..at], found, expected);
    lowering.error(at..at + found.len(), message).with_help(help.map(str::to_owned))
}

/// The word or the run of one symbol that `text` starts with.
pub fn token(text: &str) -> &str {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let Some(first) = text.chars().next() else { return "" };
    let same_kind = |c: char| if is_word(first) { is_word(c) } else { c == first };
    &text[..text.find(|c| !same_kind(c)).unwrap_or(text.len())]
}

/// The most telling of the things that could have come next.
fn expectation(rules: &[Rule]) -> &'static str {
    const PHRASES: [(&[Rule], &str); 17] = [
        (&[Rule::kw_else], "`else`"),
        (&[Rule::kw_of], "`of`"),
        (&[Rule::kw_in], "`in`"),
        (&[Rule::kw_at], "`at`"),
        (&[Rule::kw_when], "`when`"),
        (&[Rule::equals], "`=`"),
        (&[Rule::points], "a number of points"),
        (&[Rule::expression, Rule::operation, Rule::operand, Rule::number, Rule::question], "a value"),
        (&[Rule::operator, Rule::connective], "an operator"),
        (&[Rule::template, Rule::string], "text in double quotes"),
        (&[Rule::level], "`warning` or `error`"),
        (&[Rule::parameters], "parameters in brackets"),
        (&[Rule::name], "a name"),
        (&[Rule::word], "a field's name"),
        (&[Rule::kw_for], "`for` or `{`"),
        (&[Rule::template_text, Rule::hole], "text, or an expression in braces"),
        (&[Rule::EOI], "the end of the line"),
    ];
    let applies = |(known, _): &&(&[Rule], &str)| known.iter().any(|rule| rules.contains(rule));
    PHRASES.iter().find(applies).map_or("something else", |(_, phrase)| phrase)
}

fn advice(before: &str, found: &str, expected: &str) -> Option<&'static str> {
    let keyword = token(before);
    let in_header = Layer::from_keyword(keyword).is_some();
    Some(match found {
        "“" | "”" | "（" | "）" | "，" | "。" | "：" | "【" | "】" | "＝" => {
            "this is a full-width mark; type its ASCII form"
        }
        _ if in_header => "a rule is written `validator some_name for x in collection { … }`",
        _ if keyword == "criterion" && matches!(expected, "a number of points" | "`=`") => {
            "a criterion is written `criterion some_name 10 = …`"
        }
        _ if keyword == "def" && expected == "`=`" => "a function is written `def some_name(a, b) = …`",
        "f" | "+" if matches!(keyword, "message" | "hint") => {
            "write one string, which fills in each `{expression}`"
        }
        "=" if expected == "an operator" => "to compare, write `==`",
        ">" if before.ends_with('<') => "write `!=`",
        "/" if before.ends_with('/') => "a comment starts with `#`, and there is only one kind of division",
        "AND" | "OR" | "NOT" | "IN" => "keywords are in lower case",
        "" if before.trim_end().ends_with('%') => "there are no percentages: write 0.15 for 15%",
        "$" | "£" | "€" | "¥" | "￥" => "a number has no currency sign",
        "," if expected == "`in`" => {
            "a loop has one variable; for positions, write `for i in range(len(list))`"
        }
        ":" if before.rfind('[') > before.rfind(']') => {
            "a part of a text or a list is `slice(x, from, until)`"
        }
        ":" if before.ends_with(|c: char| c.is_ascii_digit()) && !before.contains('{') => {
            "a time goes in quotes, as `\"07:30:00\"`"
        }
        "if" if expected == "a value" => "write `a if condition else b`",
        "^" => "write `pow(x, n)`",
        "*" if before.ends_with('*') => "write `pow(x, n)`",
        "between" | "BETWEEN" => "comparisons chain: write `low <= x <= high`",
        "?" => "write `a if condition else b`",
        "." if expected == "a value" => "write a digit before the point, as in 0.5",
        _ if before.ends_with('.') && found.starts_with(|c: char| c.is_ascii_digit()) => {
            "an element is reached as `list[0]`"
        }
        "&&" | "&" => "write `and`",
        "||" => "write `or`",
        "|" => "write `or`; and in place of a filter, a call such as `len(x)`",
        "!" => "write `not`",
        "is" => "write `== null` or `!= null`",
        "(" => "there are no methods: write `lower(x)`, not `x.lower()`",
        "for" => "a sequence stands alone in a call, or in `[…]`",
        "," if before.ends_with(|c: char| c.is_ascii_digit()) => "group digits with `_`, as in 5_000_000",
        "," => "a list is written `[a, b]`, and a sequence beside other arguments `[… for …]`",
        ":" if before.starts_with("message") || before.starts_with("hint") => {
            "braces hold only an expression; try `round(x, 2)`"
        }
        "" => "a clause ends with its line; put it in brackets to go on",
        _ if before.trim_end().ends_with('.') || found == "." => {
            "a field with an unusual name is reached as `x[\"unit price\"]`"
        }
        _ => return None,
    })
}
