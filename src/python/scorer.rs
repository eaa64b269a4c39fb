//! Scores completions, reading Python's own strings in place.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyString;

use super::errors::parse;
use super::json::to_json;
use super::threads::work;
use super::workspace::Workspace;
use crate::judge::ServerJudge;
use crate::reward::{self, Scored};

/// The first `outage` of a batch, and the first `unjudged`.
type Notices = [Option<String>; 2];

#[pyclass(frozen, module = "iwe._native")]
pub struct Scorer(reward::Scorer);

#[pymethods]
impl Scorer {
    #[new]
    fn new(py: Python<'_>, workspace: &Workspace, today: Option<&str>, judge: bool) -> PyResult<Self> {
        work(py, || {
            let scorer = match today {
                Some(day) => reward::Scorer::on(&workspace.loaded, parse("today", day)?)?,
                None => reward::Scorer::new(&workspace.loaded)?,
            };
            let judge = if judge { ServerJudge::from_env()? } else { None };
            Ok(Self(judge.into_iter().fold(scorer, |scorer, judge| scorer.with_judge(Arc::new(judge)))))
        })
    }

    fn lacks_judge(&self) -> bool {
        self.0.lacks_judge()
    }

    fn today(&self) -> String {
        self.0.today().to_string()
    }

    fn task_ids(&self) -> Vec<&str> {
        self.0.tasks().iter().map(|task| task.id.as_str()).collect()
    }

    fn prompt(&self, py: Python<'_>, task: &str) -> PyResult<String> {
        work(py, || self.0.prompt(task))
    }

    fn score(&self, py: Python<'_>, task: &str, completion: &Bound<'_, PyString>) -> PyResult<String> {
        let completion = completion.to_string_lossy();
        work(py, || Ok(to_json(&self.0.score(task, &completion)?)))
    }

    /// `text_of` gives the text of a completion that is not text itself.
    fn rewards<'py>(
        &self,
        tasks: Vec<Bound<'py, PyAny>>,
        completions: Vec<Bound<'py, PyAny>>,
        all_or_nothing: bool,
        text_of: &Bound<'py, PyAny>,
    ) -> PyResult<(Vec<Option<f64>>, Notices)> {
        let text = |completion: Bound<'py, PyAny>| match completion.cast_into::<PyString>() {
            Ok(text) => Ok(text),
            Err(other) => text_of.call1((other.into_inner(),))?.str(),
        };
        let pair = |(task, completion): (Bound<'py, PyAny>, _)| Ok([task.str()?, text(completion)?]);
        let strings: Vec<_> = tasks.into_iter().zip(completions).map(pair).collect::<PyResult<_>>()?;
        // A model can write half of a surrogate pair, and that must not stop its training.
        let texts: Vec<_> =
            strings.iter().map(|pair| pair.each_ref().map(|text| text.to_string_lossy())).collect();
        let batch: Vec<_> = texts.iter().map(|[task, completion]| (&**task, &**completion)).collect();
        let reward = |scored: &Scored| {
            scored
                .outage
                .is_none()
                .then(|| if all_or_nothing { f64::from(scored.passed) } else { scored.reward })
        };
        let scored = work(text_of.py(), || self.0.score_all(&batch))?;
        let outage = scored.iter().find_map(|each| each.outage.clone());
        let unjudged = scored.iter().find_map(|each| each.unjudged.clone());
        Ok((scored.iter().map(reward).collect(), [outage, unjudged]))
    }
}

/// The reason, if a completion asks for a person.
#[pyfunction]
pub fn escalation(completion: &Bound<'_, PyString>) -> Option<String> {
    reward::escalation(&completion.to_string_lossy())
}
