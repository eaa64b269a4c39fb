//! What an episode starts from.

use std::fs::{self, File};

use iwe::Environment;
use iwe::reward::Scorer;

use super::{BROKEN, HALF_MENDED, MENDED, office};
use crate::support::many;

#[test]
fn a_starting_record_with_no_key_is_refused_wherever_it_could_be_a_subject() {
    let items = r#"[{"id": "A", "n": 0}, {"n": 5}]"#;
    for (subjects, is_refused) in [("'*'", true), ("[B]", true), ("[A]", false)] {
        for (start, folder) in [("", "outputs"), (", start: drafts", "drafts")] {
            let task = format!("- {{ id: t, prompt: Mend., subjects: {{ items: {subjects} }}{start} }}");
            let office = office().file("tasks/all.yaml", task).file(&format!("{folder}/items.json"), items);
            let started = Environment::new(office.path()).start("t", "script").map(drop);
            for result in [started, Scorer::new(&office.load()).map(drop)] {
                let refusal = result.map_or_else(|error| error.to_string(), |()| String::new());
                assert_eq!(
                    refusal.contains("items.json:1:23` has no key"),
                    is_refused,
                    "{subjects}: {refusal}"
                );
            }
        }
    }
}

#[test]
fn a_later_start_sees_every_change_even_one_that_keeps_the_size_and_the_date() {
    let task = "- { id: t, prompt: First., subjects: { items: [A] }, start: drafts, materials: [note.txt] }
- { id: last, prompt: Mend., subjects: { items: ['19999'] } }";
    let office = office()
        .items(&many(20_000, |at| format!(r#""t": "t{at}", "n": 0"#)))
        .file("tasks/all.yaml", task)
        .file("drafts/items.json", BROKEN)
        .file("note.txt", "");
    let mut environment = Environment::new(office.path());
    let mut start = |task| environment.start(task, "script");
    let quietly = |name: &str, from: &str, to: &str| {
        let path = office.join(name);
        let (text, date) = (fs::read_to_string(&path).unwrap(), path.metadata().unwrap().modified().unwrap());
        assert!(text.contains(from) && from.len() == to.len());
        fs::write(&path, text.replace(from, to)).unwrap();
        File::options().write(true).open(path).unwrap().set_modified(date).unwrap();
    };
    assert_eq!(["t", "last"].map(|task| start(task).unwrap().report.findings().count()), [2, 1]);
    quietly("outputs/items.json", r#""t19999", "n": 0"#, r#""t19999", "n": 1"#);
    assert_eq!(["t", "last"].map(|task| start(task).unwrap().report.findings().count()), [2, 0]);
    quietly("drafts/items.json", BROKEN, HALF_MENDED);
    quietly("tasks/all.yaml", "First.", "Later.");
    let started = start("t").unwrap();
    assert!(started.report.findings().count() == 1 && started.brief.contains("Later."));

    fs::write(office.join("drafts/items.json"), MENDED).unwrap();
    fs::remove_file(office.join("note.txt")).unwrap();
    assert!(start("t").unwrap_err().to_string().contains("there is no `note.txt`"));
}
