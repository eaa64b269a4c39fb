//! Files that are cut short or corrupted: no panic, and no record lost in silence.

use std::io;

use iwe::{Layer, Report, Verdict};
use serde_json::Value as Json;

use super::records::{self, Reader};
use super::writers::{Format, Written};
use super::{CHUNK, large};
use crate::dice::{Dice, for_cases};

const BYTES: &[u8] = b"\"\"''{}[],,::\\\n\n\r #-&*!|>0ex\0\xff\xe9";

#[test]
fn damage_is_never_silent() {
    let readers = Format::ALL.map(|format| (format, Reader::new(format)));
    for_cases(60, |dice| {
        for (format, reader) in &readers {
            let records: Vec<_> =
                (0..dice.between(1, 5)).map(|at| records::record(dice, at, *format == Format::Csv)).collect();
            let written = Written::new(*format, &records);
            for _ in 0..4 {
                let at = dice.below(written.text.len());
                let report = check_damaged(dice, (*format, reader), &written, at);
                let shown = [iwe::Format::Human { color: false }, iwe::Format::Json, iwe::Format::Sarif];
                report.write(dice.pick(&shown), io::sink()).unwrap();
            }
        }
    });
}

#[test]
fn damage_at_a_chunk_boundary_is_never_silent() {
    let readers = [Format::Compact, Format::Lines].map(|format| (format, Reader::new(format)));
    for_cases(2, |dice| {
        let records = large(dice, 2 * CHUNK, 20_000, false);
        for (format, reader) in &readers {
            let written = Written::new(*format, &records);
            for _ in 0..5 {
                let boundary = dice.between(1, 2) * CHUNK;
                let next_record = written.ends.iter().find(|end| **end >= boundary).unwrap_or(&boundary);
                let at = dice.pick(&[boundary, *next_record]) + dice.below(8) - 4;
                check_damaged(dice, (*format, reader), &written, at.min(written.text.len() - 1));
            }
        }
    });
}

fn check_damaged(
    dice: &mut Dice,
    (format, reader): (Format, &Reader),
    written: &Written,
    at: usize,
) -> Report {
    let (mut bytes, mut expected) = (written.text.clone().into_bytes(), written.ends.len());
    match dice.below(4) {
        0 => {
            bytes.truncate(at);
            // Only JSON marks its end. Elsewhere, a cut between records leaves a sound file.
            if format.extension() != "json" {
                expected = written.ends.iter().filter(|end| **end <= at).count();
            }
        }
        1 => _ = bytes.remove(at),
        2 => bytes.insert(at, dice.pick(BYTES)),
        _ => bytes[at] = dice.pick(BYTES),
    }
    let report = reader.check(&bytes);
    let around = String::from_utf8_lossy(&bytes[at.saturating_sub(300)..bytes.len().min(at + 300)]);
    let context = format!("{format:?}, damaged at {at}:\n{around}\n{report:?}");
    let rules: Vec<_> = report
        .findings()
        .filter(|finding| finding.layer == Layer::Framework)
        .map(|finding| finding.rule)
        .collect();
    let (read, unreadable) = (report.records().count(), rules.iter().any(|rule| rule == "unreadable"));
    assert!(rules.is_empty() || report.verdict() == Verdict::Reject, "{context}");

    let parses = |bytes: &[u8]| serde_json::from_slice::<Json>(bytes).is_ok();
    match format {
        // The damage may make other sound records, as where `#` turns one into a comment.
        Format::Yaml => {
            let reference = serde_yaml::from_slice::<Vec<serde::de::IgnoredAny>>(&bytes);
            assert!(!rules.is_empty() || read >= reference.map_or(expected, |list| list.len()), "{context}");
        }
        Format::Csv => assert!(!rules.is_empty() || read >= expected, "{context}"),
        // Other encodings are guessed, so bytes that are not UTF-8 may still be read.
        _ if str::from_utf8(&bytes).is_err() => assert!(unreadable || read >= expected, "{context}"),
        Format::Lines => {
            let lines = bytes.split(|byte| *byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
            let (sound, broken): (Vec<_>, Vec<_>) = lines.partition(|line| parses(line));
            assert_eq!(unreadable, !broken.is_empty(), "{context}");
            assert!(read == sound.len() || unreadable && bytes.contains(&0), "{context}");
        }
        _ => match serde_json::from_slice::<Vec<Json>>(&bytes) {
            Ok(records) => assert_eq!((unreadable, read), (false, records.len()), "{context}"),
            Err(_) => assert!(unreadable, "{context}"),
        },
    }
    report
}
