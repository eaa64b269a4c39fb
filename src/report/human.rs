//! The report for a person: findings underlined and grouped by rule, then a table of records.

use anstyle::{AnsiColor, Style};

use super::Report;
use super::body::Groups;
use crate::Verdict;
use crate::diagnostic::{Annotated, clip, painted_table, plural};

/// Up to this many findings are all shown. Past it, each rule shows a few.
const ALL_FINDINGS: usize = 40;
const FEW_FINDINGS: usize = 3;
const TABLE_ROWS: usize = 30;

pub fn render(report: &Report, color: bool) -> String {
    let mut page = Page { text: String::new(), color };
    let groups = report.body.groups(if report.summary.all_findings() <= ALL_FINDINGS {
        ALL_FINDINGS
    } else {
        FEW_FINDINGS
    });
    page.findings(&groups);
    if groups.values().any(|(shown, count)| shown.len() < *count) {
        page.counts(&groups);
    }
    page.records(report);
    let verdict = page.paint(verdict_style(report.verdict()).bold(), report.verdict().as_str());
    page.text + &format!("{verdict}: {}\n", report.summary)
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

    fn findings(&mut self, groups: &Groups<'_>) {
        for ((_, _, rule), (shown, count)) in groups {
            for (finding, excerpt) in shown {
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
            if *count > shown.len() {
                self.aside(&format!("… and {} more from {rule}\n", count - shown.len()));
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
            (cells, Verdict::of([*severity]))
        });
        self.table(["rule", "layer", "severity", ">findings"], rows.collect());
        self.aside("`--format concise` lists every finding\n");
    }

    fn records(&mut self, report: &Report) {
        let hidden = (report.summary.tally.subjects() as usize).saturating_sub(TABLE_ROWS);
        let rows = report.body.worst_records(TABLE_ROWS).into_iter().map(|result| {
            let key = result.key.unwrap_or_else(|| "(no key)".to_owned());
            let score = result
                .score_high
                .map_or_else(|| result.score.to_string(), |high| format!("{} to {high}", result.score));
            (
                [result.collection, key, result.verdict.to_string(), score, result.points.to_string()],
                result.verdict,
            )
        });
        let rows: Vec<_> = rows.collect();
        if !rows.is_empty() {
            self.table(["collection", "record", "verdict", ">score", ">points"], rows);
            if hidden > 0 {
                self.aside(&format!(
                    "… and {}, none worse; `--format json` lists them all",
                    plural(hidden, "more record")
                ));
            }
            self.text.push('\n');
        }
    }

    /// The third column is coloured by each row's verdict.
    fn table<const N: usize>(&mut self, headings: [&str; N], rows: Vec<([String; N], Verdict)>) {
        let (rows, verdicts): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        self.text += &painted_table(headings, rows, |row, column, cell| match (row, column) {
            (0, _) => self.paint(Style::new().bold(), cell),
            (_, 2) => self.paint(verdict_style(verdicts[row - 1]), cell),
            _ => cell.to_owned(),
        });
    }
}
