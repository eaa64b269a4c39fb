//! A folder imports only from its own row of the code map and the rows above it.

#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// The parts of `std` that reach outside the process.
const OUTSIDE_WORLD: [&str; 5] = ["env", "fs", "net", "process", "time"];

struct Map {
    rows: Vec<&'static str>,
    /// By module, and by each name that the crate's root exports from one.
    row_of: BTreeMap<&'static str, usize>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The names that follow `prefix` in a path, or that start the paths in braces after it.
fn names_after<'c>(prefix: &str, code: &'c str) -> Vec<&'c str> {
    let paths = |rest: &'c str| match rest.strip_prefix('{') {
        Some(list) => list.split(';').take(1).flat_map(|list| list.split(',')).collect(),
        None => vec![rest],
    };
    code.split(prefix).skip(1).flat_map(paths).filter_map(|path| words(path).next()).collect()
}

impl Map {
    fn read() -> Self {
        let (mut rows, mut row_of) = (Vec::new(), BTreeMap::new());
        let lines = include_str!("../docs/code-map.md").lines();
        for line in lines.skip_while(|line| !line.starts_with("| values")).take_while(|line| !line.is_empty())
        {
            let cells: Vec<_> = line.split('|').collect();
            rows.extend(words(cells[1]));
            row_of.extend(words(cells[2]).map(|module| (module, rows.len() - 1)));
        }
        for export in include_str!("../src/lib.rs").split("pub use ").skip(1) {
            let mut names = words(export.split(';').next().unwrap());
            let row = row_of[names.next().unwrap()];
            row_of.extend(names.map(|name| (name, row)));
        }
        Self { rows, row_of }
    }

    /// `module` is the file's path from the crate's root.
    fn breaches(&self, module: &[&str], source: &str) -> Vec<String> {
        let Some(&own) = self.row_of.get(module[0]) else { return vec!["is in no row".to_owned()] };
        let lines = source.split("#[cfg(test)]\nmod ").take(1).flat_map(str::lines);
        let code: String = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        let row = |name| self.rows.iter().position(|row| *row == name).unwrap();

        let mut wrong =
            [names_after("crate::", &code), names_after(&"super::".repeat(module.len()), &code)].concat();
        wrong.retain(|name| self.row_of.get(name).is_some_and(|row| *row > own));
        if own < row("files") {
            wrong.extend(names_after("std::", &code).into_iter().filter(|name| OUTSIDE_WORLD.contains(name)));
            wrong.extend(code.contains("::now()").then_some("now"));
        }
        wrong.extend((own != row("history") && code.contains("rusqlite")).then_some("rusqlite"));
        wrong.into_iter().map(|name| format!("uses `{name}`")).collect()
    }
}

#[test]
fn imports_follow_the_rows() {
    let (map, src) = (Map::read(), Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let mut breaches = Vec::new();
    for file in WalkDir::new(&src).into_iter().map(|entry| entry.unwrap().into_path()) {
        let name = file.strip_prefix(&src).unwrap().with_extension("");
        let module: Vec<_> =
            name.iter().map(|part| part.to_str().unwrap()).filter(|part| *part != "mod").collect();
        if file.extension().is_some_and(|extension| extension == "rs")
            && module != ["lib"]
            && module != ["main"]
        {
            let found = map.breaches(&module, &fs::read_to_string(&file).unwrap());
            breaches.extend(found.into_iter().map(|breach| format!("{} {breach}", file.display())));
        }
    }
    assert!(breaches.is_empty(), "{}", breaches.join("\n"));
}

#[test]
fn a_breach_is_seen_however_it_is_spelled() {
    let map = Map::read();
    for (module, source, breach) in [
        (&["render", "plan"][..], "use crate::store::Store;", "uses `store`"),
        (&["render", "plan"], "use crate::{Error,\n    State};", "uses `State`"),
        (&["render", "plan"], "let id = super::super::episode::now();", "uses `episode`"),
        (&["engine"], "use std::{mem, fs};", "uses `fs`"),
        (&["engine"], "let today = jiff::Zoned::now();", "uses `now`"),
        (&["cli"], "rusqlite::version()", "uses `rusqlite`"),
        (&["unheard_of"], "", "is in no row"),
    ] {
        assert_eq!(map.breaches(module, source), [breach]);
    }
}
