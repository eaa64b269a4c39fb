//! From the parser's pairs to syntax trees.

use std::ops::Range;

use super::Rule;
use super::ast::{ClauseKind, Definition, Expr, ExprKind, Loop, Measure, Name, Piece, Relation, Template};
use crate::diagnostic::{Diagnostic, SourceFile};
use crate::facts::Value;
use crate::limits;
use crate::policy::{Comparison, Operator, Site};

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;
type Lowered<T> = Result<T, Diagnostic>;

#[derive(Clone, Copy)]
pub struct Lowering<'a> {
    pub files: &'a [SourceFile],
    pub file: usize,
    /// Where the statement starts in its file.
    pub base: usize,
}

/// The children of a pair that carry meaning.
struct Parts<'a>(pest::iterators::Pairs<'a, Rule>);

impl<'a> Iterator for Parts<'a> {
    type Item = Pair<'a>;

    fn next(&mut self) -> Option<Pair<'a>> {
        use Rule::{EOI, equals, kw_against, kw_at, kw_else, kw_for, kw_if, kw_in, kw_judge, kw_of, kw_when};
        let noise = [EOI, equals, kw_against, kw_at, kw_else, kw_for, kw_if, kw_in, kw_judge, kw_of, kw_when];
        self.0.find(|pair| !noise.contains(&pair.as_rule()))
    }
}

impl<'a> Parts<'a> {
    fn of(pair: Pair<'a>) -> Self {
        Self(pair.into_inner())
    }

    fn take_one(&mut self) -> Pair<'a> {
        self.next().unwrap_or_else(|| unreachable!("the grammar requires this part"))
    }
}

/// How tightly a part of an operation binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Default,
    Operand,
}

impl Level {
    fn of(part: &Pair<'_>) -> Self {
        match (part.as_rule(), part.as_str()) {
            (Rule::operand, _) => Self::Operand,
            (_, "or") => Self::Or,
            (_, "and") => Self::And,
            (_, "not") => Self::Not,
            (_, "+" | "-") => Self::Sum,
            (_, "*" | "/" | "%") => Self::Product,
            (_, "??") => Self::Default,
            _ => Self::Comparison,
        }
    }
}

impl<'a> Lowering<'a> {
    pub fn error(self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        self.site_of(range).mark(self.files, Diagnostic::error("syntax", message))
    }

    pub fn definition(self, pair: Pair<'a>, site: Site) -> Lowered<Definition<'a>> {
        let has_parameters = pair.as_rule() == Rule::definition;
        let mut parts = Parts::of(pair);
        let name = self.name(&parts.take_one());
        let parameters =
            has_parameters.then(|| Parts::of(parts.take_one()).map(|pair| self.name(&pair)).collect());
        Ok(Definition { name, parameters, body: Some(self.expr(parts.take_one())?), site })
    }

    pub fn rule_header(self, pair: Pair<'a>) -> (Name<'a>, Option<(Name<'a>, Name<'a>)>) {
        let mut parts = Parts::of(pair);
        parts.next();
        let name = self.name(&parts.take_one());
        let mut names = parts.map(|pair| self.name(&pair));
        (name, names.next().zip(names.next()))
    }

    pub fn clause(self, keyword: &str, pair: Pair<'a>) -> Lowered<ClauseKind<'a>> {
        let mut parts = Parts::of(pair);
        if parts.0.peek().is_some_and(|first| first.as_rule() == Rule::word) {
            parts.next();
        }
        let first = parts.take_one();
        Ok(match keyword {
            "let" => ClauseKind::Let(self.name(&first), self.expr(parts.take_one())?),
            "when" => ClauseKind::When(self.expr(first)?),
            "require" => ClauseKind::Require(self.expr(first)?),
            "at" => ClauseKind::At(self.expr(first)?),
            "unique" => ClauseKind::Unique(self.exprs([first].into_iter().chain(parts))?),
            "message" => ClauseKind::Message(self.template(first)?),
            "hint" => ClauseKind::Hint(self.template(first)?),
            "severity" => ClauseKind::Severity { warning: first.as_str() == "warning" },
            "owner" => ClauseKind::Owner(self.string(&first)?),
            "sunset" => ClauseKind::Sunset(self.string(&first)?, self.site(&first)),
            "reviewer" => ClauseKind::Reviewer(self.string(&first)?),
            "criterion" => ClauseKind::Criterion(
                self.name(&first),
                self.expr(parts.take_one())?,
                self.measure(parts.take_one())?,
            ),
            "cap" => ClauseKind::Cap(self.expr(first)?, self.measure(parts.take_one())?),
            "accept" => ClauseKind::AcceptAt(self.expr(first)?),
            _ => ClauseKind::ReviewAt(self.expr(first)?),
        })
    }

    fn measure(self, pair: Pair<'a>) -> Lowered<Measure<'a>> {
        if pair.as_rule() != Rule::question {
            return self.expr(pair).map(Measure::Computed);
        }
        let mut parts = Parts::of(pair);
        Ok(Measure::Judged(self.string(&parts.take_one())?, self.exprs(parts)?))
    }

    fn template(self, pair: Pair<'a>) -> Lowered<Template<'a>> {
        let piece = |pair: Pair<'a>| match pair.as_rule() {
            Rule::hole => self.expr(Parts::of(pair).take_one()).map(Piece::Hole),
            _ => Ok(Piece::Text(
                self.unescape(pair.as_str(), pair.as_span().start())?.replace("{{", "{").replace("}}", "}"),
            )),
        };
        Parts::of(pair).map(piece).collect()
    }

    fn exprs(self, pairs: impl IntoIterator<Item = Pair<'a>>) -> Lowered<Vec<Expr<'a>>> {
        pairs.into_iter().map(|pair| self.expr(pair)).collect()
    }

    fn expr(self, mut pair: Pair<'a>) -> Lowered<Expr<'a>> {
        // Most rules hold just the next one down.
        loop {
            let mut inner = pair.clone().into_inner();
            match (pair.as_rule(), inner.next(), inner.next()) {
                (Rule::list, ..) => break,
                (_, Some(only), None) => pair = only,
                _ => break,
            }
        }
        let (site, rule, text) = (self.site(&pair), pair.as_rule(), pair.as_str());
        let mut parts = Parts::of(pair.clone());
        let kind = match rule {
            Rule::expression => ExprKind::If(self.exprs(parts)?),
            Rule::operation => {
                return self.operation(&parts.map(|part| (Level::of(&part), part)).collect::<Vec<_>>());
            }
            Rule::operand | Rule::points => return self.affixed(site, parts.collect()),
            Rule::call_or_name => {
                ExprKind::Call(self.name(&parts.take_one()), self.contents(parts.take_one())?)
            }
            Rule::list => ExprKind::List(self.contents(pair)?),
            Rule::string => ExprKind::Literal(self.string(&pair)?.into()),
            Rule::constant => ExprKind::Literal(text.parse().map_or(Value::Null, Value::Bool)),
            Rule::number => {
                ExprKind::Literal(Value::Number(text.replace('_', "").parse().map_err(|error| {
                    site.mark(self.files, Diagnostic::error("limit", format!("this number {error}")))
                })?))
            }
            _ => ExprKind::Name(text),
        };
        Ok(Expr { site, kind })
    }

    /// Cuts at every operator of the loosest level at once, so that a long chain stays flat.
    fn operation(self, parts: &[(Level, Pair<'a>)]) -> Lowered<Expr<'a>> {
        let loosest = parts.iter().fold(Level::Operand, |loosest, (level, _)| loosest.min(*level));
        let site = || self.site(&parts[0].1).to(self.site(&parts[parts.len() - 1].1));
        let cuts = |(level, _): &(Level, Pair<'a>)| *level == loosest;
        let operands = || parts.split(cuts).map(|operand| self.operation(operand)).collect::<Lowered<_>>();
        let operators = parts.iter().filter(|part| cuts(part)).map(|(_, part)| part);
        let kind = match loosest {
            Level::Operand => return self.expr(parts[0].1.clone()),
            Level::Or => ExprKind::Or(operands()?),
            Level::And => ExprKind::And(operands()?),
            Level::Not => {
                let nots = operators.clone().count();
                self.check_depth(site(), nots + 1)?;
                return Ok(self.prefixed(site(), operators, ExprKind::Not, self.operation(&parts[nots..])?));
            }
            Level::Comparison => ExprKind::Compare(operands()?, operators.map(relation).collect()),
            Level::Sum | Level::Product => {
                ExprKind::Arithmetic(operands()?, operators.map(operator).collect())
            }
            Level::Default => ExprKind::Default(operands()?),
        };
        Ok(Expr { site: site(), kind })
    }

    fn check_depth(self, site: Site, depth: usize) -> Lowered<()> {
        if depth > limits::EXPRESSION_DEPTH {
            let message =
                format!("this is nested deeper than the limit of {} levels", limits::EXPRESSION_DEPTH);
            return Err(site.mark(self.files, Diagnostic::error("limit", message)));
        }
        Ok(())
    }

    /// An operand with `-`s before it, and fields or subscripts after.
    fn affixed(self, site: Site, mut parts: Vec<Pair<'a>>) -> Lowered<Expr<'a>> {
        self.check_depth(site, parts.len())?;
        let prefixes = parts.iter().take_while(|part| part.as_rule() == Rule::minus).count();
        let suffixes = parts.split_off(prefixes + 1);
        let mut expr = self.expr(parts.remove(prefixes))?;
        for suffix in suffixes {
            let (site, rule) = (expr.site.to(self.site(&suffix)), suffix.as_rule());
            let optional = suffix.as_str().starts_with('?');
            let (base, inner) = (Box::new(expr), Parts::of(suffix).take_one());
            let kind = match rule {
                Rule::subscript => ExprKind::Subscript(base, Box::new(self.expr(inner)?)),
                _ => ExprKind::Field { base, name: self.name(&inner), optional },
            };
            expr = Expr { site, kind };
        }
        Ok(self.prefixed(site, parts.iter(), ExprKind::Negate, expr))
    }

    fn prefixed<'p>(
        self,
        site: Site,
        prefixes: impl DoubleEndedIterator<Item = &'p Pair<'a>>,
        make: fn(Box<Expr<'a>>) -> ExprKind<'a>,
        expr: Expr<'a>,
    ) -> Expr<'a>
    where
        'a: 'p,
    {
        prefixes
            .rfold(expr, |expr, prefix| Expr { site: self.site(prefix).to(site), kind: make(Box::new(expr)) })
    }

    fn contents(self, pair: Pair<'a>) -> Lowered<Vec<Expr<'a>>> {
        let (mut exprs, mut loops, mut last) = (Vec::new(), Vec::<Loop<'a>>::new(), self.site(&pair));
        for part in Parts::of(pair) {
            last = self.site(&part);
            match (part.as_rule(), loops.last_mut()) {
                (Rule::for_part, _) => {
                    let mut parts = Parts::of(part);
                    let variable = self.name(&parts.take_one());
                    loops.push(Loop { variable, source: self.expr(parts.take_one())?, filters: Vec::new() });
                }
                (Rule::if_part, Some(innermost)) => {
                    innermost.filters.push(self.expr(Parts::of(part).take_one())?)
                }
                _ => exprs.push(self.expr(part)?),
            }
        }
        if let Some(element) = exprs.pop_if(|_| !loops.is_empty()) {
            exprs.push(Expr {
                site: element.site.to(last),
                kind: ExprKind::Sequence(Box::new(element), loops),
            });
        }
        Ok(exprs)
    }

    fn string(self, pair: &Pair<'a>) -> Lowered<String> {
        let text = pair.as_str();
        match text.as_bytes()[0] {
            b'r' => Ok(text[2..text.len() - 1].to_owned()),
            b'\\' => self.unescape(&text[2..text.len() - 2], pair.as_span().start() + 2),
            _ => self.unescape(&text[1..text.len() - 1], pair.as_span().start() + 1),
        }
    }

    fn unescape(self, text: &str, start: usize) -> Lowered<String> {
        let (mut plain, mut rest) = (String::new(), text);
        while let Some((before, escape)) = rest.split_once('\\') {
            let code_point = |hex: &str| u32::from_str_radix(hex, 16).ok().and_then(char::from_u32);
            let read = match escape.as_bytes() {
                [b'n', ..] => Some(('\n', 1)),
                [b't', ..] => Some(('\t', 1)),
                [b'r', ..] => Some(('\r', 1)),
                [same @ (b'"' | b'\'' | b'\\'), ..] => Some((char::from(*same), 1)),
                [b'u', b'{', ..] => {
                    escape.find('}').and_then(|end| Some((code_point(&escape[2..end])?, end + 1)))
                }
                [b'u', ..] => escape.get(1..5).and_then(code_point).map(|c| (c, 5)),
                _ => None,
            };
            let Some((c, length)) = read else {
                let at = start + text.len() - escape.len();
                let help = "write a pattern as r\"…\", and a backslash elsewhere as `\\\\`".to_owned();
                return Err(self
                    .error(at - 1..at + escape.ceil_char_boundary(1), "this is no escape")
                    .with_help(help));
            };
            plain.extend(before.chars().chain([c]));
            rest = &escape[length..];
        }
        Ok(plain + rest)
    }

    fn name(self, pair: &Pair<'a>) -> Name<'a> {
        Name { text: pair.as_str(), site: self.site(pair) }
    }

    fn site(self, pair: &Pair<'a>) -> Site {
        let start = pair.as_span().start();
        self.site_of(start..start + pair.as_str().trim_end().len())
    }

    fn site_of(self, range: Range<usize>) -> Site {
        Site { file: self.file, span: (self.base + range.start..self.base + range.end).into() }
    }
}

fn relation(pair: &Pair<'_>) -> Relation {
    Relation::Compare(match pair.as_str() {
        "==" => Comparison::Equal,
        "!=" => Comparison::NotEqual,
        "<" => Comparison::Less,
        "<=" => Comparison::LessOrEqual,
        ">" => Comparison::Greater,
        ">=" => Comparison::GreaterOrEqual,
        "in" => return Relation::In,
        _ => return Relation::NotIn,
    })
}

fn operator(pair: &Pair<'_>) -> Operator {
    match pair.as_str() {
        "+" => Operator::Add,
        "-" => Operator::Subtract,
        "*" => Operator::Multiply,
        "/" => Operator::Divide,
        _ => Operator::Remainder,
    }
}
