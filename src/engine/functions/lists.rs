//! Functions that make a list, or take a part of one.

use super::MADE_PER_STEP;
use crate::engine::evaluate::{Evaluated, Evaluator};
use crate::engine::scan::KEPT_ELEMENT;
use crate::facts::{Fault, Value};
use crate::policy::Expr;

impl<'a> Evaluator<'a> {
    /// Of a list that is sorted.
    pub(super) fn median(&mut self, sorted: &'a Expr) -> Evaluated<Value<'a>> {
        let list = self.value(sorted)?;
        let len = list.list_len().ok_or(Fault::Absent)?;
        match (list.element(len.saturating_sub(1) / 2), list.element(len / 2)) {
            (Some(middle), _) if len % 2 == 1 => Ok(middle),
            (Some(Value::Number(low)), Some(Value::Number(high))) => {
                low.add(&high)?.div(&2.into()).map(Value::Number)
            }
            _ => Ok(Value::Null),
        }
    }

    pub(super) fn range(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let from = if args.len() == 2 { self.position(&args[0])? } else { 0 };
        let until = self.position(&args[args.len() - 1])?;
        let count = u32::try_from(until.saturating_sub(from).max(0)).map_err(|_| Fault::BudgetSpent)?;
        self.spend((count as usize).saturating_mul(KEPT_ELEMENT))?;
        Ok(Value::OwnedItems((from..until).map(|number| Value::Number(number.into())).collect()))
    }

    /// As Python's `x[from:until]`.
    pub(super) fn slice(&mut self, args: &'a [Expr]) -> Evaluated<Value<'a>> {
        let (whole, from) = (self.value(&args[0])?, self.position(&args[1])?);
        let until = args.get(2).map_or(Ok(i64::MAX), |until| self.position(until))?;
        let within = |len: usize| {
            let place = |at: i64| (if at < 0 { at + len as i64 } else { at }).clamp(0, len as i64) as usize;
            place(from)..place(until)
        };
        if let Some(len) = whole.list_len() {
            self.spend(within(len).len() * KEPT_ELEMENT)?;
            return Ok(Value::OwnedItems(within(len).filter_map(|at| whole.element(at)).collect()));
        }
        let text = self.read(&whole)?;
        let part = within(text.chars().count());
        self.spend(part.end / MADE_PER_STEP)?;
        Ok(text.chars().skip(part.start).take(part.len()).collect::<String>().into())
    }

    /// Rounded down.
    fn position(&mut self, number: &'a Expr) -> Evaluated<i64> {
        super::floor(&self.number(number)?, 0)?.to_i64().ok_or(Fault::Overflow)
    }
}
