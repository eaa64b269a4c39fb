//! Servers that fail.

use std::sync::{Arc, Barrier};
use std::time::{Duration, Instant};

use iwe::judge::Judge;
use iwe::model::Client;
use serde_json::json;

use super::server::{Response, Server};
use super::{about, ask, given, outcome};
use crate::support::table;

fn fine() -> Response {
    Response::verdict(true, "Fine.")
}

#[test]
fn a_passing_failure_is_retried_twice() {
    let failures = [408, 409, 429, 500, 503].map(|status| Response::error(status, "busy"));
    for failure in
        failures.into_iter().chain([Response::hang_up(), fine().broken_off(), Response::raw(200, "<p>")])
    {
        assert_eq!(given([failure.clone(), failure, fine()]), "true: Fine. (3)");
    }
}

#[test]
fn a_lasting_failure_is_named() {
    let long = "the text is too long for the model: it answered";
    let rows = [
        (Response::error(503, "busy"), "it answered 503: busy (3)"),
        (Response::error(503, "busy").header("x-should-retry", "false"), "it answered 503: busy (1)"),
        (Response::error(404, "no such model"), "it answered 404: no such model (1)"),
        (Response::error(400, "odd").header("x-should-retry", "true"), "it answered 400: odd (3)"),
        (Response::raw(502, "<html>"), "it answered 502 (3)"),
        (
            Response::error(200, "no credit"),
            "it sent something other than one chat completion: no credit (3)",
        ),
        (Response::raw(200, r#"{"choices": []}"#), "it sent something other than one chat completion (3)"),
        (Response::raw(200, " ".repeat((16 << 20) + 1)), "it sent a reply of over 16 MiB (3)"),
        (Response::error(400, "over the Context Size"), &format!("{long} 400: over the Context Size (1)")),
        (Response::raw(400, r#"{"error": {"code": "context_length_exceeded"}}"#), &format!("{long} 400 (1)")),
        (Response::raw(413, ""), &format!("{long} 413 (1)")),
    ];
    table(&rows, |response| given([response.clone()]));
    assert!(given([Response::hang_up()]).starts_with("it cannot be reached: "));
}

#[test]
fn a_late_reply_is_no_answer() {
    let server = Server::replying([fine().after(Duration::from_secs(30))]);
    let reply = ask(server.client().with_timeout(Duration::from_millis(200)));
    assert!(outcome(&server, reply).starts_with("it gave no reply within 0.2 s"));
}

#[test]
fn the_wait_that_a_server_asks_for_is_kept_unless_it_is_over_two_minutes() {
    let busy = |name, value| Response::error(429, "slow down").header(name, value);
    for asked in [busy("retry-after", "0.3"), busy("retry-after-ms", "300").header("retry-after", "500")] {
        let began = Instant::now();
        assert_eq!(given([asked, fine()]), "true: Fine. (2)");
        assert!(began.elapsed() >= Duration::from_millis(300));
    }
    let (given_up, retried) = ("it answered 429: slow down (1)", "true: Fine. (2)");
    let rows = [
        ("121", given_up),
        ("1e999", given_up),
        ("Fri, 01 Jan 2100 00:00:00 GMT", given_up),
        ("Sat, 01 Jan 2000 00:00:00 GMT", retried),
        ("-5", retried),
        ("NaN", retried),
        ("soon", retried),
    ];
    table(&rows, |value| given([busy("retry-after", value), fine()]));
}

#[test]
fn long_work_is_sent_whole_or_not_at_all() {
    let server = Server::replying([fine()]);
    let (judge, work) = (server.judge(&["m"]), "word ".repeat(40_000));
    assert!(judge.ask("m", &about(&work)).answer.is_ok());
    assert!(server.calls()[0].prompt().contains(&work));

    let why = judge.ask("m", &about(&"w".repeat(8 << 20))).answer.unwrap_err();
    assert!(why.starts_with("the text is too long") && why.ends_with("the limit is 8 MiB"), "{why}");
    assert_eq!(server.calls().len(), 1);
}

#[test]
fn one_judge_serves_several_threads_at_once() {
    let all_here = Arc::new(Barrier::new(3));
    let server = Server::new(move |_| {
        all_here.wait();
        fine()
    });
    let judge = server.judge(&["m"]);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| judge.ask("m", &about("Work.")).answer.unwrap());
        }
    });
    assert_eq!(server.peak(), 3);
}

#[test]
fn an_address_is_taken_as_people_paste_it() {
    let rows = [
        ("/ \n", "/v1/chat/completions"),
        ("/chat/completions", "/v1/chat/completions"),
        ("/?api-version=1", "/v1/chat/completions?api-version=1"),
    ];
    table(&rows, |ending| {
        let server = Server::replying([fine()]);
        ask(Client::new(&format!("{}{ending}", server.url()), None).unwrap());
        server.calls()[0].path.clone()
    });
}

#[test]
fn a_verdict_on_a_prompt_that_the_server_cut_is_no_answer() {
    let (english, chinese) = ("word ".repeat(5000), "预算".repeat(7500));
    for (text, counted, is_cut) in [
        (&english, 4096, true),
        (&english, 5400, false),
        (&english, 0, false),
        (&english, 40, false),
        (&chinese, 4096, true),
        (&chinese, 7500, false),
    ] {
        let choice = json!({"message": {"content": r#"{"reason": "Fine.", "met": true}"#}});
        let body = json!({"choices": [choice], "usage": {"prompt_tokens": counted}});
        let server = Server::replying([Response::raw(200, body)]);
        let reply = server.judge(&["m"]).ask("m", &about(text));
        let is_estimated = counted == 0 && reply.input_tokens > text.len() as u64 / 4;
        assert!(is_estimated || reply.input_tokens == counted.max(1));
        let expected = match is_cut {
            true => "the text is too long for the model: it read 4096 tokens of at least 5",
            false => "true: Fine. (1)",
        };
        let said = outcome(&server, reply);
        assert!(said.starts_with(expected), "{said}");
    }
}
