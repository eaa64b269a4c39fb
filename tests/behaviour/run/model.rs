//! A scripted server as the model.

use std::process::Stdio;
use std::time::Duration;

use iwe::Environment;
use serde_json::json;

use super::{finish, item, iwe_run, priced_shop, rows, shop, wait_until};
use crate::judge::server::{Call, Response, Server};
use crate::support::{Run, Sample};

fn run(shop: &Sample, server: &Server, flags: &str) -> Run {
    finish(&mut iwe_run(shop, &format!("--model m {flags}"), &[("IWE_MODEL_URL", &server.url())]))
}

/// An answer to the task that was sent.
fn answer(call: &Call, n: i32) -> Response {
    Response::text(&item(&call.prompt()["Mend ".len()..][..1], n))
}

fn roles(call: &Call) -> String {
    let body = call.json();
    body["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|message| &message["role"].as_str().unwrap()[..1])
        .collect()
}

#[test]
fn a_model_drafts_mends_from_the_findings_and_is_charged_for_its_tokens() {
    let shop = priced_shop("10").file("materials/memo.txt", "Use seven.").edit(
        "tasks/all.yaml",
        "value: 3",
        "value: 3, materials: [materials/memo.txt]",
    );
    let cut = Response::message(json!({"content": "{\"id\": "}), "length");
    let server = Server::replying([cut, Response::text(&item("a", 0)), Response::text(&item("a", 7))]);
    let run = run(&shop, &server, "--task a --max-tokens 50");
    assert_eq!((run.code, &*run.stderr), (0, "a: accept after 4 steps\n"));
    let (summary, calls) = (run.json(), server.calls());
    let row = &summary["tasks"][0];
    assert_eq!(
        json!([row["cost"], row["input_tokens"], row["output_tokens"], row["payment"], summary["balance"]]),
        json!(["0.36", 300, 30, {"amount": "3", "status": "paid"}, "12.64"])
    );
    assert_eq!(calls.iter().map(roles).collect::<Vec<_>>(), ["u", "uau", "uau"]);
    assert!(calls[0].prompt().contains("Use seven.") && calls[0].json()["max_completion_tokens"] == 50);
    assert!(calls[1].prompt().contains("cut off"));
    assert!(calls[2].prompt().contains(&item("a", 0)) && calls[2].prompt().contains("error[positive] A"));
    assert!(Environment::new(shop.path()).verify().unwrap().ok);
}

#[test]
fn a_failure_of_the_server_takes_no_step_and_ends_no_episode() {
    let shop = priced_shop("10");
    for failure in [Response::error(503, "busy"), Response::error(401, ""), Response::error(400, "too long")]
    {
        let failed = run(&shop, &Server::replying([failure]), "--task a");
        assert_eq!((failed.code, rows(&failed.json())), (1, vec!["failed - 0".to_owned()]));
        assert!(failed.stderr.starts_with("a: failed: ") && failed.json()["spent"] == "0");
    }
    let empty = run(&shop, &Server::replying([Response::text("")]), "--task a").json();
    assert_eq!((rows(&empty), &empty["spent"]), (vec!["failed - 0".to_owned()], &json!("0.36")));

    let mended = run(&shop, &Server::new(|call| answer(call, 1)), "--task a");
    assert_eq!((mended.code, &mended.json()["tasks"][0]["episode"]), (0, &json!("e1")));
}

#[test]
fn a_tasks_documents_reach_the_model_once_and_as_text() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write(0, 0, "Use seven.").unwrap();
    let shop = shop()
        .file("materials/memo.xlsx", workbook.save_to_buffer().unwrap())
        .file("materials/old.txt", encoding_rs::GB18030.encode("请把数量改为七，并且在提交之前核对一遍。").0)
        .file("materials/plain.txt", "Not eight.")
        .edit(
            "tasks/all.yaml",
            "value: 3",
            "materials: [materials/memo.xlsx, materials/old.txt, materials/plain.txt]",
        );
    let server = Server::replying([Response::text(&item("a", 7))]);
    assert_eq!(run(&shop, &server, "--task a").code, 0);
    let prompt = server.calls()[0].prompt();
    for text in ["Use seven.", "请把数量改为七", "Not eight."] {
        assert_eq!(prompt.matches(text).count(), 1, "{prompt}");
    }
}

#[test]
fn a_model_is_not_set_a_file_that_no_reply_could_become() {
    for file in ["outputs/*.docx", "outputs/*.xlsx", "outputs/*.pdf"] {
        let memos = format!("collections:\n  memos: {{ framework: document, from: '{file}' }}");
        let shop = shop()
            .edit("iwe.yaml", "collections:", &memos)
            .file("tasks/memo.yaml", "- { id: memo, prompt: Write a memo., subjects: { memos: '*' } }");
        let server = Server::replying([Response::text("Done.")]);
        let run = run(&shop, &server, "--task memo");
        assert_eq!((run.code, server.calls().len()), (1, 0), "{file}: {}", run.stdout);
        assert_eq!(rows(&run.json()), ["failed - 0"]);
        assert!(run.stderr.contains(&format!("cannot be written to `{file}`")), "{}", run.stderr);
    }
}

#[test]
fn a_model_may_ask_for_a_person() {
    let server = Server::replying([Response::text(r#"{"escalate": "No figure is given."}"#)]);
    assert_eq!(rows(&run(&shop(), &server, "--task a").json()), ["done review 1"]);
}

#[test]
fn a_reply_that_leaves_no_room_to_mend_it_is_left_out() {
    let server = Server::new(|call| match (call.number, &*roles(call)) {
        (_, "uau") => Response::error(400, "over the context size"),
        (number, _) => answer(call, number as i32),
    });
    assert_eq!(rows(&run(&shop(), &server, "--task a").json()), ["done accept 3"]);
    assert!(server.calls()[2].prompt().contains("error[positive] A"));
}

#[test]
fn a_run_stops_at_its_budget_but_submits_what_it_has_paid_for() {
    let (shop, server) = (priced_shop("10"), Server::new(|call| answer(call, 1)));
    let run = run(&shop, &server, "--budget 0.24");
    assert_eq!(rows(&run.json()), ["done accept 2", "done accept 2", "not_started - 0", "not_started - 0"]);
    assert_eq!((run.code, &run.json()["stopped"], server.calls().len()), (0, &json!("budget"), 2));
}

#[test]
fn a_run_stops_at_bankruptcy_and_stays_stopped() {
    let (shop, server) = (priced_shop("0.2"), Server::new(|call| answer(call, 0)));
    for _ in 0..2 {
        let summary = run(&shop, &server, "--task a --task b").json();
        assert_eq!(rows(&summary), ["stopped - 2", "not_started - 0"]);
        assert_eq!(json!([summary["stopped"], summary["balance"]]), json!(["bankrupt", "-0.04"]));
    }
    assert_eq!(server.calls().len(), 2);
}

#[test]
fn a_server_that_counts_no_tokens_cannot_outrun_a_budget() {
    let server = Server::replying([Response::raw(200, json!({"choices": [{"message": {"content": "{}"}}]}))]);
    let run = run(&priced_shop("10"), &server, "--budget 5");
    assert_eq!((run.code, &run.json()["stopped"], server.calls().len()), (1, &json!("unmetered"), 1));
}

#[test]
fn a_reply_that_the_server_did_not_count_is_charged_by_its_length() {
    let text = item("a", 7);
    let server = Server::replying([Response::raw(200, json!({"choices": [{"message": {"content": text}}]}))]);
    let summary = run(&priced_shop("1000"), &server, "--task a").json();
    let (row, request) = (&summary["tasks"][0], server.calls()[0].json());
    let prompt = request["messages"][0]["content"].as_str().unwrap();
    let tokens = [prompt.len(), text.len()].map(|bytes| bytes.div_ceil(4));
    assert_eq!(json!([row["input_tokens"], row["output_tokens"]]), json!(tokens));
    assert!(row["cost"] != "0" && row["note"].to_string().contains("estimate"), "{row}");
}

#[test]
fn a_model_without_a_price_is_refused_before_any_call() {
    let server = Server::new(|call| answer(call, 1));
    let run = run(&priced_shop("10").edit("iwe.yaml", "{ m:", "{ other:"), &server, "");
    assert_eq!(
        (run.code, &run.json()["errors"][0]["code"], server.calls().len()),
        (2, &json!("unknown_model"), 0)
    );
}

#[test]
fn a_reply_that_was_saved_but_not_judged_is_neither_asked_for_nor_charged_again() {
    let shop = priced_shop("10");
    run(&shop, &Server::replying([Response::error(404, "")]), "--task a");
    let kept =
        json!({"key": "k", "model": "m", "input_tokens": 100, "output_tokens": 10, "text": item("a", 1)});
    let shop = shop.file(".iwe/episodes/e1/run/reply-1.json", kept.to_string());
    let cost = iwe::ledger::Cost::tokens("k", iwe::ledger::Payer::agent("bot"), "m", 100, 10);
    Environment::new(shop.path()).cost(cost.in_episode("e1")).unwrap();

    let server = Server::replying([Response::hang_up()]);
    let summary = run(&shop, &server, "--task a").json();
    assert_eq!((&summary["balance"], server.calls().len()), (&json!("12.88"), 0));
}

#[test]
fn a_call_that_was_under_way_at_a_kill_is_booked_to_the_workspace_as_an_estimate() {
    let shop = priced_shop("10");
    let slow = Server::new(|call| answer(call, 1).after(Duration::from_secs(20)));
    let mut command = iwe_run(&shop, "--model m --task a", &[("IWE_MODEL_URL", &slow.url())]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| !slow.calls().is_empty());
    child.kill().unwrap();
    child.wait().unwrap();

    let summary = run(&shop, &Server::new(|call| answer(call, 1)), "--task a --task b").json();
    assert_eq!(summary["balance"], "15.76");
    assert!(summary["tasks"][0]["note"].as_str().unwrap().contains("estimate"), "{summary}");
    let costs = Environment::new(shop.path()).workspace_costs().unwrap();
    let tokens: Vec<_> = costs.iter().map(|cost| cost.tokens.as_ref().unwrap().input).collect();
    assert_eq!(
        tokens,
        [slow.calls()[0].json()["messages"][0]["content"].as_str().unwrap().len().div_ceil(4) as u64]
    );
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_as_one_that_was_not() {
    let shop = priced_shop("10");
    let server =
        Server::new(|call| answer(call, i32::from(roles(call) == "uau")).after(Duration::from_millis(5)));
    let mut dice = fastrand::Rng::with_seed(6);
    for _ in 0..12 {
        let before = server.calls().len();
        let mut command = iwe_run(&shop, "--model m --jobs 2", &[("IWE_MODEL_URL", &server.url())]);
        let child =
            std::cell::RefCell::new(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        wait_until(|| server.calls().len() > before || child.borrow_mut().try_wait().unwrap().is_some());
        std::thread::sleep(Duration::from_millis(dice.u64(0..25)));
        child.borrow_mut().kill().unwrap();
        child.borrow_mut().wait().unwrap();
    }
    let summary = run(&shop, &server, "").json();
    assert!(rows(&summary).iter().all(|row| row.ends_with(" accept 3")), "{summary}");
    assert_eq!(summary["balance"], "21.04");
    let mut environment = Environment::new(shop.path());
    assert!(environment.episodes().unwrap().len() == 4 && environment.verify().unwrap().ok);
}
