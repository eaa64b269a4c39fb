//! Folders that the store knows nothing of.

use std::fs;

use iwe::Environment;

use super::{Attempt, MENDED, office};

#[test]
fn work_outlasts_a_lost_store_whose_ids_are_given_out_again() {
    let other = office();
    drop(Attempt::new(&other, "b"));
    for is_merge in [false, true] {
        let office = office();
        Attempt::new(&office, "a").write(MENDED);
        fs::remove_file(office.join(".iwe/store.db")).unwrap();

        let mut environment = Environment::new(office.path());
        match is_merge {
            true => assert_eq!(environment.merge(other.path()).unwrap().added, 1),
            false => assert_eq!(environment.start("b", "script").unwrap().episode, "e1"),
        }
        let aside = fs::read_dir(office.join(".iwe/unclaimed")).unwrap().next().unwrap().unwrap().path();
        assert_eq!(fs::read_to_string(aside.join("e1/outputs/items.json")).unwrap(), MENDED);
        let own = fs::read_to_string(office.join(".iwe/episodes/e1/outputs/items.json")).unwrap();
        assert!(own.contains(r#""B""#) && !own.contains(r#""A""#), "{own}");
    }
}
