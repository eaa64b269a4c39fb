//! What the fuzz targets share: a workspace to write into, and what must hold of every report.

use std::fs;
use std::path::{Path, PathBuf};

use iwe::{Format, Inputs, Location, Number, Report, Severity, Verdict, Workspace};

/// A copy of `fuzz/workspace`.
pub struct Scratch {
    folder: PathBuf,
    /// The file that holds its items.
    pub items: String,
}

impl Scratch {
    /// A copy for this target, whose items are in a file with this extension. The next run takes it over.
    pub fn new(target: &str, extension: &str) -> Self {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("workspace");
        let folder = std::env::temp_dir().join(format!("iwe-fuzz-{target}-{extension}"));
        for part in ["frameworks", "materials", "outputs", "policies", "tasks"] {
            fs::create_dir_all(folder.join(part)).unwrap();
            for file in fs::read_dir(source.join(part)).unwrap().map(Result::unwrap) {
                fs::copy(file.path(), folder.join(part).join(file.file_name())).unwrap();
            }
        }
        let scratch = Self { folder, items: format!("outputs/items.{extension}") };
        let manifest = fs::read_to_string(source.join("iwe.yaml")).unwrap();
        scratch.write("iwe.yaml", manifest.replace("outputs/items.json", &scratch.items).as_bytes());
        scratch
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.folder.join(name), bytes).unwrap();
    }

    pub fn load(&self) -> Result<Workspace, iwe::Error> {
        Workspace::load(&self.folder)
    }
}

/// A workspace that is loaded once, and is given one file of items after another.
pub struct Reader {
    scratch: Scratch,
    pub workspace: Workspace,
}

impl Reader {
    pub fn new(target: &str, extension: &str) -> Self {
        let scratch = Scratch::new(target, extension);
        Self { workspace: scratch.load().unwrap(), scratch }
    }

    /// Whatever an output holds, it gives a report and no error.
    pub fn check(&self, bytes: &[u8]) -> Report {
        self.scratch.write(&self.scratch.items, bytes);
        sound_report(&self.workspace)
    }
}

pub fn inputs() -> Inputs {
    Inputs::new().today("2026-05-01".parse().unwrap())
}

pub fn json(report: &Report) -> String {
    serde_json::to_string(report).unwrap()
}

/// A check whose figures are in range, which can be drawn, and which a checker that keeps every field repeats.
pub fn sound_report(workspace: &Workspace) -> Report {
    let report = workspace.check_with(inputs()).unwrap();
    assert!(Number::ZERO <= report.points() && report.points() <= report.max_points(), "{report:?}");
    assert_eq!(report.verdict() == Verdict::Reject, report.count(Severity::Error) > 0);
    let errors = report.findings().filter(|finding| finding.severity == Severity::Error);
    assert_eq!(errors.count(), report.count(Severity::Error));
    report.write(Format::Human { color: false }, std::io::sink()).unwrap();
    assert_eq!(json(&report), json(workspace.checker_with(inputs()).unwrap().report()));
    report
}

/// Only UTF-8 whose lines end in line feeds is looked at, since the lines of other bytes depend on their reader.
pub fn assert_lies_in(at: &Location, bytes: &[u8]) {
    let Some(text) = str::from_utf8(bytes).ok().filter(|text| !text.replace("\r\n", "").contains('\r'))
    else {
        return;
    };
    // What is missing at the end of a line is marked one column wide.
    for (line, column) in [(at.line, at.column - 1), (at.end_line, at.end_column.saturating_sub(2))] {
        let line = text.split('\n').nth(line as usize - 1);
        assert!(line.is_some_and(|line| column as usize <= line.chars().count()), "{at:?} is outside");
    }
}
