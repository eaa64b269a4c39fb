//! Runs the examples in the docs. `IWE_BLESS=1` rewrites the output that they show.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::Path;
use std::process::Command;

use iwe::{Inputs, Workspace};

/// A page's fenced blocks: the words after the fence, and the text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

fn write(path: &Path, text: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn copy_folder(from: &Path, to: &Path) {
    for entry in
        walkdir::WalkDir::new(from).into_iter().map(Result::unwrap).filter(|entry| entry.path().is_file())
    {
        write(&to.join(entry.path().strip_prefix(from).unwrap()), fs::read(entry.path()).unwrap());
    }
}

/// Follows a page as a reader would: a block that names a file is saved there, and a `console` block is run.
fn follow(path: &str) {
    let home = tempfile::tempdir().unwrap();
    copy_folder(Path::new("workspaces"), &home.path().join("workspaces"));
    let (page, mut folder) = (fs::read_to_string(path).unwrap(), home.path().to_owned());
    let (mut blessed, mut commands) = (page.clone(), 0);
    for (info, text) in blocks(&page) {
        if let Some((_, file)) = info.split_once(' ') {
            write(&folder.join(file), format!("{text}\n"));
        } else if info == "console" {
            let mut transcript = String::new();
            for line in text.lines().filter_map(|line| line.strip_prefix("$ ")) {
                transcript += &format!("$ {line}\n");
                commands += 1;
                if let Some(inner) = line.strip_prefix("cd ") {
                    folder.push(inner);
                    continue;
                }
                let quiet = line.strip_suffix(" > /dev/null");
                let mut command = Command::new(env!("CARGO_BIN_EXE_iwe"));
                let output = command
                    .args(quiet.unwrap_or(line).split(' ').skip(1))
                    .current_dir(&folder)
                    .env("NO_COLOR", "1")
                    .output()
                    .unwrap();
                let shown = if quiet.is_some() { Vec::new() } else { output.stdout };
                transcript += &String::from_utf8([output.stderr, shown].concat()).unwrap();
            }
            let transcript = transcript.trim_end();
            if std::env::var_os("IWE_BLESS").is_none() {
                assert_eq!(transcript, text, "in {path}");
            }
            blessed =
                blessed.replacen(&format!("console\n{text}\n```"), &format!("console\n{transcript}\n```"), 1);
        }
    }
    assert!(commands > 0, "{path} runs nothing");
    if blessed != page {
        fs::write(path, blessed).unwrap();
    }
}

#[test]
fn the_readme_shows_what_the_commands_print() {
    follow("README.md");
}

#[test]
fn each_page_shows_what_its_commands_print() {
    for page in fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()) {
        if fs::read_to_string(&page).is_ok_and(|text| text.contains("\n```console\n")) {
            follow(page.to_str().unwrap());
        }
    }
}

#[test]
fn each_example_of_the_language_loads_without_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    copy_folder(Path::new("benches/ict/workspace"), folder.path());
    let page = fs::read_to_string("docs/language.md").unwrap();
    assert!(blocks(&page).count() > 0);
    for (_, policy) in blocks(&page) {
        write(&folder.path().join("policies/filing.iwe"), policy);
        let workspace = Workspace::load(folder.path()).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(workspace.warnings(), []);
    }
}

#[test]
fn the_example_manifest_and_case_work_in_a_new_workspace() {
    let folder = tempfile::tempdir().unwrap();
    Workspace::init(folder.path()).unwrap();
    let page = fs::read_to_string("docs/workspace.md").unwrap();
    for (file, (_, text)) in ["iwe.yaml", "tests/claims.yaml"].into_iter().zip(blocks(&page)) {
        write(&folder.path().join(file), text);
    }
    let run = Workspace::load(folder.path()).unwrap().test(Inputs::new()).unwrap();
    assert!(matches!(&run.cases[..], [only] if only.passed), "{run:#?}");
}
