//! Turns the operators within one tag into filters.
//!
//! A filter binds tighter than any operator, and all operators group to the left. So an operator becomes
//! `|name(`, and its bracket closes before the next one that binds no tighter.

use super::operators::{COMPARISON, OPERATORS};
use super::rewrite::{Edits, TooLong};
use crate::render::limits::CHAIN;

const NEGATION: u8 = u8::MAX;

/// What came last, which says how to read a name or a minus sign.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Opening,
    Operator,
    Operand,
    /// Or a bar: the name of a field or a filter follows.
    Dot,
    Is,
    /// The name of a test, which may take an argument without brackets.
    Test,
}

pub struct Tag<'s> {
    source: &'s str,
    edits: &'s mut Edits,
    /// The precedence of each operator whose right side has not ended. 0 stands for the author's own bracket.
    open: Vec<u8>,
    after: After,
    /// In a `for`, until its own `in`.
    awaits_in: bool,
    /// In a `set`, until its `=`.
    awaits_value: bool,
    /// After that `=`.
    is_stored: bool,
}

impl<'s> Tag<'s> {
    pub fn new(source: &'s str, edits: &'s mut Edits) -> Self {
        Self {
            source,
            edits,
            open: Vec::new(),
            after: After::Operator,
            awaits_in: false,
            awaits_value: false,
            is_stored: false,
        }
    }

    /// Starts after the tag's opening, and returns where its last two characters are. The edits mean nothing
    /// unless the tag is valid.
    pub fn rewrite(mut self, mut at: usize, is_statement: bool) -> Result<usize, TooLong> {
        let (closing, mut links) = (if is_statement { "%}" } else { "}}" }, 0);
        at += usize::from(self.source[at..].starts_with(['-', '+']));
        self.after = if is_statement { After::Opening } else { After::Operator };
        while let Some(first) = self.source[at..].chars().next() {
            let (rest, sign) = (&self.source[at..], usize::from(matches!(first, '-' | '+')));
            if rest[sign..].starts_with(closing) && !self.open.contains(&0) {
                self.close(at, 1);
                self.edits.extend(self.is_stored.then(|| (at..at, ")|__shallow ".to_owned())));
                return Ok(at + sign);
            }
            let length = match first {
                _ if first.is_ascii_whitespace() => 1,
                '"' | '\'' => self.operand(quoted(rest, first)),
                '0'..='9' => self.number(at),
                _ if is_in_name(first) => self.name(at),
                _ => self.symbol(at, first),
            };
            links += usize::from(is_link(&rest[..length]));
            if links > CHAIN {
                return Err(TooLong(at));
            }
            at += length;
        }
        Ok(at)
    }

    fn operand(&mut self, length: usize) -> usize {
        self.after = After::Operand;
        length
    }

    fn number(&mut self, at: usize) -> usize {
        let rest = &self.source.as_bytes()[at..];
        let digits =
            |from: usize| from + rest[from..].iter().take_while(|c| matches!(c, b'0'..=b'9' | b'_')).count();
        let (whole, mut end) = (digits(0), digits(0));
        if let [b'0', b'x' | b'X' | b'o' | b'O' | b'b' | b'B', ..] = rest {
            return self.operand(word(&self.source[at..]).len());
        }
        if self.after != After::Dot {
            if let [b'.', next, ..] = rest[end..]
                && (next.is_ascii_digit() || !is_in_name(next.into()))
            {
                end = digits(end + 1);
            }
            if let [b'e' | b'E', b'-' | b'+' | b'0'..=b'9', ..] = rest[end..] {
                end = digits(end + 2);
            }
        }
        if end > whole {
            self.edits.push((
                at..at + end,
                format!("(\"{}\"|__decimal)", self.source[at..at + end].replace('_', "")),
            ));
        }
        self.operand(end)
    }

    fn name(&mut self, at: usize) -> usize {
        let name = word(&self.source[at..]);
        self.after = match (self.after, name) {
            (After::Opening, _) => {
                self.awaits_in = name == "for";
                self.awaits_value = name == "set";
                After::Operator
            }
            (After::Dot, _) => After::Operand,
            (After::Is, "not") => After::Is,
            (After::Is, _) => After::Test,
            (After::Operator, "not") => After::Operator,
            (After::Operand | After::Test, "is") => {
                self.close(at, NEGATION);
                After::Is
            }
            (After::Operand, "in") if !self.awaits_in => return self.binary(at, 2, "__in", COMPARISON),
            (After::Operand, "not") => {
                let length = self.source[at..].find("in").map_or(3, |length| length + 2);
                return self.binary(at, length, "__not_in", COMPARISON);
            }
            (After::Operand, _) | (After::Test, "and" | "or" | "if" | "else") => {
                self.awaits_in = false;
                self.close(at, 1);
                After::Operator
            }
            _ => After::Operand,
        };
        name.len()
    }

    fn symbol(&mut self, at: usize, first: char) -> usize {
        let operator = OPERATORS.iter().find(|operator| self.source[at..].starts_with(operator.symbol));
        match (operator, self.after, first) {
            (Some(_), After::Operator | After::Test, '-') => {
                self.edits.push((at..at + 1, "(".to_owned()));
                self.open.push(NEGATION);
            }
            (Some(operator), After::Operand | After::Test, _) => {
                return self.binary(at, operator.symbol.len(), operator.filter, operator.precedence);
            }
            (_, _, '(' | '[' | '{') => self.open.push(0),
            (_, _, ')' | ']' | '}') => {
                self.close(at, 1);
                self.open.pop();
            }
            (_, _, '|') => self.close(at, NEGATION),
            // A value could be put inside the last one, until freeing it overflows the stack.
            (_, _, '=') if self.awaits_value && self.open.is_empty() => {
                self.edits.push((at + 1..at + 1, "(".to_owned()));
                (self.awaits_value, self.is_stored) = (false, true);
            }
            (_, _, ',' | ':' | '=') => self.close(at, 1),
            _ => {}
        }
        self.after = match first {
            ')' | ']' | '}' => After::Operand,
            '.' | '|' => After::Dot,
            _ => After::Operator,
        };
        1
    }

    fn binary(&mut self, at: usize, length: usize, filter: &str, precedence: u8) -> usize {
        self.close(at, precedence + 1);
        if self.open.pop_if(|open| *open == precedence).is_some() {
            // In `a < b < c`, the first comparison hands `b` on to the second.
            self.edits.push((at..at, if precedence == COMPARISON { ", true)" } else { ")" }.to_owned()));
        }
        self.edits.push((at..at + length, format!("|{filter}(")));
        self.open.push(precedence);
        self.after = After::Operator;
        length
    }

    /// Ends the right side of each operator that binds at least so tightly.
    fn close(&mut self, at: usize, least: u8) {
        while let Some(precedence) = self.open.pop_if(|open| *open >= least) {
            self.edits.push((at..at, if precedence == NEGATION { "|__negated) " } else { ") " }.to_owned()));
        }
    }
}

/// Whether a token may put an expression within another.
fn is_link(token: &str) -> bool {
    token.starts_with(|first| "+-*/%~<>!.|([{".contains(first))
        || token.starts_with("not") && token.ends_with("in")
        || matches!(token, "==" | "and" | "or" | "not" | "if" | "is" | "in")
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii()
}

fn word(text: &str) -> &str {
    text.split(|c| !is_in_name(c)).next().unwrap_or_default()
}

/// The length of the string that `text` starts with.
fn quoted(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    let is_end = |c: char| {
        let is_end = c == quote && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        is_end
    };
    text[1..].find(is_end).map_or(text.len(), |length| length + 2)
}
