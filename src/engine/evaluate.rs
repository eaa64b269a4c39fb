//! The evaluator of expressions.

use super::index::Members;
use super::similarity::Profiles;
use super::{Dataset, Row, Score};
use crate::facts::{Fault, Key, KeyWriter, Number, Value};
use crate::policy::{
    CollectionId, Comparison, Expr, FieldRef, IndexId, Op, Operator, Probe, Program, SUBJECT,
};

pub(super) type Evaluated<T> = Result<T, Fault>;

/// In `Evaluator::stops`, a loop that is not running and did not stop early.
pub(super) const RAN_OUT: usize = usize::MAX;

/// One thread's working state.
pub struct Evaluator<'a> {
    pub(super) program: &'a Program,
    pub(super) data: &'a Dataset,
    pub(super) row: Row,
    pub(super) vars: Vec<Value<'a>>,
    /// By variable, the position that its loop is at or stopped at.
    pub(super) stops: Vec<usize>,
    /// The present rule's `let`s that have been worked out.
    pub(super) names: Vec<Option<Value<'a>>>,
    /// By rule, for the present record.
    pub(super) passed: Vec<bool>,
    pub(super) score: Score,
    pub(super) steps: u64,
    pub(super) keys: KeyWriter,
    pub(super) profiles: Profiles,
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program, data: &'a Dataset) -> Self {
        Self {
            program,
            data,
            row: 0,
            vars: vec![Value::Null; program.vars],
            stops: vec![RAN_OUT; program.vars],
            names: Vec::new(),
            passed: vec![false; program.rules.len()],
            score: Score::FULL,
            steps: 0,
            keys: KeyWriter::default(),
            profiles: Profiles::default(),
        }
    }

    #[inline]
    pub(super) fn set_subject(&mut self, collection: CollectionId, row: Row) {
        self.row = row;
        self.vars[SUBJECT] = self.data.tables[collection].record(row).value();
    }

    #[inline]
    pub(super) fn begin_rule(&mut self, steps: u64) {
        self.names.clear();
        self.steps = steps;
    }

    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Evaluated<()> {
        self.steps = self.steps.checked_sub(steps as u64).ok_or(Fault::BudgetSpent)?;
        Ok(())
    }

    /// Leaves are read in place, which spares most calls.
    #[inline(always)]
    pub(super) fn value(&mut self, expr: &'a Expr) -> Evaluated<Value<'a>> {
        match expr {
            Expr::Path(var, fields) => Ok(follow(&self.vars[*var], fields)),
            Expr::Const(value) => Ok(value.lend()),
            Expr::Apply(op, args) => self.apply(expr, op, args),
            Expr::Scan(scan) => self.scan(scan),
        }
    }

    #[inline(always)]
    pub(super) fn number(&mut self, expr: &'a Expr) -> Evaluated<Number> {
        match self.value(expr)? {
            Value::Number(number) => Ok(number),
            _ => Err(Fault::Absent),
        }
    }

    pub(super) fn test(&mut self, expr: &'a Expr) -> Evaluated<bool> {
        match expr {
            Expr::Apply(Op::Compare(comparison), args) => {
                let (left, right) = (self.value(&args[0])?, self.value(&args[1])?);
                match comparison {
                    Comparison::Equal => Ok(left == right),
                    Comparison::NotEqual => Ok(left != right),
                    ordering => Ok(ordering.holds(left.order(&right).ok_or(Fault::Absent)?)),
                }
            }
            Expr::Apply(Op::And, args) => self.all_hold(args),
            Expr::Apply(Op::Or, args) => {
                for arg in args {
                    if self.test(arg)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            Expr::Apply(Op::Not, args) => Ok(!self.test(&args[0])?),
            Expr::Apply(Op::Passes(rule), _) => Ok(self.passed[*rule]),
            _ => match self.value(expr)? {
                Value::Bool(flag) => Ok(flag),
                _ => Err(Fault::Absent),
            },
        }
    }

    #[inline(always)]
    pub(super) fn all_hold(&mut self, conditions: &'a [Expr]) -> Evaluated<bool> {
        for condition in conditions {
            if !self.test(condition)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn apply(&mut self, expr: &'a Expr, op: &'a Op, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        Ok(match op {
            Op::Compare(_) | Op::And | Op::Or | Op::Not | Op::Passes(_) => Value::Bool(self.test(expr)?),
            Op::Today => Value::Date(self.data.today),
            Op::Score => Value::Number(self.score.low()),
            Op::Named(name) => return self.named(*name, &args[0]),
            Op::Field(field) => follow(&self.value(&args[0])?, std::slice::from_ref(field)),
            Op::Lookup(collection) => return self.lookup(*collection, args),
            Op::Arithmetic(operators) => Value::Number(self.arithmetic(operators, args)?),
            Op::Call(function) => return self.call(*function, args),
            Op::If => return self.choose(args),
            Op::Default => return self.first_present(args),
            Op::Element => self.element(args)?.map_or(Value::Null, |(_, element)| element),
            Op::List => return self.list(args),
            Op::InList => Value::Bool(self.in_list(args)?),
            Op::InSet(set) => Value::Bool(set.contains(&self.key(args)?)),
            Op::Matches(pattern) => Value::Bool(self.with_text(&args[0], |text| pattern.0.is_match(text))?),
            Op::FindAll(pattern) => return self.find_all(&pattern.0, &args[0]),
            Op::Collection(_) => unreachable!("planning turns every loop over a collection into a probe"),
        })
    }

    fn named(&mut self, name: usize, expr: &'a Expr) -> Evaluated<Value<'a>> {
        if let Some(Some(value)) = self.names.get(name) {
            return Ok(value.clone());
        }
        let value = self.value(expr)?;
        if self.names.len() <= name {
            self.names.resize(name + 1, None);
        }
        self.names[name] = Some(value.clone());
        Ok(value)
    }

    fn arithmetic(&mut self, operators: &[Operator], args: &'a [Expr]) -> Evaluated<Number> {
        let mut result = self.number(&args[0])?;
        for (operator, arg) in operators.iter().zip(&args[1..]) {
            let operand = self.number(arg)?;
            result = match operator {
                Operator::Add => result.add(&operand),
                Operator::Subtract => result.sub(&operand),
                Operator::Multiply => result.mul(&operand),
                Operator::Divide => result.div(&operand),
                Operator::Remainder => result.rem(&operand),
            }?;
        }
        Ok(result)
    }

    fn choose(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let (branches, last) = args.as_chunks();
        for [value, condition] in branches {
            if self.test(condition)? {
                return self.value(value);
            }
        }
        self.value(&last[0])
    }

    fn first_present(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let mut values = args.iter().map(|arg| self.value(arg));
        values.find(|value| !matches!(value, Ok(Value::Null))).unwrap_or(Ok(Value::Null))
    }

    fn list(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        self.spend(args.len())?;
        args.iter().map(|arg| self.value(arg)).collect::<Evaluated<_>>().map(Value::OwnedItems)
    }

    /// `list[position]` and its place from the start. Negative positions count from the end, as in Python.
    pub(super) fn element(&mut self, args: &'a [Expr]) -> Evaluated<Option<(usize, Value<'a>)>> {
        let (list, position) = (self.value(&args[0])?, self.number(&args[1])?);
        let len = list.list_len().ok_or(Fault::Absent)? as i64;
        let position =
            position.to_i64().and_then(|at| usize::try_from(if at < 0 { at + len } else { at }).ok());
        Ok(position.and_then(|position| Some((position, list.element(position)?))))
    }

    fn in_list(&mut self, args: &'a [Expr]) -> Evaluated<bool> {
        let (needle, list) = (self.value(&args[0])?, self.value(&args[1])?);
        let len = list.list_len().ok_or(Fault::Absent)?;
        self.spend(len)?;
        Ok((0..len).any(|position| list.element(position).is_some_and(|element| element == needle)))
    }

    fn lookup(&mut self, collection: CollectionId, key: &'a [Expr]) -> Evaluated<Value<'a>> {
        let index = self.program.collections[collection].key_index.ok_or(Fault::Absent)?;
        Ok(match self.find(index, key)? {
            Members::One(row) => self.data.tables[collection].record(row).value(),
            _ => Value::Null,
        })
    }

    #[inline]
    pub(super) fn members(&mut self, probe: &'a Probe) -> Evaluated<Members<'a>> {
        let row = self.row;
        if probe.own {
            self.data.probe(self.program, probe.index, |index| index.group_of(row))
        } else {
            self.find(probe.index, &probe.keys)
        }
    }

    fn find(&mut self, index: IndexId, keys: &'a [Expr]) -> Evaluated<Members<'a>> {
        let key = self.key(keys)?;
        self.data.probe(self.program, index, |index| index.find(key))
    }

    #[inline]
    fn key(&mut self, parts: &'a [Expr]) -> Evaluated<Key> {
        self.key_unless(parts, |_| false)
    }

    /// The key of these values, or `Key::NONE` if one of them is `refused`.
    #[inline]
    pub(super) fn key_unless(
        &mut self,
        parts: &'a [Expr],
        refused: impl Fn(&Value<'a>) -> bool,
    ) -> Evaluated<Key> {
        let (mark, mut wanted) = (self.keys.mark(), true);
        let written = parts.iter().try_for_each(|part| {
            let value = self.value(part)?;
            wanted &= !refused(&value);
            self.keys.push(&value);
            Ok(())
        });
        let key = self.keys.finish(mark);
        written.map(|()| if wanted { key } else { Key::NONE })
    }
}

#[inline(always)]
fn follow<'a>(value: &Value<'a>, fields: &[FieldRef]) -> Value<'a> {
    match value {
        Value::Object(object) => object.follow(fields.iter().map(|field| field.slot)),
        Value::Text(text) => Value::Text(text),
        other => other.clone(),
    }
}
