//! A check of a whole workspace that honours the store's answers and approvals.

use std::collections::BTreeSet;
use std::sync::Arc;

use blake3::Hash;

use super::asking::{Progress, ask};
use super::quotes::quotes;
use crate::engine::{Evaluator, Opinions, Query, Row, Tracking};
use crate::policy::Layer;
use crate::store::Store;
use crate::{Environment, Error, Inputs, Report, Workspace, flow};

/// With more than these, a check first finds out which questions it has, and reads only their answers.
const FEW_REPLIES: i64 = 256;

impl Workspace {
    /// The ids of all that a check could ask. A score is reported even where a rule fails, so not all are due.
    fn questions(&self, inputs: Inputs) -> Result<Vec<Hash>, Error> {
        let (program, mut ids) = (&self.0.program, Vec::new());
        let judged = self.judge_whole(inputs, Tracking::Off)?;
        let data = &judged.judgement.data;
        let mut evaluator = Evaluator::new(program, data);
        for (id, table) in data.tables.iter().enumerate().filter(|(id, _)| program.asks_questions_of(*id)) {
            for row in (0..table.len() as Row).filter(|row| table.is_sound(*row)) {
                ids.extend(evaluator.queries(id, row).into_iter().map(|query| query.id));
            }
        }
        Ok(ids)
    }
}

impl Environment {
    /// Judges a workspace's outputs under the recorded answers and approvals, and says what its priced
    /// tasks would pay. It writes nothing, and calls no judge. A broken workflow is a broken workspace.
    pub fn check(&self, workspace: &Workspace, inputs: Inputs) -> Result<Report, Error> {
        flow::workflows(&workspace.0)?;
        let mut report = self.check_informed(workspace, inputs)?;
        report.quotes = quotes(&report)?;
        Ok(report)
    }

    /// Like [`Self::check`], after putting the open questions to the judge and recording its replies.
    /// `progress` gets the replies that have come, and the number that are due. With the report comes
    /// each reason why questions stay unanswered.
    pub fn check_and_judge(
        &mut self,
        workspace: &Workspace,
        inputs: Inputs,
        progress: Progress<'_>,
    ) -> Result<(Report, Vec<String>), Error> {
        let (judge, economy) = (self.required_judge()?, workspace.0.manifest.economy.as_ref());
        if let Some(economy) = economy {
            judge.models().iter().try_for_each(|model| economy.price_of(model).map(drop))?;
        }
        let report = self.check(workspace, inputs.clone())?;
        let queries: Vec<Query> = report.judged().map(|judged| judged.queries()).unwrap_or_default();
        if queries.is_empty() {
            return Ok((report, Vec::new()));
        }
        drop(report);
        let (store, _) = self.parts()?;
        ask(store, &*judge, economy, &queries, progress)?;
        let why = |query: &Query| store.hearing(query.id).map(|hearing| hearing.opinion().err()).transpose();
        let reasons: BTreeSet<_> = queries.iter().filter_map(why).collect::<Result<_, _>>()?;
        Ok((self.check(workspace, inputs)?, reasons.into_iter().collect()))
    }

    /// A check under the recorded answers and approvals.
    pub(crate) fn check_informed(&self, workspace: &Workspace, mut inputs: Inputs) -> Result<Report, Error> {
        let store = workspace.0.program.asks_questions().then(|| Store::look_into(self.state()));
        match store.transpose()?.flatten() {
            Some(store) if store.count_replies()? > FEW_REPLIES => {
                let questions = workspace.questions(inputs.clone())?;
                let read = |store: &Store| {
                    Ok(Opinions { answers: store.answers(questions)?, versions: store.versions()? })
                };
                inputs.opinions = Arc::new(store.read(read)?);
                workspace.check_with(inputs)
            }
            _ => workspace.check_with(self.informed(workspace, inputs)?),
        }
    }

    /// Adds the recorded answers and approvals to the inputs of a check, a [`crate::Checker`] or a rendering.
    pub fn informed(&self, workspace: &Workspace, mut inputs: Inputs) -> Result<Inputs, Error> {
        let program = &workspace.0.program;
        if program.rules.iter().any(|rule| rule.layer >= Layer::Rubric)
            && let Some(store) = Store::look_into(self.state())?
        {
            let only_versions =
                |store: &Store| Ok(Opinions { versions: store.versions()?, ..Opinions::default() });
            inputs.opinions = Arc::new(store.read(if program.asks_questions() {
                Store::opinions
            } else {
                only_versions
            })?);
        }
        Ok(inputs)
    }
}
