//! `iwe records`.

use serde_json::json;

use super::args::{Folder, Output};
use super::printer::aside;
use super::{Finished, Printer, load};
use crate::Error;
use crate::diagnostic::{one_line, plural};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    folder: Folder,
    /// The collection
    #[arg(long, value_name = "NAME")]
    collection: String,
    #[command(flatten)]
    pub output: Output,
}

impl Args {
    pub fn run(&self, printer: &mut Printer) -> Result<Finished, Error> {
        let workspace = load(&self.folder)?;
        let (records, [broken, unread]) =
            super::progress::waiting("reading", || workspace.records_and_omissions(&self.collection))?;
        let written = printer.result(json!({"collection": self.collection, "records": records}), |out| {
            records.iter().try_for_each(|record| writeln!(out, "{}", one_line(&record.to_string())))
        });
        for (count, noun) in [(broken, "broken record"), (unread, "unreadable part")] {
            if count > 0 {
                aside(format_args!("left out {}; `iwe check` says why", plural(count, noun)));
            }
        }
        Ok((0, written))
    }
}
