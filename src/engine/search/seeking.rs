//! Works out the terms that a record is filed under, and those that a scan seeks.

use std::sync::OnceLock;

use super::{Filing, Merge, Term, Terms};
use crate::engine::evaluate::{Evaluated, Evaluator};
use crate::engine::index::Memo;
use crate::engine::readers::Reader;
use crate::engine::scan::KEPT_ELEMENT;
use crate::engine::{Row, similarity};
use crate::facts::{Fault, Key};
use crate::limits;
use crate::policy::{Expr, Found, IndexId, IndexRole, Loop, Probe};

/// A text costs a step for so many bytes. What a search passes over is free, since that depends on earlier edits.
const SOUGHT_PER_STEP: usize = 4;

impl<'a> Evaluator<'a> {
    pub(in crate::engine) fn terms_of(&mut self, index: IndexId, row: Row) -> Evaluated<Terms> {
        let plan = &self.program.indexes[index];
        if !self.data.tables[plan.collection].is_sound(row) {
            return Ok(Terms::new());
        }
        self.set_subject(plan.collection, row);
        self.read_as(Reader::Entry(index as u32, row));
        self.begin_rule(limits::SHARED_STEPS);
        self.terms(index, &plan.keys[0])
    }

    /// The records that have an element with these values, and what is kept for them if they are several.
    pub(in crate::engine) fn listed(
        &mut self,
        probe: &'a Probe,
    ) -> Evaluated<(&'a [Row], &'a [OnceLock<Memo>])> {
        let key = match self.key(&probe.keys) {
            Err(Fault::Absent) => return Ok((&[], &[])),
            key => key?,
        };
        Ok(match self.filing(probe.index, key)? {
            Filing::Lists(lists) => lists.get(key),
            Filing::Texts(_) => unreachable!("planning seeks texts only through `Found`"),
        })
    }

    pub(in crate::engine) fn found(
        &mut self,
        found: &'a Found,
    ) -> Evaluated<impl Iterator<Item = Row> + use<'a>> {
        let mut merge = Merge::default();
        for (index, wanted) in found.indexes.iter().zip(&found.wanted) {
            for term in self.terms(*index, wanted)? {
                match self.filing_for(*index, &term)? {
                    Filing::Lists(lists) => merge.add_rows(lists.rows(term.key)),
                    Filing::Texts(texts) => merge.add_texts(texts.like(term)),
                }
            }
        }
        Ok(merge)
    }

    /// Counts what a plain search finds a text at a time, however many records share each.
    pub(in crate::engine) fn count_found(&mut self, found: &'a Found, but: Option<Row>) -> Evaluated<usize> {
        let (index, mut count) = (found.indexes[0], 0);
        for term in self.terms(index, &found.wanted[0])? {
            let Filing::Texts(texts) = self.filing_for(index, &term)? else { continue };
            for entry in texts.like(term) {
                count += entry.rows.len()
                    - usize::from(but.is_some_and(|row| entry.rows.binary_search(&row).is_ok()));
                if count >= found.enough {
                    break;
                }
            }
        }
        Ok(count)
    }

    fn filing_for(&mut self, index: IndexId, term: &Term) -> Evaluated<&'a Filing> {
        let filing = self.filing(index, term.key)?;
        if let (Filing::Texts(texts), Some(_)) = (filing, self.reader) {
            texts.note_sought(term);
        }
        Ok(filing)
    }

    fn filing(&mut self, index: IndexId, key: Key) -> Evaluated<&'a Filing> {
        self.note_read(index, key);
        let search = self.data.searches[index].as_ref().ok_or(Fault::Absent)?;
        search.any_fault().map_or(Ok(&search.filing), Err)
    }

    fn terms(&mut self, index: IndexId, tuples: &'a Expr) -> Evaluated<Terms> {
        let ((loops, parts), mut terms) = (tuples.as_tuples(), Terms::new());
        let ends_in_text = matches!(self.program.indexes[index].role, IndexRole::Texts(_));
        self.spread(loops, &mut |evaluator| {
            terms.push(evaluator.term(parts, ends_in_text)?);
            evaluator.spend(KEPT_ELEMENT)
        })?;
        Ok(terms)
    }

    /// Calls `visit` for each binding of the loops. They run without their guards, so a value that is
    /// absent means that a guard would have failed.
    fn spread(
        &mut self,
        loops: &'a [Loop],
        visit: &mut impl FnMut(&mut Self) -> Evaluated<()>,
    ) -> Evaluated<()> {
        let done = match loops.split_first() {
            None => visit(self),
            Some((each, inner)) => self.eval(&each.source.exprs()[0]).and_then(|list| {
                let bind = |evaluator: &mut Self, _, element| {
                    evaluator.vars[each.var] = element;
                    evaluator.spread(inner, visit).map(|()| false)
                };
                self.find_element(list, bind).map(drop)
            }),
        };
        if done == Err(Fault::Absent) { Ok(()) } else { done }
    }

    fn term(&mut self, parts: &'a [Expr], ends_in_text: bool) -> Evaluated<Term> {
        let Some((text, equal)) = parts.split_last().filter(|_| ends_in_text) else {
            return self.key(parts).map(|key| Term { key, group: key, letters: Box::default(), bigrams: 0 });
        };
        let text = self.eval(text)?;
        let letters = similarity::normalize(self.scratch.text(text).ok_or(Fault::Absent)?);
        self.spend(letters.len() / SOUGHT_PER_STEP)?;
        let equal = equal.iter().map(|part| self.value(part)).collect::<Evaluated<Vec<_>>>()?;
        let [group, key] = ["", &letters].map(|last| {
            let mark = self.keys.mark();
            equal.iter().for_each(|value| self.keys.push(value));
            self.keys.push_text(last);
            self.keys.finish(mark)
        });
        let bigrams = bytecount::num_chars(letters.as_bytes()).saturating_sub(1);
        Ok(Term { key, group, letters: letters.into(), bigrams })
    }
}
