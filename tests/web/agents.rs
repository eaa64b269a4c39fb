//! An agent's loop, with no shared disk.

use serde_json::{Value, json};

use crate::site::{PURPOSE, Reply, Site, TWO_STAGES, claim};

#[test]
fn an_agent_reads_writes_steps_and_is_charged() {
    let site = Site::new();
    let ada = site.agent("ada");
    let base = format!("/api/episodes/{}", site.start(&ada));
    let text =
        |path: &str| site.get(&ada, &format!("{base}/{path}")).json()["text"].as_str().unwrap().to_owned();
    assert!(text("materials/materials/receipts.csv").contains("Northline Rail,86.40"));

    let mended = text("outputs/claims.yaml").replace("68.4", "86.4");
    site.ask(&ada, &format!("PUT {base}/outputs/claims.yaml"), &mended).json();
    let step = site.ask(&ada, &format!("POST {base}/step"), "").json();
    assert!(step["step"] == 1 && step["reward"].as_f64().unwrap() > 5.0, "{step}");

    let cost = json!({"id": "call-1", "channel": "search_api", "amount": 0.1, "episode": "e1"});
    let charged = [(); 2].map(|()| site.post(&ada, "/api/costs", cost.clone()).json());
    assert_eq!(
        charged.map(|each| json!([each["repeated"], each["balance"]])),
        [json!([false, "9.9"]), json!([true, "9.9"])]
    );

    let completion = claim(86.4, PURPOSE)["files"]["claims.yaml"].take();
    let end = site.post(&ada, &format!("{base}/submit"), json!({"completion": completion})).json();
    assert_eq!((&end["verdict"], &end["payment"]["amount"]), (&json!("review"), &json!("1200.5")));
    assert_eq!(site.post(&ada, &format!("{base}/step"), claim(1.0, "")).refusal(), "409 ended");

    let shown: Value =
        serde_json::from_str(&site.printed(&["show", "--episode", "e1", "--format", "json"])).unwrap();
    assert_eq!(site.get(&ada, &base).json(), shown);
}

#[test]
fn an_agent_is_told_no_path_or_command_of_the_server() {
    let site = Site::new();
    site.write("workflows/w.yaml", TWO_STAGES);
    site.write(
        "skills/amounts/SKILL.md",
        "---\nname: amounts\ndescription: Correct a train claim.\n---\nAdd up.",
    );
    site.write("skills/amounts/rates.txt", "1");
    let run: Value =
        serde_json::from_str(&site.printed(&["flow", "--start", "w", "--format", "json"])).unwrap();
    let run = run["run"].as_str().unwrap();
    let (ada, home) = (site.agent("ada"), site.path(""));
    let told = |reply: Reply| {
        let folder = home.to_str().unwrap().trim_end_matches(std::path::MAIN_SEPARATOR);
        assert!(!reply.text.contains(folder) && !reply.text.contains("`iwe "), "{}", reply.text);
        reply
    };
    let brief_of = |task: &str| {
        let started = told(site.post(&ada, "/api/episodes", json!({"task": task}))).json();
        let path = format!("/api/episodes/{}/brief", started["episode"].as_str().unwrap());
        assert_eq!(told(site.get(&ada, &path)).json()["brief"]["text"], started["brief"]);
        started["brief"].as_str().unwrap().to_owned()
    };
    let brief = brief_of("claim-train");
    for part in ["`/api/episodes/e1/`", "- `materials/receipts.csv`", "You have 5 steps", "Add up."] {
        assert!(brief.contains(part), "{part} in {brief}");
    }

    brief_of(&format!("{run}/a"));
    assert_eq!(site.post(&ada, "/api/episodes/e2/submit", json!({})).json()["verdict"], "accept");
    let brief = brief_of(&format!("{run}/b"));
    assert!(brief.contains("\n`inputs/claims.yaml`\n") && brief.contains("`POST send-back`"), "{brief}");
    assert!(site.get(&ada, "/api/episodes/e3/materials/inputs/claims.yaml").text.contains("Deskworks"));
    let back =
        |episode| site.post(&ada, &format!("/api/episodes/{episode}/send-back"), json!({"why": "thin"}));
    assert_eq!(back("e1").refusal(), "400 usage");
    assert_eq!(back("e3").json()["nodes"]["entries"][0]["why"], "thin");

    std::fs::remove_file(site.path("iwe.yaml")).unwrap();
    assert_eq!(told(site.get(&ada, "/api/tasks")).refusal(), "503 no_workspace");
    assert!(site.get(&site.owner, "/api/tasks").text.contains("iwe.yaml"));
}

#[test]
fn posted_records_are_judged_as_they_were_written() {
    let site = Site::new();
    let post = |outputs: String| {
        site.ask(&site.owner, "POST /api/check", &format!(r#"{{"outputs": {{{outputs}}}}}"#))
    };
    let records = r#"[{"id": "C-1", "id": "C-2"}]"#;
    let [listed, quoted] =
        [records, &json!(records).to_string()].map(|own| post(format!(r#""claims": {own}"#)).json());
    assert!(listed["findings"].as_array().unwrap().iter().any(|each| each["rule"] == "repeated_field"));
    assert_eq!(listed, quoted);
    assert_eq!(post(r#""claims": [], "claims": []"#.to_owned()).refusal(), "400 usage");
    assert_eq!(post(format!(r#""claims": {}"#, "[".repeat(100_000))).refusal(), "400 usage");
}

#[test]
fn clients_at_once_lose_no_step() {
    let site = Site::new();
    let tokens: Vec<_> = (0..12).map(|at| site.agent(&format!("agent-{at}"))).collect();
    std::thread::scope(|scope| {
        for token in &tokens {
            let site = &site;
            scope.spawn(move || {
                let base = format!("/api/episodes/{}", site.start(token));
                for step in 1..=4 {
                    assert_eq!(
                        site.post(token, &format!("{base}/step"), claim(step.into(), PURPOSE)).json()["step"],
                        step
                    );
                }
            });
        }
    });
    let listed = site.get(&site.owner, "/api/episodes").json();
    let steps: Vec<_> = listed["episodes"].as_array().unwrap().iter().map(|each| &each["steps"]).collect();
    assert_eq!(json!(steps), json!(vec![4; 12]));
}

#[test]
fn episodes_and_entries_come_in_pages() {
    let site = Site::new();
    let ada = site.agent("ada");
    for at in 0..52 {
        site.start(&ada);
        site.post(
            &ada,
            "/api/costs",
            json!({"id": format!("k{at}"), "channel": "ocr_api", "amount": "0.01"}),
        )
        .json();
    }
    let first = site.get(&ada, "/api/episodes").json();
    assert_eq!((&first["episodes"][0]["episode"], &first["next"]), (&json!("e52"), &json!("e3")));
    let rest = site.get(&ada, "/api/episodes?before=e3&task=claim-train").json();
    assert_eq!((rest["episodes"].as_array().unwrap().len(), &rest["next"]), (2, &Value::Null));

    assert!(site.page("/economy/statement?agent=ada").contains("before=4"));
    let oldest = site.page("/economy/statement?agent=ada&before=4");
    assert!(
        [">9.98<", ">9.99<", ">10.00<"].iter().all(|balance| oldest.contains(balance))
            && !oldest.contains(">9.97<")
    );
}
