//! Writes a report's rows in order, made on every core, with only a few blocks in memory at once.

use std::io::{self, Write};

use super::leads::Block;
use super::{Finding, RecordResult, Report};
use crate::parallel;

/// Blocks made before any is written.
const WAVE: usize = 64;
/// Up to this many rows are not worth a second thread.
const FEW_ROWS: usize = 1000;

pub fn findings(
    report: &Report,
    out: &mut dyn Write,
    separator: &str,
    put: impl Fn(&Finding, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    blocks(report, out, separator, report.summary.all_findings(), |block, buffer| {
        report.body.findings_in(block).try_for_each(|finding| {
            buffer.extend_from_slice(separator.as_bytes());
            put(&finding, buffer)
        })
    })
}

pub fn records(
    report: &Report,
    out: &mut dyn Write,
    separator: &str,
    put: impl Fn(&RecordResult, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    blocks(report, out, separator, report.summary.tally.subjects() as usize, |block, buffer| {
        report.body.results_in(block).iter().try_for_each(|result| {
            buffer.extend_from_slice(separator.as_bytes());
            put(result, buffer)
        })
    })
}

/// `fill` puts the separator before each row. The very first is left out here.
fn blocks(
    report: &Report,
    out: &mut dyn Write,
    separator: &str,
    rows: usize,
    fill: impl Fn(&Block, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let mut skip = separator.len();
    for wave in report.body.blocks().chunks(WAVE) {
        let buffers = parallel::map(wave.len(), if rows > FEW_ROWS { 1 } else { WAVE }, |block| {
            let mut buffer = Vec::new();
            fill(&wave[block], &mut buffer).map(|()| buffer)
        });
        for buffer in buffers {
            let buffer = buffer?;
            if !buffer.is_empty() {
                out.write_all(&buffer[std::mem::take(&mut skip)..])?;
            }
        }
    }
    Ok(())
}
