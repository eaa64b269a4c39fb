//! `/api/openapi.json`, held against the routes and their replies.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::site::{PURPOSE, Site, TWO_STAGES, claim};

#[track_caller]
fn hold_to(description: &Value, schema: &Value, value: &Value, what: &str) {
    assert!(schema.is_object(), "{what} is not described");
    let mut schema = schema.clone();
    schema["components"] = description["components"].clone();
    let validator = jsonschema::validator_for(&schema).unwrap();
    let errors: Vec<_> = validator.iter_errors(value).map(|error| error.to_string()).collect();
    assert!(errors.is_empty(), "{what}: {errors:?}");
}

#[test]
fn every_operation_is_described_and_answers_as_described() {
    let site = Site::new();
    site.write(
        "skills/amounts/SKILL.md",
        "---\nname: amounts\ndescription: Correct the claim for a ticket.\n---\nCopy the total.\n",
    );
    site.write("workflows/w.yaml", TWO_STAGES);
    let run: Value =
        serde_json::from_str(&site.printed(&["flow", "--start", "w", "--format", "json"])).unwrap();
    let (ada, lead) = (site.agent("ada"), site.reviewer("lead", "finance lead"));
    let description = site.send("GET /api/openapi.json", &[], "").json();
    let (mut used, none) = (BTreeSet::new(), Value::Null);

    let mut call = |line: &str, names: &[&str], body: &Value| {
        let (method, path) = line.split_once(' ').unwrap();
        let operation = &description["paths"][path][method.to_lowercase()];
        let mut names = names.iter();
        let parts: Vec<_> = path
            .split('/')
            .map(|part| if part.starts_with('{') { names.next().unwrap() } else { part })
            .collect();
        let (filled, tags) = (
            format!("{method} {}", parts.join("/")),
            operation["tags"].as_array().cloned().unwrap_or_default(),
        );
        let text = body
            .as_str()
            .map_or_else(|| if body.is_null() { String::new() } else { body.to_string() }, str::to_owned);
        if body.is_object() {
            hold_to(
                &description,
                &operation["requestBody"]["content"]["application/json"]["schema"],
                body,
                line,
            );
        }
        let (token, other) = if tags.contains(&json!("agent")) { (&ada, &lead) } else { (&lead, &ada) };
        if tags.len() == 1 {
            let refused = site.ask(other, &filled, &text);
            assert_eq!(refused.refusal(), "403 forbidden", "{line}");
            hold_to(
                &description,
                &description["components"]["schemas"]["Errors"],
                &serde_json::from_str(&refused.text).unwrap(),
                line,
            );
        }
        let reply = site.ask(token, &filled, &text);
        let schema = &operation["responses"][reply.status.to_string()]["content"]
            [reply.header("content-type")]["schema"];
        let value = if schema["type"] == "string" { json!(reply.text) } else { reply.json() };
        hold_to(&description, schema, &value, line);
        used.insert(line.to_owned());
        value
    };
    let (episode, own, file) = ("/api/episodes/{episode}", &["e1"][..], &["e1", "claims.yaml"][..]);
    let on = |method: &str, rest: &str| format!("{method} {episode}{rest}");
    call("POST /api/episodes", &[], &json!({"task": "claim-train"}));
    call(&on("GET", "/outputs/{file}"), file, &none);
    call(&on("DELETE", "/outputs/{file}"), file, &none);
    call(&on("PUT", "/outputs/{file}"), file, &json!("[]"));
    call(&on("GET", "/materials/{file}"), &["e1", "materials/receipts.csv"], &none);
    call(&on("POST", "/check"), own, &json!({}));
    call(&on("POST", "/skills"), own, &json!({"skill": "amounts", "said": "fell_back"}));
    call(&on("POST", "/step"), own, &claim(1.0, "Train"));
    call(&on("POST", "/submit"), own, &claim(86.4, PURPOSE));
    call("POST /api/costs", &[], &json!({"id": "k", "channel": "ocr_api", "amount": "0.5"}));
    for rest in ["", "/brief", "/materials", "/outputs"] {
        call(&on("GET", rest), own, &none);
    }
    for name in
        "openapi.json me version check tasks episodes balance statement leaderboard reviews pairs".split(' ')
    {
        call(&format!("GET /api/{name}"), &[], &none);
    }
    assert_eq!(call("POST /api/check", &[], &json!({"outputs": {"claims": []}}))["verdict"], "reject");
    let pair = call("GET /api/pairs/recent", &[], &none)["pairs"][0]["id"].take();
    call("PUT /api/pairs/dropped/{pair}", &[pair.as_str().unwrap()], &none);
    call("DELETE /api/pairs/dropped/{pair}", &[pair.as_str().unwrap()], &none);
    call("GET /api/reviews/{episode}", own, &none);
    call("POST /api/reviews/{episode}", own, &json!({"decision": "revise", "step": 2}));
    call(&on("POST", "/escalate"), own, &json!({"why": "unsure"}));
    let run = run["run"].as_str().unwrap();
    call("POST /api/episodes", &[], &json!({"task": format!("{run}/a")}));
    call(&on("POST", "/submit"), &["e2"], &json!({}));
    call("POST /api/episodes", &[], &json!({"task": format!("{run}/b")}));
    call(&on("POST", "/send-back"), &["e3"], &json!({"why": "thin"}));
    call("GET /api/runs/{run}", &[run], &none);

    let routes = iwe::web::operations().filter(|(_, path)| path.starts_with("/api"));
    assert_eq!(used, routes.map(|(method, path)| format!("{method} {path}")).collect());
    let described =
        description["paths"].as_object().unwrap().values().map(|path| path.as_object().unwrap().len());
    assert_eq!(described.sum::<usize>(), used.len());
}
