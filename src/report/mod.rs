//! The result of a check, and its four formats.

mod finding;
mod human;
mod json;
mod leads;
mod sarif;
mod stream;

use std::sync::Arc;
use std::{fmt, io};

pub use finding::{Finding, RecordResult};
use leads::{Lead, Narrator};

use crate::diagnostic::{Severity, plural};
use crate::engine::{Dataset, Judgement, Rewards, Row, Table, Tally};
use crate::facts::{Date, Number};
use crate::materials::Source;
use crate::policy::{CollectionId, Program};
use crate::workspace::{Collected, FileProblem};
use crate::{Error, Layer, Verdict, Workspace, parallel};

/// A way to write a [`Report`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Findings with their source underlined, grouped and capped, then a table of records.
    Human {
        /// Whether to use ANSI colours.
        color: bool,
    },
    /// One line for each finding, then a summary.
    Concise,
    /// The whole report.
    Json,
    /// SARIF 2.1.0, for editors and code hosts.
    Sarif,
}

/// The verdict on a workspace's outputs, with every finding and every record's result.
///
/// Findings are put into words as they are asked for, so a caller who needs only the points pays for
/// no messages. It serializes as [`Format::Json`] does.
pub struct Report {
    workspace: Workspace,
    judgement: Judgement,
    sources: Vec<Arc<Source>>,
    problems: Vec<FileProblem>,
    /// The records reported on, where they are not all of them.
    focus: Option<Vec<(CollectionId, Row)>>,
    totals: Totals,
}

#[derive(Clone, Copy, Default)]
struct Totals {
    tally: Tally,
    /// Findings, by severity.
    findings: [usize; 3],
    /// The worst finding that is no subject's own.
    outside: Option<Severity>,
    broken_materials: bool,
}

impl Report {
    pub(crate) fn new(workspace: Workspace, collected: Collected, today: Date) -> Self {
        let Collected { records, sources, problems } = collected;
        let program = &workspace.0.program;
        let tables = records
            .into_iter()
            .zip(&workspace.0.feeds)
            .map(|(records, feed)| Table::new(records, &feed.framework));
        let judgement = Judgement::new(program, Dataset::new(program, tables.collect(), today));
        Self { workspace, judgement, sources, problems, focus: None, totals: Totals::default() }.totalled()
    }

    /// Leaves out every record but these.
    pub(crate) fn focused_on(self, records: Vec<(CollectionId, Row)>) -> Self {
        Self { focus: Some(records), ..self }.totalled()
    }

    pub(crate) fn unless_materials_are_broken(self) -> Result<Self, Error> {
        if self.totals.broken_materials { Err(Error::Materials(Box::new(self))) } else { Ok(self) }
    }

    fn totalled(self) -> Self {
        let blocks = self.blocks();
        let counters: Vec<_> = (0..self.program().collections.len())
            .map(|collection| Tally::counter(self.program(), collection))
            .collect();
        let parts = parallel::map(blocks.len(), 16, |block| {
            let mut totals = Totals::default();
            for lead in self.leads_in(&blocks[block]) {
                let is_material = lead
                    .collection()
                    .is_some_and(|collection| !self.program().collections[collection].is_output);
                let (_, layer, severity) = lead.heading(self.program());
                totals.findings[severity as usize] += 1;
                totals.broken_materials |= is_material && layer == Layer::Framework;
                if is_material || lead.row().is_none() {
                    totals.outside = totals.outside.into_iter().chain([severity]).min();
                }
            }
            let tallies = self
                .subjects_in(&blocks[block])
                .map(|(collection, _, outcome)| counters[collection](outcome));
            Totals { tally: tallies.fold(Tally::default(), |sum, tally| sum + tally), ..totals }
        });
        let start = Totals {
            tally: Tally::of_workspace(self.program(), &self.judgement.failures),
            ..Totals::default()
        };
        let mut totals = parts.into_iter().fold(start, |sum, part| Totals {
            tally: sum.tally + part.tally,
            findings: std::array::from_fn(|severity| sum.findings[severity] + part.findings[severity]),
            outside: sum.outside.into_iter().chain(part.outside).min(),
            broken_materials: sum.broken_materials || part.broken_materials,
        });
        if totals.outside == Some(Severity::Error) {
            totals.tally = totals.tally.without_scores();
        }
        drop(counters);
        Self { totals, ..self }
    }

    /// The worst of the records' verdicts, or `Reject` on an error that is no record's own.
    pub fn verdict(&self) -> Verdict {
        self.totals.tally.worst().max(Verdict::of(self.totals.outside))
    }

    /// The records' points, plus those of each whole-workspace assertion passed. An error that is
    /// no record's own leaves every score out.
    pub fn points(&self) -> Number {
        self.totals.tally.points(self.rewards())
    }

    /// The points if every rule passed and every score were 100.
    pub fn max_points(&self) -> Number {
        self.totals.tally.max_points(self.rewards())
    }

    /// The mean of score ÷ 100, with 0 for a rejected record.
    pub fn quality(&self) -> Number {
        self.totals.tally.quality()
    }

    /// How many findings have this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.totals.findings[severity as usize]
    }

    /// Findings about files and the whole workspace, then each record's, in the order of its file.
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.narrate(|_| true)
    }

    /// The result for each record of the agent's work.
    pub fn records(&self) -> impl Iterator<Item = RecordResult> {
        self.blocks().into_iter().flat_map(|block| self.results_in(&block))
    }

    /// Writes the report. The same inputs give the same bytes, on any number of threads.
    pub fn write(&self, format: Format, mut out: impl io::Write) -> io::Result<()> {
        match format {
            Format::Human { color } => out.write_all(human::render(self, color).as_bytes()),
            Format::Json => json::write(self, &mut out),
            Format::Sarif => sarif::write(self, &mut out),
            Format::Concise => {
                stream::findings(self, &mut out, "", |finding, buffer| {
                    io::Write::write_fmt(buffer, format_args!("{finding}\n"))
                })?;
                writeln!(out, "{}: {}", self.verdict(), self.summary())
            }
        }
    }

    /// The totals, in words.
    fn summary(&self) -> String {
        let tally = &self.totals.tally;
        let [accepted, waiting, rejected] =
            [Verdict::Accept, Verdict::Review, Verdict::Reject].map(|verdict| tally.count(verdict));
        let [errors, reviews, warnings] = [Severity::Error, Severity::Review, Severity::Warning]
            .map(|severity| plural(self.count(severity), severity.as_str()));
        let quality = self.quality().round(4).unwrap_or(Number::ZERO);
        format!(
            "{} ({accepted} accepted, {waiting} for review, {rejected} rejected); {errors}, {reviews}, {warnings}; {} of {} points; quality {quality}",
            plural(tally.subjects() as usize, "record"),
            self.points(),
            self.max_points(),
        )
    }

    pub(crate) fn findings_without_sunsets(&self) -> impl Iterator<Item = Finding> {
        self.narrate(|lead| !matches!(lead, Lead::Sunset(_)))
    }

    fn narrate(&self, wanted: impl Fn(&Lead) -> bool) -> impl Iterator<Item = Finding> {
        let mut narrator = Narrator::new(self);
        self.leads().filter(wanted).map(move |lead| narrator.finding(&lead))
    }

    pub(crate) fn material_problems(&self) -> impl Iterator<Item = Finding> {
        let program = self.program();
        let of_material = |lead: &Lead| {
            lead.heading(program).1 == Layer::Framework
                && lead.collection().is_some_and(|id| !program.collections[id].is_output)
        };
        self.narrate(of_material)
    }

    pub(crate) fn judgement(&self) -> &Judgement {
        &self.judgement
    }

    fn program(&self) -> &Program {
        &self.workspace.0.program
    }

    fn rewards(&self) -> &Rewards {
        &self.workspace.0.manifest.rewards
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Report({}: {})", self.verdict(), self.summary())
    }
}
