//! From text to syntax trees. A statement that does not parse is reported, and the rest go on.

pub mod ast;
mod errors;
mod lower;
mod statements;

use std::ops::Range;

use pest::Parser as _;

use super::{Layer, Site};
use crate::diagnostic::{Diagnostic, Diagnostics, SourceFile, did_you_mean, listing};
use ast::{Clause, ClauseKind, Definition, Item, Name};
use grammar::{Grammar, Rule};
use lower::{Lowering, Pair};
use statements::Statement;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "../grammar/policy.pest"]
    pub struct Grammar;
}

const ITEMS: [(&str, Rule); 6] = [
    ("let", Rule::binding),
    ("def", Rule::definition),
    ("validator", Rule::rule_header),
    ("assertion", Rule::rule_header),
    ("rubric", Rule::rule_header),
    ("hitl", Rule::rule_header),
];

const CLAUSES: [(&str, Rule); 15] = [
    ("let", Rule::binding),
    ("when", Rule::condition),
    ("require", Rule::condition),
    ("at", Rule::condition),
    ("unique", Rule::unique),
    ("message", Rule::wording),
    ("hint", Rule::wording),
    ("severity", Rule::severity),
    ("owner", Rule::label),
    ("sunset", Rule::label),
    ("reviewer", Rule::label),
    ("criterion", Rule::criterion),
    ("cap", Rule::cap),
    ("accept", Rule::band),
    ("review", Rule::band),
];

pub fn parse<'a>(files: &'a [SourceFile], file: usize, diagnostics: &mut Diagnostics) -> Vec<Item<'a>> {
    let statements = statements::split(&files[file].text).into_iter().peekable();
    FileParser { files, file, statements, diagnostics }.items()
}

/// Whether a policy can use this as a name.
pub fn is_name(text: &str) -> bool {
    Grammar::parse(Rule::name, text).is_ok_and(|parsed| parsed.as_str() == text)
}

struct FileParser<'a, 'd> {
    files: &'a [SourceFile],
    file: usize,
    statements: std::iter::Peekable<std::vec::IntoIter<Statement>>,
    diagnostics: &'d mut Diagnostics,
}

impl<'a> FileParser<'a, '_> {
    fn items(&mut self) -> Vec<Item<'a>> {
        let (mut items, mut intent) = (Vec::new(), Vec::new());
        while let Some(statement) = self.statements.next().filter(|_| !self.diagnostics.is_full()) {
            match statement {
                Statement::Intent(range) => {
                    intent.push(self.intent(range));
                    continue;
                }
                Statement::Line(range) => items.extend(self.item(range, intent.join("\n"))),
                Statement::Broken(range, place, reason) => {
                    self.report(self.site(place), reason, None);
                    items.extend(self.broken_item(range));
                }
                Statement::OpenBrace(at) => {
                    self.report(self.site(at..at + 1), "this `{` follows no rule's name", None);
                    self.clauses(at);
                }
                Statement::CloseBrace(at) => {
                    self.report(self.site(at..at + 1), "this `}` closes nothing", None)
                }
            }
            intent.clear();
        }
        items
    }

    fn item(&mut self, range: Range<usize>, intent: String) -> Option<Item<'a>> {
        let site = self.site(range.clone());
        let keyword = self.word(range.clone(), 0);
        let Some((pair, lowering)) = self.statement(range.clone(), &ITEMS) else {
            return self.broken_item(range);
        };
        let Some(layer) = Layer::from_keyword(keyword.text) else {
            let definition = self.diagnostics.keep(lowering.definition(pair, site));
            return definition.map(Item::Definition).or_else(|| self.broken_item(range));
        };
        let (name, subject) = lowering.rule_header(pair);
        let Some(brace) = self.open_brace() else {
            self.report(name.site, format!("expected `{{` and the clauses of `{}`", name.text), None);
            return None;
        };
        let (clauses, end) = self.clauses(brace);
        Some(Item::Rule(ast::Rule {
            layer,
            name,
            subject,
            intent,
            clauses,
            site: self.site(range.start..end),
        }))
    }

    /// Keeps the name of a definition that did not parse, so that its uses are not blamed too.
    fn broken_item(&mut self, range: Range<usize>) -> Option<Item<'a>> {
        if let Some(brace) = self.open_brace() {
            self.clauses(brace);
        }
        let (keyword, name) = (self.word(range.clone(), 0), self.word(range.clone(), 1));
        let definition = Definition { name, parameters: None, body: None, site: self.site(range) };
        matches!(keyword.text, "let" | "def").then_some(Item::Definition(definition))
    }

    fn open_brace(&mut self) -> Option<usize> {
        let &Statement::OpenBrace(at) = self.statements.peek()? else { return None };
        self.statements.next();
        Some(at)
    }

    /// The clauses after the `{` at `brace`, and where they end.
    fn clauses(&mut self, brace: usize) -> (Vec<Clause<'a>>, usize) {
        let (mut clauses, mut intent) = (Vec::new(), Vec::new());
        let text = &self.files[self.file].text;
        let within_rule = |statement: &Statement| match statement {
            Statement::Line(range) => {
                text[range.clone()].split_whitespace().next().and_then(Layer::from_keyword).is_none()
            }
            _ => true,
        };
        while let Some(statement) = self.statements.next_if(within_rule) {
            let (range, kind) = match statement {
                Statement::CloseBrace(at) => return (clauses, at + 1),
                Statement::Intent(range) => {
                    intent.push(self.intent(range).trim());
                    continue;
                }
                Statement::OpenBrace(at) => {
                    self.report(
                        self.site(at..at + 1),
                        "a rule cannot hold `{`",
                        "a list is written `[…]`".to_owned(),
                    );
                    (at..at, None)
                }
                Statement::Broken(range, place, reason) => {
                    self.report(self.site(place), reason, None);
                    (range, None)
                }
                Statement::Line(range) => {
                    let keyword = self.word(range.clone(), 0);
                    let lowered = self
                        .statement(range.clone(), &CLAUSES)
                        .map(|(pair, lowering)| lowering.clause(keyword.text, pair));
                    (range, lowered.and_then(|kind| self.diagnostics.keep(kind)))
                }
            };
            let keyword = self.word(range.clone(), 0);
            let site = self.site(range.clone());
            let kind = kind
                .unwrap_or_else(|| ClauseKind::Broken((keyword.text == "let").then(|| self.word(range, 1))));
            clauses.push(Clause { keyword, kind, site, intent: std::mem::take(&mut intent).join(" ") });
        }
        self.report(self.site(brace..brace + 1), "this `{` is never closed", None);
        (clauses, brace + 1)
    }

    /// Parses a statement by the rule that its first word picks.
    fn statement(&mut self, range: Range<usize>, known: &[(&str, Rule)]) -> Option<(Pair<'a>, Lowering<'a>)> {
        let keyword = self.word(range.clone(), 0);
        let lowering = Lowering { files: self.files, file: self.file, base: range.start };
        let text = self.site(range.clone()).text(self.files);
        if let Some((_, rule)) = known.iter().find(|(word, _)| *word == keyword.text) {
            let parsed = Grammar::parse(*rule, text).map_err(|error| errors::explain(&error, text, lowering));
            return Some((self.diagnostics.keep(parsed)?.next()?, lowering));
        }
        let keywords = || known.iter().map(|(word, _)| *word);
        let help = match keyword.text {
            "if" => {
                "a rule's condition is `when …`; to go on with the line above, put it in brackets".to_owned()
            }
            "and" | "or" | "else" | "for" | "" => {
                "a clause ends with its line; put it in brackets to go on".to_owned()
            }
            word => did_you_mean(word, keywords())
                .unwrap_or_else(|| format!("it may start with {}", listing(keywords()))),
        };
        let first = errors::token(text);
        self.report(
            self.site(range.start..range.start + first.len()),
            format!("a line cannot start with `{first}` here"),
            help,
        );
        None
    }

    /// One of a statement's first words, without parsing it.
    fn word(&self, mut range: Range<usize>, skipped: usize) -> Name<'a> {
        let mut word = range.start..range.start;
        for _ in 0..=skipped {
            let rest = self.site(range.clone()).text(self.files).trim_start();
            let start = range.end - rest.len();
            word = start..start + rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
            range.start = word.end;
        }
        let site = self.site(word);
        Name { text: site.text(self.files), site }
    }

    /// Indentation is kept, as an intent is Markdown.
    fn intent(&self, range: Range<usize>) -> &'a str {
        let line = self.site(range).text(self.files).trim_end();
        line.strip_prefix(' ').unwrap_or(line)
    }

    fn site(&self, range: Range<usize>) -> Site {
        Site { file: self.file, span: range.into() }
    }

    fn report(&mut self, site: Site, message: impl Into<String>, help: impl Into<Option<String>>) {
        self.diagnostics.push(site.mark(self.files, Diagnostic::error("syntax", message).with_help(help)));
    }
}
