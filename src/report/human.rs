//! The report for a person: findings underlined and grouped by rule, then a table of records.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::Report;
use super::leads::{Lead, Narrator};
use crate::diagnostic::{Annotated, clip, one_line, plural};
use crate::engine::Tally;
use crate::{Layer, Severity, Verdict};

/// Up to this many findings are all shown. Past it, each rule shows a few.
const ALL_FINDINGS: usize = 40;
const FEW_FINDINGS: usize = 3;
const TABLE_ROWS: usize = 30;

type Groups<'r> = BTreeMap<(Severity, Layer, &'r str), (Vec<Lead>, usize)>;

pub fn render(report: &Report, color: bool) -> String {
    let mut page = Page { text: String::new(), color };
    let shown = if report.totals.findings.iter().sum::<usize>() <= ALL_FINDINGS {
        ALL_FINDINGS
    } else {
        FEW_FINDINGS
    };
    let mut groups = Groups::new();
    for lead in report.leads() {
        let (rule, layer, severity) = lead.heading(report.program());
        let (leads, count) = groups.entry((severity, layer, rule)).or_default();
        *count += 1;
        if *count <= shown {
            leads.push(lead);
        }
    }
    page.findings(report, &groups);
    if groups.values().any(|(leads, count)| leads.len() < *count) {
        page.counts(&groups);
    }
    page.records(report);
    let verdict = page.paint(verdict_style(report.verdict()).bold(), report.verdict().as_str());
    page.text + &format!("{verdict}: {}\n", report.summary())
}

fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Accept => AnsiColor::Green,
        Verdict::Review => AnsiColor::BrightBlue,
        Verdict::Reject => AnsiColor::BrightRed,
    }
    .on_default()
}

struct Page {
    text: String,
    color: bool,
}

impl Page {
    fn paint(&self, style: Style, text: &str) -> String {
        if self.color { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    fn aside(&mut self, text: &str) {
        self.text += &(self.paint(Style::new().dimmed(), text) + "\n");
    }

    fn findings(&mut self, report: &Report, groups: &Groups<'_>) {
        let mut narrator = Narrator::new(report);
        for ((_, _, rule), (leads, count)) in groups {
            for lead in leads {
                let (finding, excerpt) = narrator.finding_with_excerpt(lead);
                let label =
                    finding.key.as_deref().map(|key| format!("{} {}", clip(key), clip(&finding.pointer)));
                let annotated = Annotated {
                    severity: finding.severity,
                    code: &finding.rule,
                    message: &finding.message,
                    at: finding.at.as_ref(),
                    excerpt: excerpt.as_ref(),
                    label: label.as_deref().map(str::trim_end),
                    help: finding.hint.as_deref(),
                };
                self.text += &(if self.color { annotated.styled() } else { annotated.plain() } + "\n\n");
            }
            if *count > leads.len() {
                self.aside(&format!("… and {} more from {rule}\n", count - leads.len()));
            }
        }
    }

    fn counts(&mut self, groups: &Groups<'_>) {
        let rows = groups.iter().map(|((severity, layer, rule), (_, count))| {
            let cells = [
                (*rule).to_owned(),
                layer.as_str().to_owned(),
                severity.as_str().to_owned(),
                count.to_string(),
            ];
            (cells.to_vec(), Verdict::of([*severity]))
        });
        self.table(&["rule", "layer", "severity", "findings"], rows.collect());
        self.aside("`--format concise` lists every finding\n");
    }

    /// Every record in order, or else the worst ones.
    fn records(&mut self, report: &Report) {
        let mut subjects: Vec<_> =
            report.blocks().iter().flat_map(|block| report.subjects_in(block)).collect();
        let hidden = subjects.len().saturating_sub(TABLE_ROWS);
        if hidden > 0 {
            let rank = |(collection, row, outcome): &(_, _, &crate::engine::Outcome)| {
                (Reverse(outcome.verdict()), outcome.score.low(), *collection, *row)
            };
            subjects.select_nth_unstable_by_key(TABLE_ROWS, rank);
            subjects.truncate(TABLE_ROWS);
            subjects.sort_by_key(rank);
        }
        let rows = subjects.into_iter().map(|(collection, row, outcome)| {
            let result = report.result(
                collection,
                row,
                outcome,
                Tally::counter(report.program(), collection)(outcome),
            );
            let key = result
                .key
                .as_deref()
                .map_or_else(|| format!("(record {})", row + 1), |key| one_line(&clip(key)).into_owned());
            let score = result
                .score_high
                .map_or_else(|| result.score.to_string(), |high| format!("{} to {high}", result.score));
            (
                vec![result.collection, key, result.verdict.to_string(), score, result.points.to_string()],
                result.verdict,
            )
        });
        let rows: Vec<_> = rows.collect();
        if !rows.is_empty() {
            self.table(&["collection", "record", "verdict", "score", "points"], rows);
            if hidden > 0 {
                self.aside(&format!(
                    "… and {}, none worse; `--format json` lists them all",
                    plural(hidden, "more record")
                ));
            }
            self.text.push('\n');
        }
    }

    /// Two columns of names, one coloured by verdict, and then numbers.
    fn table(&mut self, header: &[&str], rows: Vec<(Vec<String>, Verdict)>) {
        const COLOURED: usize = 2;
        let width = |column: usize| {
            rows.iter().map(|(cells, _)| cells[column].width()).fold(header[column].len(), usize::max)
        };
        let widths: Vec<_> = (0..header.len()).map(width).collect();
        let header = (header.iter().map(|cell| (*cell).to_owned()).collect(), None);
        for (cells, verdict) in
            [header].into_iter().chain(rows.into_iter().map(|(cells, verdict)| (cells, Some(verdict))))
        {
            let padded = cells.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
                let padding = " ".repeat(width - cell.width());
                let cell = match verdict {
                    None => self.paint(Style::new().bold(), cell),
                    Some(verdict) if column == COLOURED => self.paint(verdict_style(verdict), cell),
                    Some(_) => cell.clone(),
                };
                if column > COLOURED { padding + &cell } else { cell + &padding }
            });
            self.text += &(padded.collect::<Vec<_>>().join("  ") + "\n");
        }
    }
}
