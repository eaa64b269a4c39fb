//! Every format gives the same report, and each finding points at its value.

mod damage;
mod records;
mod writers;

use iwe::{Finding, RecordResult, Report};
use serde_json::Value as Json;

use crate::dice::{Dice, for_cases};
use records::Reader;
use writers::{Format, Written};

/// What one thread reads at a time.
const CHUNK: usize = 256 << 10;
/// Above this, a JSON file is not held in memory.
const IN_MEMORY: usize = 4 << 20;

#[test]
fn formats_agree() {
    let (readers, mut findings) = (Format::ALL.map(|format| (format, Reader::new(format))), 0);
    let ran_all = for_cases(100, |dice| {
        let flat = dice.percent(50);
        let records: Vec<_> = (0..dice.between(1, 12)).map(|at| records::record(dice, at, flat)).collect();
        findings += assert_agreement(&readers[..readers.len() - usize::from(!flat)], &records);
    });
    assert!(!ran_all || findings >= 500, "only {findings} findings were compared");
}

#[test]
fn formats_agree_across_chunks() {
    let readers = Format::ALL.map(|format| (format, Reader::new(format)));
    for_cases(3, |dice| {
        let flat = dice.percent(30);
        let records = large(dice, 2 * CHUNK, 4000, flat);
        assert_agreement(&readers[..readers.len() - usize::from(!flat)], &records);
    });
}

#[test]
fn formats_agree_when_read_from_disk() {
    let readers = [Format::Compact, Format::Lines].map(|format| (format, Reader::new(format)));
    for_cases(1, |dice| _ = assert_agreement(&readers, &large(dice, IN_MEMORY, 60_000, false)));
}

/// Records of over `bytes` in all. One is larger than a chunk, and some others grow by up to `padding`.
fn large(dice: &mut Dice, bytes: usize, padding: usize, flat: bool) -> Vec<Json> {
    let (mut records, mut size, giant) = (Vec::new(), 0, dice.below(100));
    while size <= bytes || records.len() <= giant {
        let mut record = records::record(dice, records.len(), flat);
        let extra = match dice.below(3) {
            _ if records.len() == giant => CHUNK + dice.between(1000, CHUNK / 2),
            0 => dice.below(padding),
            _ => 0,
        };
        if extra > 0 {
            records::pad(dice, &mut record, extra, flat);
        }
        size += record.to_string().len();
        records.push(record);
    }
    records
}

/// Returns the number of findings.
fn assert_agreement(readers: &[(Format, Reader)], records: &[Json]) -> usize {
    let mut first = None;
    for (format, reader) in readers {
        let written = Written::new(*format, records);
        let report = reader.check(&written.text);
        let keys: Vec<_> = report.records().map(|row| row.key).collect();
        assert!(
            keys.iter().map(Option::as_deref).eq(records.iter().map(|record| record["id"].as_str())),
            "{format:?}"
        );
        let (findings, rows) = without_places(&report, |finding| assert_place(&written, finding, *format));
        let (expected_findings, expected_rows) =
            first.get_or_insert_with(|| (findings.clone(), rows.clone()));
        findings.iter().zip(&*expected_findings).for_each(|(a, b)| assert_eq!(a, b, "{format:?}"));
        assert_eq!((findings.len(), &rows), (expected_findings.len(), &*expected_rows), "{format:?}");
    }
    first.unwrap().0.len()
}

fn without_places(report: &Report, check: impl Fn(&Finding)) -> (Vec<Finding>, Vec<RecordResult>) {
    let mut findings: Vec<_> = report.findings().inspect(check).collect();
    findings.iter_mut().for_each(|finding| finding.at = None);
    (findings, report.records().collect())
}

/// A finding about a field that is missing points at what should hold it.
fn assert_place(written: &Written, finding: &Finding, format: Format) {
    let pointer = format!("/{}{}", &finding.key.as_ref().unwrap()[1..], finding.pointer);
    let parent = pointer.rsplit_once('/').unwrap().0;
    let expected = written.places.get(&pointer).unwrap_or_else(|| &written.places[parent]);
    let at = finding.at.as_ref().unwrap();
    assert_eq!((at.line, at.column), *expected, "{format:?}: {finding}");
}
