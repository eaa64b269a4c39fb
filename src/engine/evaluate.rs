//! The evaluator of expressions.

use super::index::Members;
use super::lookahead::Usage;
use super::readers::{Read, Reader};
use super::rules::Standing;
use super::scratch::Scratch;
use super::similarity::Profiles;
use super::{Answers, Dataset, Row, Work};
use crate::facts::{Fault, Key, KeyWriter, Number, Record, Stored, Value};
use crate::policy::{CollectionId, Comparison, Expr, IndexId, Op, Operator, Probe, Program, SUBJECT};

pub(super) type Evaluated<T> = Result<T, Fault>;

/// In `Evaluator::stops`, a loop that is not running and did not stop early.
pub(super) const RAN_OUT: usize = usize::MAX;

/// One thread's working state.
pub struct Evaluator<'a> {
    pub(super) program: &'a Program,
    pub(super) data: &'a Dataset,
    pub(super) answers: &'a Answers,
    pub(super) work: Option<&'a Work>,
    pub(super) row: Row,
    pub(super) record: Option<&'a Record>,
    pub(super) vars: Vec<Stored<'a>>,
    /// By variable, the position that its loop is at or stopped at.
    pub(super) stops: Vec<usize>,
    /// The present rule's `let`s that have been worked out.
    pub(super) names: Vec<Option<Stored<'a>>>,
    pub(super) scratch: Scratch<'a>,
    /// One for each row being judged, and the position of the subject's.
    pub(super) standings: Vec<Standing>,
    pub(super) standing: usize,
    pub(super) steps: u64,
    /// On whose behalf probes are made, if anyone is to know.
    pub(super) reader: Option<Reader>,
    pub(super) reads: Vec<Read>,
    /// By index.
    last_found: Vec<Row>,
    pub(super) usage: Vec<Usage<'a>>,
    pub(super) keys: KeyWriter,
    pub(super) profiles: Profiles,
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program, data: &'a Dataset) -> Self {
        let scratch = Scratch::new(&data.empty);
        Self {
            program,
            data,
            answers: &data.opinions.answers,
            work: None,
            row: 0,
            record: None,
            vars: vec![scratch.null(); program.vars],
            stops: vec![RAN_OUT; program.vars],
            names: Vec::new(),
            scratch,
            standings: Vec::new(),
            standing: 0,
            steps: 0,
            reader: None,
            reads: Vec::new(),
            last_found: vec![0; program.indexes.len()],
            usage: vec![Usage::default(); program.indexes.len()],
            keys: KeyWriter::default(),
            profiles: Profiles::default(),
        }
    }

    #[inline(always)]
    pub(super) fn set_subject(&mut self, collection: CollectionId, row: Row) {
        let record = self.data.tables[collection].record(row);
        (self.row, self.record, self.vars[SUBJECT]) = (row, Some(record), record.stored());
    }

    /// Returns the reader until now.
    #[inline(always)]
    pub(super) fn read_as(&mut self, reader: Reader) -> Option<Reader> {
        std::mem::replace(&mut self.reader, self.data.readers.is_some().then_some(reader))
    }

    #[inline(always)]
    pub(super) fn note_read(&mut self, index: IndexId, key: Key) {
        if let Some(reader) = self.reader {
            self.reads.push(Read { reader, index: index as u32, key });
        }
    }

    #[inline(always)]
    pub(super) fn begin_rule(&mut self, steps: u64) {
        self.names.clear();
        self.scratch.clear();
        self.steps = steps;
    }

    #[inline(always)]
    pub(super) fn spend(&mut self, steps: usize) -> Evaluated<()> {
        self.steps = self.steps.checked_sub(steps as u64).ok_or(Fault::BudgetSpent)?;
        Ok(())
    }

    /// Leaves are read in place, which spares most calls.
    #[inline(always)]
    pub(super) fn eval(&mut self, expr: &'a Expr) -> Evaluated<Stored<'a>> {
        match expr {
            Expr::Path(var, fields) => {
                Ok(fields.iter().fold(self.vars[*var], |value, field| value.field(field.slot)))
            }
            Expr::Const(value) => Ok(self.scratch.lend(value)),
            Expr::Apply(Op::Call(function), args) => self.call(*function, args),
            Expr::Apply(op, args) => self.apply(expr, op, args),
            Expr::Scan(scan) => self.scan(scan),
        }
    }

    /// For the rarer operations, where a call costs less than more code.
    #[inline(never)]
    pub(super) fn value(&mut self, expr: &'a Expr) -> Evaluated<Value<'a>> {
        self.eval(expr).map(|handle| self.scratch.value(handle))
    }

    pub(super) fn number(&mut self, expr: &'a Expr) -> Evaluated<Number> {
        self.value(expr).and_then(Value::into_number)
    }

    pub(super) fn test(&mut self, expr: &'a Expr) -> Evaluated<bool> {
        match expr {
            Expr::Apply(Op::Compare(comparison), args) => {
                if let (Comparison::Equal | Comparison::NotEqual, Expr::Const(Value::OwnedText(literal))) =
                    (comparison, &args[1])
                {
                    let value = self.eval(&args[0])?;
                    return Ok(
                        (self.scratch.text(value) == Some(literal)) == (*comparison == Comparison::Equal)
                    );
                }
                let (left, right) = (self.eval(&args[0])?, self.eval(&args[1])?);
                match comparison {
                    Comparison::Equal | Comparison::NotEqual => {
                        Ok(self.scratch.equal(left, right) == (*comparison == Comparison::Equal))
                    }
                    ordering => Ok(ordering.holds(self.scratch.order(left, right).ok_or(Fault::Absent)?)),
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
            Expr::Apply(Op::Passes(rule), _) => {
                Ok(self.standings[self.standing].failures.iter().all(|failure| failure.rule() != *rule))
            }
            _ => self.eval(expr)?.as_bool().ok_or(Fault::Absent),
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

    /// Only dispatches, so that it needs no frame of its own.
    fn apply(&mut self, expr: &'a Expr, op: &'a Op, args: &'a [Expr]) -> Evaluated<Stored<'a>> {
        match op {
            Op::Compare(_) | Op::And | Op::Or | Op::Not | Op::Passes(_) => {
                self.test(expr).map(|holds| self.scratch.bool(holds))
            }
            Op::Named(name) => self.named(*name, &args[0]),
            Op::Field(field) => self.field(&args[0], field.slot),
            Op::Lookup(collection) => self.lookup(*collection, args),
            Op::Arithmetic(operators) => self.arithmetic(operators, args),
            Op::Call(function) => self.call(*function, args),
            Op::If => self.choose(args),
            Op::Default => self.first_present(args),
            Op::InList => self.in_list(args).map(|found| self.scratch.bool(found)),
            Op::InSet(set) => self.key(args).map(|key| self.scratch.bool(set.contains(&key))),
            Op::Matches(pattern) => self.matches(&pattern.0, &args[0]),
            Op::Today | Op::Score | Op::Element | Op::List | Op::FindAll(_) => self.make(op, args),
            Op::Collection(_) => unreachable!("planning turns every loop over a collection into a probe"),
        }
    }

    #[inline(never)]
    fn make(&mut self, op: &'a Op, args: &'a [Expr]) -> Evaluated<Stored<'a>> {
        let value = match op {
            Op::Today => Value::Date(self.data.today),
            Op::Score => Value::Number(self.standings[self.standing].score.low()),
            Op::Element => self.element(args)?.map_or(Value::Null, |(_, element)| element),
            Op::FindAll(pattern) => self.find_all(&pattern.0, &args[0])?,
            _ => {
                self.spend(args.len())?;
                Value::OwnedItems(args.iter().map(|arg| self.value(arg)).collect::<Evaluated<_>>()?)
            }
        };
        Ok(self.scratch.keep(value))
    }

    #[inline(never)]
    fn field(&mut self, base: &'a Expr, slot: usize) -> Evaluated<Stored<'a>> {
        Ok(self.eval(base)?.field(slot))
    }

    #[inline(never)]
    fn named(&mut self, name: usize, expr: &'a Expr) -> Evaluated<Stored<'a>> {
        if let Some(Some(value)) = self.names.get(name) {
            return Ok(*value);
        }
        let value = self.eval(expr)?;
        while self.names.len() <= name {
            self.names.push(None);
        }
        self.names[name] = Some(value);
        self.scratch.pin(value);
        Ok(value)
    }

    #[inline(never)]
    fn arithmetic(&mut self, operators: &[Operator], args: &'a [Expr]) -> Evaluated<Stored<'a>> {
        let mut result = self.eval(&args[0])?;
        for (operator, arg) in operators.iter().zip(&args[1..]) {
            let operand = self.eval(arg)?;
            let small = result.as_small().zip(operand.as_small()).and_then(|(a, b)| match operator {
                Operator::Add => a.add(b),
                Operator::Subtract => a.sub(b),
                Operator::Multiply => a.mul(b),
                Operator::Divide => a.div(b),
                Operator::Remainder => None,
            });
            result = match small {
                Some(small) => self.scratch.number(small),
                None => self.wide_arithmetic(*operator, result, operand)?,
            };
        }
        Ok(result)
    }

    #[inline(never)]
    fn wide_arithmetic(&mut self, operator: Operator, a: Stored<'a>, b: Stored<'a>) -> Evaluated<Stored<'a>> {
        let (a, b) = (self.scratch.value(a).into_number()?, self.scratch.value(b).into_number()?);
        let result = match operator {
            Operator::Add => a.add(&b),
            Operator::Subtract => a.sub(&b),
            Operator::Multiply => a.mul(&b),
            Operator::Divide => a.div(&b),
            Operator::Remainder => a.rem(&b),
        };
        Ok(self.scratch.keep(Value::Number(result?)))
    }

    #[inline(never)]
    fn choose(&mut self, args: &'a [Expr]) -> Evaluated<Stored<'a>> {
        let (branches, last) = args.as_chunks();
        let mut chosen = &last[0];
        for [value, condition] in branches {
            if self.test(condition)? {
                chosen = value;
                break;
            }
        }
        self.eval(chosen)
    }

    #[inline(never)]
    fn first_present(&mut self, args: &'a [Expr]) -> Evaluated<Stored<'a>> {
        let found = args.iter().map(|arg| self.eval(arg)).find(|value| !value.is_ok_and(Stored::is_null));
        found.unwrap_or(Ok(self.scratch.null()))
    }

    /// `list[position]` and its place from the start. Negative positions count from the end, as in Python.
    pub(super) fn element(&mut self, args: &'a [Expr]) -> Evaluated<Option<(usize, Value<'a>)>> {
        let (list, position) = (self.value(&args[0])?, self.number(&args[1])?);
        let len = list.list_len().ok_or(Fault::Absent)? as i64;
        let position =
            position.to_i64().and_then(|at| usize::try_from(if at < 0 { at + len } else { at }).ok());
        Ok(position.and_then(|position| Some((position, list.element(position)?))))
    }

    #[inline(never)]
    fn in_list(&mut self, args: &'a [Expr]) -> Evaluated<bool> {
        let needle = self.eval(&args[0])?;
        if let (Some(text), Expr::Const(Value::OwnedItems(literals))) = (self.scratch.text(needle), &args[1])
        {
            return Ok(literals.iter().any(|literal| literal.as_text() == Some(text)));
        }
        let list = self.eval(&args[1])?;
        self.find_element(list, |evaluator, _, element| Ok(evaluator.scratch.equal(needle, element)))
    }

    /// Whether `test` holds of any element. Each costs a step, and frees what the one before it made.
    #[inline(always)]
    pub(super) fn find_element(
        &mut self,
        list: Stored<'a>,
        mut test: impl FnMut(&mut Self, usize, Stored<'a>) -> Evaluated<bool>,
    ) -> Evaluated<bool> {
        let mark = self.scratch.mark();
        for position in 0..self.scratch.list_len(list).ok_or(Fault::Absent)? {
            self.spend(1)?;
            self.scratch.release(mark);
            let element = self.scratch.element(list, position);
            if test(self, position, element)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(never)]
    fn lookup(&mut self, collection: CollectionId, key: &'a [Expr]) -> Evaluated<Stored<'a>> {
        let index = self.program.collections[collection].key_index.ok_or(Fault::Absent)?;
        Ok(match self.find(index, key)? {
            Members::One(row) => self.data.tables[collection].record(row).stored(),
            _ => self.scratch.null(),
        })
    }

    #[inline(always)]
    pub(super) fn members(&mut self, probe: &'a Probe) -> Evaluated<Members<'a>> {
        if probe.own {
            // An edit finds a group's own members without being told.
            if !matches!(self.reader, None | Some(Reader::Record(..))) {
                self.note_read(
                    probe.index,
                    self.data.indexes[probe.index].entry(self.row).unwrap_or(Key::NONE),
                );
            }
            self.data.members(self.program, probe.index, Some(self.row))
        } else {
            self.find(probe.index, &probe.keys)
        }
    }

    #[inline(always)]
    fn find(&mut self, index: IndexId, keys: &'a [Expr]) -> Evaluated<Members<'a>> {
        let key = self.key(keys)?;
        self.note_read(index, key);
        let next = self.last_found[index].wrapping_add(1);
        let row = self.data.indexes[index].row_with(key, next);
        if row != Some(next) {
            self.usage[index].jumps += 1;
            self.usage[index].keys = keys;
        }
        self.last_found[index] = row.unwrap_or(self.last_found[index]);
        self.data.members(self.program, index, row)
    }

    #[inline(never)]
    pub(super) fn key(&mut self, parts: &'a [Expr]) -> Evaluated<Key> {
        self.key_unless(parts, |_| false)
    }

    /// The key of these values, or `Key::NONE` if one of them is `refused`.
    #[inline(always)]
    pub(super) fn key_unless(
        &mut self,
        parts: &'a [Expr],
        refused: impl Fn(Stored<'a>) -> bool,
    ) -> Evaluated<Key> {
        let (mark, mut wanted) = (self.keys.mark(), true);
        for part in parts {
            let value = self.eval(part).inspect_err(|_| _ = self.keys.finish(mark))?;
            wanted &= !refused(value);
            match (self.scratch.text(value), value.as_small()) {
                (Some(text), _) if parts.len() == 1 && wanted && Key::holds(text) => {
                    return Ok(Key::of_short_text(text));
                }
                (Some(text), _) => self.keys.push_text(text),
                (_, Some(number)) => self.keys.push_small(number),
                _ => self.keys.push(&self.scratch.value(value)),
            }
        }
        let key = self.keys.finish(mark);
        Ok(if wanted { key } else { Key::NONE })
    }
}

impl Drop for Evaluator<'_> {
    fn drop(&mut self) {
        if let Some(readers) = self.data.readers.as_ref().filter(|_| !self.reads.is_empty()) {
            readers.hand_in(std::mem::take(&mut self.reads));
        }
    }
}
