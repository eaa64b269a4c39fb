//! What the pages say. python/tests/test_web.py drives them in a browser.

use regex::Regex;
use serde_json::{Value, json};

use crate::site::{PURPOSE, Site, claim};

/// The text of each place in the sources that a value is set beside.
fn cited(page: &str) -> Vec<&str> {
    let marks = Regex::new(r#"data-marks="[0-9 ]+">([^<]*)<"#).unwrap();
    marks.captures_iter(page).map(|found| found.get(1).unwrap().as_str()).collect()
}

#[test]
fn empty_pages_say_what_to_do() {
    let site = Site::new();
    for (path, advice) in [
        ("/review", "Nothing waits"),
        ("/episodes", "iwe start"),
        ("/pairs", "iwe step"),
        ("/economy", "economy:"),
        ("/flows", "workflows/"),
        ("/skills", "SKILL.md"),
    ] {
        assert!(site.page(path).contains(advice), "{path}");
    }
}

#[test]
fn a_value_is_set_beside_the_place_that_it_came_from() {
    ["\r\n", "\r"].into_iter().for_each(set_beside_lines_that_end_with);
}

fn set_beside_lines_that_end_with(end: &str) {
    let site = Site::new();
    let rows: String = (0..500).map(|at| format!("X-{at},2026-05-04,travel,其他,1{end}")).collect();
    let receipts = std::fs::read_to_string(site.path("materials/receipts.csv")).unwrap();
    let receipts = receipts
        .replace('\n', end)
        .replace("R-1,", &format!("{rows}R-1,"))
        .replace("Northline Rail", "北线铁路");
    site.write("materials/receipts.csv", format!("\u{feff}{receipts}"));
    site.edit("policies/claims.iwe", "for r in receipts if not", "for r in receipts if r.total > 1 and not");
    site.hold(&site.agent("ada"), &format!("北线铁路: {PURPOSE}"));
    // The review stands on the episode's snapshot.
    site.edit("materials/receipts.csv", "86.40", "99.99");

    let page = site.page("/review/e1");
    assert_eq!(cited(&page), ["R-1", "86.40"]);
    assert!(page.contains("<b>70</b> of 70"), "{page}");
    assert!(page.contains("receipts.csv:502:") && page.contains("X-499") && !page.contains("X-250"));
    let file = |query: &str| site.get(&site.owner, &format!("/review/e1/file?{query}"));
    let original = file("step=1&name=materials/receipts.csv");
    assert!(
        original.text.contains("86.40") && original.header("content-disposition").starts_with("attachment")
    );
    assert!(file("step=0&name=outputs/claims.yaml").text.contains("68.4"));
    assert_eq!(
        ["step=2&name=outputs/claims.yaml", "step=1&name=.iwe/store.db"].map(|query| file(query).status),
        [404; 2]
    );
    assert!(page.contains("1,200.50") && page.contains(">68.4</del>"));
}

#[test]
fn a_value_is_set_beside_its_cell() {
    let site = Site::new();
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet().set_name("五月").unwrap();
    sheet.write_row(2, 1, ["id", "issued_on", "category", "vendor", "total"]).unwrap();
    for (row, id, category, total) in
        [(3, "R-2", "meal", 142.0), (4, "R-1", "travel", 86.4), (5, "R-3", "equipment", 219.99)]
    {
        sheet
            .write_row(row, 1, [id, "2026-05-04", category, "Northline Rail"])
            .unwrap()
            .write(row, 5, total)
            .unwrap();
    }
    site.write("materials/receipts.xlsx", book.save_to_buffer().unwrap());
    site.edit("iwe.yaml", "receipts.csv", "receipts.xlsx");
    site.hold(&site.agent("ada"), PURPOSE);
    let page = site.page("/review/e1");
    assert_eq!(cited(&page), ["R-1", "86.4"]);
    assert!(page.contains("receipts.xlsx:五月!F5"));
}

#[test]
fn a_document_is_shown_as_it_reads() {
    let site = Site::new();
    site.edit(
        "iwe.yaml",
        "collections:",
        "collections:\n  memos: { framework: document, from: \"outputs/*.docx\", optional: true }",
    );
    site.write("materials/lease.txt", "The rent is 40.");
    site.write("tasks/memo.yaml", "- { id: memo, prompt: Write., subjects: { memos: [outputs/memo.docx] }, materials: [materials/lease.txt] }");
    let ada = site.agent("ada");
    site.post(&ada, "/api/episodes", json!({"task": "memo"})).json();
    site.post(
        &ada,
        "/api/episodes/e1/escalate",
        json!({"why": "unsure", "completion": "# 租约\n\nSign it.\n"}),
    )
    .json();
    let page = site.page("/review/e1");
    assert!(
        [">租约</h4>", ">Sign it.</p>", "The rent is 40."].iter().all(|text| page.contains(text)),
        "{page}"
    );
}

#[test]
fn flows_and_skills_are_drawn() {
    let site = Site::new();
    let stage = |id: &str, after: &str| {
        format!(
            "{{ id: {id}, after: [{after}], role: clerk, prompt: Go., deliverables: {{ claims: [C-{id}] }} }}"
        )
    };
    let stages = [stage("a", ""), stage("b", "a"), stage("c", "a"), stage("d", "b, c")].join(", ");
    site.write("workflows/w.yaml", format!("roles: {{ clerk: [ada] }}\nstages: [{stages}]"));
    site.printed(&["flow", "--start", "w"]);
    let page = site.page("/flows");
    for drawn in [r#""ready" x="0" y="0""#, r#""blocked" x="196" y="88""#, r#""blocked" x="392" y="0""#] {
        assert!(page.contains(drawn), "{drawn}");
    }

    let skill = |text: &str| {
        format!("---\nname: amounts\ndescription: Correct the claim for a ticket.\n---\n{text}\n")
    };
    site.write("skills/amounts/SKILL.md", skill("Copy the total."));
    site.write("fix.md", skill("Copy it exactly."));
    site.printed(&["skills", "--fix", "amounts", "--from", "fix.md", "--why", "it was vague"]);
    assert!(site.page("/skills").contains(">candidate<"));
    let page = site.page("/skills/amounts@2");
    assert!(
        ["fix from amounts@1", "+Copy it exactly.", "it was vague"].iter().all(|text| page.contains(text)),
        "{page}"
    );
}

#[test]
fn an_agents_markup_stays_text_on_every_page() {
    let site = Site::new();
    site.write("templates/claim.md", "---\neach: claims\n---\n{{ record.purpose }}\n");
    let (name, markup) = ("<blink>\"'a", "<blink x=\"1\">{{ 7 * 7 }}</blink>");
    let agent = site.agent(name);
    site.hold(&agent, &format!("{PURPOSE} {markup}"));
    site.post(&agent, &format!("/api/episodes/{}/escalate", site.start(&agent)), json!({"why": markup}))
        .json();
    site.post(&agent, "/api/costs", json!({"id": markup, "channel": "ocr_api", "amount": "1"})).json();
    let statement = "/economy/statement?agent=%3Cblink%3E%22%27a";
    for path in [
        "/review/e1",
        "/review/e2",
        "/review/e1/preview",
        "/episodes",
        "/episodes/e1",
        "/episodes/e2",
        "/pairs",
        "/economy",
        statement,
        "/workspace?q=%22%3E%3Cblink%3E",
    ] {
        let page = site.page(path);
        assert!(page.contains("&lt;blink") && !page.contains("<blink"), "{path}");
    }
    assert!(
        site.get(&site.owner, "/review/e1/preview").header("content-security-policy").contains("sandbox")
    );
}

#[test]
fn findings_are_searched_and_follow_the_files() {
    let site = Site::new();
    let version = || site.get(&site.owner, "/api/version").json();
    let before = version();
    site.page("/skills");
    assert!(!site.page("/workspace").contains("the claim is for") && before == version());
    site.edit("outputs/claims.yaml", "219.99", "2");
    assert_ne!(before, version());
    for (query, is_found) in [
        ("", true),
        ("q=CLAIM+IS", true),
        ("q=nothing", false),
        ("layer=hitl", false),
        ("rule=matches_receipt&layer=assertion", true),
        ("page=9", false),
    ] {
        assert_eq!(
            site.page(&format!("/workspace?{query}")).contains("the claim is for 2,"),
            is_found,
            "{query}"
        );
    }
    let records = site.page("/workspace/records?verdict=reject");
    assert!(records.contains(">C-3<") && !records.contains(">C-2<"));
}

#[test]
fn a_rules_record_counts_episodes_and_approvals() {
    let site = Site::new();
    let ada = site.agent("ada");
    site.decide(&site.owner, &site.hold(&ada, PURPOSE), "approve", 1).json();
    site.start(&ada);
    let (page, figures) = (site.page("/workspace/rules"), Regex::new("<dd>([0-9]+)").unwrap());
    let record = |rule: &str| {
        let section = page.split_once(&format!("id=\"rule-{rule}\"")).unwrap().1;
        figures.captures_iter(section).take(3).map(|found| found[1].to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(record("matches_receipt"), ["2", "1", "0"]);
    assert_eq!(record("large_claim"), ["2", "2", "1"]);
}

#[test]
fn the_page_and_the_export_agree_on_pairs() {
    let site = Site::new();
    let ada = site.agent("ada");
    let base = format!("/api/episodes/{}", site.start(&ada));
    site.post(&ada, &format!("{base}/step"), claim(86.4, "Train")).json();
    site.post(&ada, &format!("{base}/submit"), claim(86.4, PURPOSE)).json();
    let counts = || {
        let listed = site.get(&site.owner, "/api/pairs/recent").json();
        let kept =
            listed["pairs"].as_array().unwrap().iter().filter(|pair| pair["dropped_by"].is_null()).count();
        let exported = site.printed(&["pairs"]);
        assert_eq!(site.page("/api/pairs").trim(), exported);
        [kept, exported.lines().count()]
    };
    assert_eq!(counts(), [2, 2]);
    let first: Value = site.get(&site.owner, "/api/pairs/recent").json()["pairs"][0].take();
    let change = |method| {
        site.ask(&site.owner, &format!("{method} /api/pairs/dropped/{}", first["id"].as_str().unwrap()), "")
            .json()
    };
    change("PUT");
    assert_eq!(counts(), [1, 1]);
    assert!(
        !site.printed(&["pairs"]).contains("\"rules\":[\"matches_receipt\"]")
            && first["rules"][0] == "matches_receipt"
    );
    change("DELETE");
    assert_eq!(counts(), [2, 2]);
    site.decide(&site.owner, "e1", "reject", 2).json();
    assert_eq!(counts(), [0, 0]);
}
