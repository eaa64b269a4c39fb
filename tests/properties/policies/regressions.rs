//! Cases too rare for the default seeds to reach.

use iwe::{Inputs, Verdict};
use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn len_of_the_least_text_counts_its_characters() {
    let framework = json!({"type": "object", "required": ["id"], "properties": {"id": {"type": "string"}}});
    let policy = "assertion a {
        let least = min(q.id for q in things)
        require least != null and len(least) == 3
    }";
    let sandbox = Sandbox::new(&[("things", "from: outputs/things.json")], &framework, policy);
    let things = Inputs::new().json("things", r#"[{"id": "abc"}, {"id": "z"}]"#);
    assert_eq!(sandbox.load().unwrap().check_with(things).unwrap().verdict(), Verdict::Accept);
}
