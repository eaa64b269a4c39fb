//! Tokens, cookies, hosts and origins.

use serde_json::{Value, json};

use crate::site::{PURPOSE, Site, every_route};

fn is_public(line: &str) -> bool {
    ["/assets/", "/signin", "/signout", "/api/openapi.json"].iter().any(|path| line.contains(path))
}

#[test]
fn nothing_of_the_workspace_is_served_without_a_token() {
    let site = Site::new();
    site.hold(&site.agent("ada"), PURPOSE);
    for line in every_route().filter(|line| !is_public(line)) {
        for reply in [site.send(&line, &[], ""), site.ask("iwe_guess", &line, ""), site.ask("", &line, "")] {
            assert_eq!(reply.status, 401, "{line}");
            assert!(!reply.text.contains("claims"), "{line} names the workspace");
        }
    }
}

#[test]
fn an_agent_reaches_only_its_own() {
    let site = Site::new();
    let (ada, bo) = (site.agent("ada"), site.agent("bo"));
    site.hold(&ada, PURPOSE);
    site.post(&ada, "/api/costs", json!({"id": "k", "channel": "ocr_api", "amount": "0.731"})).json();
    let own = ["GET /api/me", "GET /api/tasks", "GET /api/episodes", "GET /api/balance"];
    for line in every_route().filter(|line| !is_public(line)) {
        let body = match line.rsplit('/').next().unwrap() {
            "escalate" | "send-back" => r#"{"why": "x"}"#,
            "skills" => r#"{"skill": "x", "said": "applied"}"#,
            "episodes" => r#"{"task": "claim-train", "agent": "ada"}"#,
            "costs" => r#"{"id": "x", "channel": "ocr_api", "amount": "1", "episode": "e1"}"#,
            _ => "",
        };
        let reply = site.ask(&bo, &line, body);
        let statuses = if own.contains(&line.as_str()) { [200, 200] } else { [403, 404] };
        assert!(statuses.contains(&reply.status), "{line}: {} {}", reply.status, reply.text);
        assert!(
            !reply.text.contains("Northline") && (body.contains("ada") || !reply.text.contains("ada")),
            "{line}"
        );
    }
    for path in ["/api/episodes", "/api/balance", "/api/statement"] {
        assert_eq!(site.get(&bo, &format!("{path}?agent=ada")).refusal(), "403 forbidden");
    }
    let own = site.post(&bo, "/api/costs", json!({"id": "k", "channel": "ocr_api", "amount": "1"}));
    assert_eq!(site.balance(&bo), "9");
    assert!(!own.text.contains("0.731") && !own.text.contains("ada"));
    assert_eq!(site.decide(&ada, "e1", "approve", 1).refusal(), "403 forbidden");
    assert_eq!(site.send(&format!("GET /signin?token={ada}"), &[], "").status, 401);
    assert_eq!(site.balance(&ada), "9.269");
}

#[test]
fn a_token_is_kept_hashed_and_revoked_at_once() {
    let site = Site::new();
    let (first, second, other) =
        (site.agent("ada"), site.agent("ada"), site.reviewer("财务", "finance lead"));
    for file in ["store.db", "store.db-wal"] {
        let bytes = std::fs::read(site.path(".iwe").join(file)).unwrap();
        assert!([&first, &site.owner].iter().all(|own| !String::from_utf8_lossy(&bytes).contains(&own[4..])));
    }
    let statuses = || [&first, &second, &other].map(|token| site.get(token, "/api/me").status);
    site.printed(&["token", "--revoke", "t1"]);
    assert_eq!(statuses(), [401, 200, 200]);
    site.printed(&["token", "--revoke", "ada"]);
    assert_eq!(statuses(), [401, 401, 200]);

    let listed: Value = serde_json::from_str(&site.printed(&["token", "--format", "json"])).unwrap();
    assert_eq!(listed["tokens"][2]["roles"], json!(["finance lead"]));
    assert!(listed["tokens"][0]["revoked_at"].is_string() && listed["tokens"][2]["revoked_at"].is_null());
    for wrong in [
        &["token", "--revoke", "nobody"][..],
        &["token", "--agent", " "],
        &["token", "--agent", "a", "--role", "b"],
    ] {
        assert_eq!(site.run(wrong).status.code(), Some(2), "{wrong:?}");
    }
}

#[test]
fn the_link_signs_in_by_a_cookie() {
    let site = Site::new();
    let link = site.send(&format!("GET /signin?token={}", site.owner), &[], "");
    assert_eq!((link.status, link.header("location")), (303, "/review"));
    let (cookie, rest) = link.header("set-cookie").split_once(';').unwrap();
    assert!(rest.contains("HttpOnly") && rest.contains("SameSite=Strict"));
    let page = site.send("GET /review", &[("cookie", &format!("other=1; {cookie}"))], "");
    assert!(page.text.contains("Nothing waits for review"));
    assert!(page.header("content-security-policy").contains("script-src 'self';"));

    let pasted = site.send("POST /signin", &[], &format!("token=+{}+", site.owner));
    assert_eq!(pasted.header("set-cookie"), link.header("set-cookie"));
    assert!(site.send("POST /signout", &[], "").header("set-cookie").contains("Max-Age=0"));
}

#[test]
fn other_sites_and_hosts_are_refused() {
    let site = Site::new();
    let bearer = format!("Bearer {}", site.owner);
    let with = |name, value| {
        site.send("POST /api/check", &[("authorization", &bearer), (name, value)], "").refusal()
    };
    for host in ["other.example", "localhost.other.example", "other.example@localhost", "192.0.2.1"] {
        assert_eq!(with("host", host), "403 foreign_host", "{host}");
    }
    for origin in ["https://other.example", "null", "http://127.0.0.1:1"] {
        assert_eq!(with("origin", origin), "403 cross_site", "{origin}");
    }
    for source in ["cross-site", "same-site"] {
        assert_eq!(with("sec-fetch-site", source), "403 cross_site");
    }
    for (name, value) in
        [("host", "localhost:1"), ("host", "[::1]"), ("host", "Desk.example"), ("origin", &site.url)]
    {
        assert_eq!(with(name, value), "200 -", "{value}");
    }
}

#[test]
fn no_path_leaves_its_folder() {
    let site = Site::new();
    let ada = site.agent("ada");
    let episode = site.start(&ada);
    for name in ["..%2F..%2F..%2Fstore.db", "..%2FBRIEF.md", "..%2F..%2F..%2F..%2Foutputs%2Fclaims.yaml"] {
        let path = format!("/api/episodes/{episode}/outputs/{name}");
        assert_eq!(site.get(&ada, &path).refusal(), "400 unknown_output");
        assert_eq!(site.ask(&ada, &format!("PUT {path}"), "x").refusal(), "400 unknown_output");
    }
    for name in ["outputs/claims.yaml", "iwe.yaml", ".iwe/store.db"] {
        assert_eq!(
            site.get(&ada, &format!("/api/episodes/{episode}/materials/{name}")).refusal(),
            "404 unknown_material"
        );
    }
    assert_eq!(site.send("GET /assets/..%2Fbase.html", &[], "").status, 404);
}
