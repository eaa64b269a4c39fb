//! Export and import.

use std::fs;

use iwe::skills::Proposal;

use super::{counting, refusal, shop, signed};
use crate::support::Sample;

/// A shop with a fixed skill, which is exported to `out/count`.
fn exported() -> Sample {
    let shop = shop()
        .skilled()
        .file("skills/count/scripts/run.sh", "#!/bin/sh\n")
        .file("skills/count/assets/a.bin", [0, 255]);
    let episode = shop.opened().start("c", "bot").unwrap().episode;
    shop.opened()
        .propose_skill(&Proposal::fix("count", counting("count", "Twice.")).from_episode(episode))
        .unwrap();
    shop.opened().approve_skill("count", &signed()).unwrap();
    assert_eq!(shop.opened().export_skill("count", shop.join("out")).unwrap(), shop.join("out/count"));
    shop
}

#[test]
fn a_skill_travels_with_its_files_and_lineage_and_arrives_as_a_candidate() {
    let (there, here) = (exported(), shop());
    assert!(refusal(there.opened().export_skill("count", there.join("out"))).ends_with("is there already"));
    for _ in 0..2 {
        let detail = here.opened().import_skill(there.join("out/count"), None).unwrap();
        assert_eq!(detail.version.id, there.opened().skill("count").unwrap().version.id);
        assert_eq!((detail.version.tasks, detail.version.episodes.len()), (vec!["c".to_owned()], 0));
        assert!(detail.diff.contains("-Go row by row.\n+Twice."), "{}", detail.diff);
        assert_eq!(here.listed(), ["count@1 retired written", "count@2 candidate fix"]);
    }
    assert!(here.offered().is_empty());
    assert!(refusal(here.opened().roll_back_skill("count@1", &signed())).contains("never been active"));

    here.opened().import_skill(there.join("out/count"), Some(&signed())).unwrap();
    assert_eq!(here.offered(), ["count"]);
    assert_eq!(fs::read(here.join("skills/count/assets/a.bin")).unwrap(), [0, 255]);
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_ne!(
            here.join("skills/count/scripts/run.sh").metadata().unwrap().permissions().mode() & 0o100,
            0
        );
    }
}

#[test]
fn an_edit_after_the_export_is_a_further_version_and_a_plain_folder_needs_no_lineage() {
    let (there, here) = (exported().edit("out/count/SKILL.md", "Twice", "Thrice"), shop());
    assert_eq!(here.opened().import_skill(there.join("out/count"), None).unwrap().lineage.len(), 2);
    let there = there.with_skill("plain", "Plain.", "Plain.");
    assert_eq!(
        here.opened().import_skill(there.join("skills/plain"), None).unwrap().version.label(),
        "plain@1"
    );
}

#[test]
fn an_unsound_folder_is_refused_and_leaves_nothing() {
    let here = shop();
    let import = |there: Sample| refusal(here.opened().import_skill(there.join("out/count"), None));
    assert!(import(exported().file("out/count/lineage.json", "{\n")).contains("at line 2"));
    assert!(
        import(exported().edit("out/count/lineage.json", "\"id\": \"", "\"id\": \"x"))
            .contains("not listed before")
    );
    assert!(
        import(exported().edit("out/count/lineage.json", "name: count", "name: ../up"))
            .contains("a skill's name")
    );
    assert!(import(exported().without("out/count/SKILL.md")).ends_with("has no SKILL.md"));
    let vast = exported();
    fs::File::create(vast.join("out/count/assets/vast")).unwrap().set_len(65 << 20).unwrap();
    assert!(import(vast).ends_with("is past the limit of 64 MiB"));
    #[cfg(unix)]
    {
        let linked = exported();
        std::os::unix::fs::symlink(linked.join("iwe.yaml"), linked.join("out/count/assets/link")).unwrap();
        assert!(import(linked).ends_with("assets/link` is a link or a special file"));
    }
    assert!(here.listed().is_empty());
}

#[test]
fn a_rejected_version_does_not_come_back_by_import() {
    let (there, here) = (exported(), shop());
    here.opened().import_skill(there.join("out/count"), None).unwrap();
    here.opened().reject_skill("count", &signed()).unwrap();
    let is_refused = |there: &Sample| {
        for approval in [None, Some(&signed())] {
            let refusal = refusal(here.opened().import_skill(there.join("out/count"), approval));
            assert_eq!(refusal, "this is the same as `count@2`, which is rejected");
        }
    };
    is_refused(&there);
    is_refused(&there.without("out/count/lineage.json").file("out/count/.skill-id", "0123456789abcdef"));
    assert_eq!(here.listed(), ["count@1 retired written", "count@2 rejected fix"]);
}
