//! A workspace reads nothing outside its folder.

use crate::support::Sample;

#[track_caller]
fn assert_refused(sample: &Sample) {
    let codes: Vec<_> = sample.errors().iter().map(|error| error.code()).collect();
    assert!(codes.contains(&"outside_workspace"), "{codes:?}");
}

/// A workspace next to the one under test, and the relative path to it.
fn neighbour() -> (Sample, String) {
    let sample = Sample::new().policy("");
    let path = format!("../{}", sample.path().file_name().unwrap().display());
    (sample, path)
}

#[test]
fn a_path_that_leaves_is_refused() {
    let (other, relative) = neighbour();
    for folder in [other.path().display().to_string(), format!("materials/../{relative}"), relative] {
        for file in ["owners.csv", "*.csv"] {
            let from = format!("'{folder}/materials/{file}'");
            assert_refused(&Sample::new().edit("iwe.yaml", "materials/owners.csv", &from));
        }
    }
}

#[test]
fn a_reference_that_leaves_is_refused() {
    let (other, relative) = neighbour();
    let absolute = other.path().display().to_string();
    for folder in [format!("../{relative}"), format!("file://{absolute}"), absolute] {
        assert_refused(&Sample::new().with_v(&format!("{{ $ref: '{folder}/frameworks/owner.yaml' }}")));
    }
}

#[cfg(unix)]
mod links {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::{Sample, assert_refused, neighbour};

    #[test]
    fn a_link_that_leaves_is_refused() {
        let (other, _) = neighbour();
        let files = [
            "iwe.yaml",
            "frameworks/item.yaml",
            "policies/rules.iwe",
            "materials/owners.csv",
            "outputs/items.json",
        ];
        for name in files.into_iter().chain(["frameworks", "policies", "materials", "outputs"]) {
            let sample = Sample::new().policy("");
            fs::rename(sample.join(name), sample.join("moved")).unwrap();
            symlink(other.join(name), sample.join(name)).unwrap();
            assert_refused(&sample);
        }
    }

    #[test]
    fn a_link_that_a_glob_finds_is_refused() {
        let (other, _) = neighbour();
        for (link, target) in [("outputs/more.json", "outputs/items.json"), ("outputs/more", "outputs")] {
            let sample = Sample::new().edit("iwe.yaml", "outputs/items.json", "'outputs/**/*.json'");
            symlink(other.join(target), sample.join(link)).unwrap();
            assert_refused(&sample);
        }
    }

    #[test]
    fn a_link_that_stays_within_is_followed() {
        let sample = Sample::new().without("outputs/items.json").file("drafts/a.json", r#"[{"id": "A"}]"#);
        symlink("../drafts/a.json", sample.join("outputs/items.json")).unwrap();
        assert_eq!(sample.found(), [""; 0]);
    }
}
