//! The input is a file of records, after one byte that picks its format.

#![no_main]

use std::sync::LazyLock;

use iwe::{Report, Verdict};
use iwe_fuzz::{Reader, assert_lies_in};
use serde_json::value::RawValue;

/// The digit `0` picks the first.
const FORMATS: [&str; 6] = ["json", "jsonl", "yaml", "csv", "tsv", "md"];

static READERS: LazyLock<[Reader; 6]> =
    LazyLock::new(|| FORMATS.map(|format| Reader::new("records", format)));

fn is_unreadable(report: &Report) -> bool {
    report.findings().any(|finding| finding.rule == "unreadable")
}

/// A report without its places.
fn outcome(report: &Report) -> impl PartialEq + std::fmt::Debug + use<> {
    let findings = report.findings().map(|finding| (finding.rule, finding.key, finding.pointer));
    (findings.collect::<Vec<_>>(), report.records().collect::<Vec<_>>())
}

/// JSON is refused where `serde_json` refuses it, and reads the same as JSON Lines and as YAML.
fn compare(text: &str, report: &Report) {
    let [json, lines, yaml, ..] = &*READERS;
    if serde_json::from_str::<&RawValue>(text.trim_start_matches('\u{feff}')).is_err() {
        return assert_eq!(report.verdict(), Verdict::Reject);
    }
    let Ok(records) = serde_json::from_str::<Vec<&RawValue>>(text) else { return };
    if is_unreadable(report) || records.is_empty() || !records.iter().all(|raw| raw.get().starts_with('{')) {
        return;
    }
    let as_lines: String = records.iter().map(|raw| raw.get().replace(['\n', '\r'], " ") + "\n").collect();
    assert_eq!(outcome(&lines.check(as_lines.as_bytes())), outcome(report));

    let sound = json.workspace.records("items").unwrap();
    if !sound.is_empty() && !is_unreadable(&yaml.check(&serde_json::to_vec(&sound).unwrap())) {
        assert_eq!(yaml.workspace.records("items").unwrap(), sound);
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((format, bytes)) = input.split_first() else { return };
    let format = usize::from(*format) % FORMATS.len();
    let report = READERS[format].check(bytes);
    report.findings().filter_map(|finding| finding.at).for_each(|at| assert_lies_in(&at, bytes));
    if let ("json", Ok(text)) = (FORMATS[format], str::from_utf8(bytes)) {
        compare(text, &report);
    }
});
