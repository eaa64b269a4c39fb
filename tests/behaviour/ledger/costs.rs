//! Costs, their keys and their reversal.

use iwe::ledger::{Channel, Cost, Payer};

use super::{Books, number, refusal, search};
use crate::support::table;

fn tokens(key: &str, model: &str, input: u64, output: u64) -> Cost {
    Cost::tokens(key, Payer::agent("ada"), model, input, output)
}

#[test]
fn tokens_are_priced_by_the_million_and_rounded_half_away_from_zero() {
    let rows = [
        (("small-1.5", 4_584_387, 520_092), "3.0723315"),
        (("small-1.5", 0, 0), "0"),
        (("tiny", 1, 7), "0.000000001"),
        (("tiny", 5, 0), "0.000000003"),
    ];
    table(&rows, |(model, input, output)| {
        Books::new().environment.cost(tokens("k", model, *input, *output)).unwrap().amount.to_string()
    });
}

#[test]
fn a_repeat_changes_nothing_even_after_the_price_has() {
    let mut books = Books::new();
    let costs = [search("one", "ada", "0.250"), tokens("two", "small-1.5", 1_000_000, 0)];
    assert!(books.environment.costs(costs.clone()).unwrap().iter().all(|charged| !charged.repeated));
    let mut books = books.edit("iwe.yaml", "input: 0.5", "input: 9");
    assert!(books.environment.costs(costs).unwrap().iter().all(|charged| charged.repeated));
    assert_eq!(books.entries("ada"), ["opening 10", "cost 0.25", "cost 0.5"]);
    assert_eq!(books.has("ada"), "9.25 / 0");
}

#[test]
fn a_bad_cost_is_refused_and_changes_nothing() {
    const TAKEN: &str = "key_taken: the key `used` was used for another cost: 1 to `ada` for search_api";
    let mut books = Books::new();
    books.start("a", "ada");
    books.spend("used", "ada", "1");
    let rows = [
        (search("k", "new", "-0.01"), "amount: the amount `-0.01` must not be negative"),
        (search("k", "new", "1e-10"), "amount: the amount `0.0000000001` must have no more than nine places"),
        (search("k", "new", "1e15"), "amount: the amount `1000000000000000` must be under 10^15"),
        (tokens("k", "large", 1, 1), "unknown_model: the model `large` has no price"),
        (tokens("k", "tiny", u64::MAX, 1), "amount: there are too many tokens to count"),
        (search(" ", "new", "1"), "usage: a cost's key is one line of 1 to 200 characters"),
        (search("k", "", "1"), "usage: an agent's name is one line of 1 to 200 characters"),
        (search("k", "new", "1").in_episode("e1"), "other_agent: episode e1 is by `ada`, not `new`"),
        (search("k", "ada", "1").in_episode("e2"), "unknown_episode: there is no episode `e2`"),
        (search("used", "ada", "2"), TAKEN),
        (search("used", "ADA", "2"), TAKEN),
        (search("k", "\u{200b}", "1"), "usage: an agent's name is one line of 1 to 200 characters"),
        (search("used", "ada", "1").in_episode("e1"), TAKEN),
        (Cost::amount("used", Payer::agent("ada"), Channel::OcrApi, number("1")), TAKEN),
    ];
    for (cost, expected) in rows {
        assert_eq!(refusal(books.environment.cost(cost.clone())), expected);
        assert_eq!(refusal(books.environment.costs([search("good", "ada", "1"), cost])), expected);
    }
    let verified = books.environment.verify().unwrap();
    assert_eq!((verified.ok, verified.entries, verified.ledger.agents.len()), (true, 2, 1));
}

#[test]
fn a_cost_is_reversed_once_by_a_new_entry() {
    let mut books = Books::new();
    books.spend("k", "ada", "4");
    assert!(refusal(books.environment.reverse_cost("k", " ")).starts_with("usage"));
    assert_eq!(refusal(books.environment.reverse_cost("j", "Typo.")), "unknown_cost: there is no cost `j`");
    assert_eq!(books.environment.reverse_cost("k", "Typo.").unwrap().balance, number("10"));
    assert!(refusal(books.environment.reverse_cost("k", "Typo.")).starts_with("reversed"));
    books.spend("k", "ada", "4");
    assert_eq!(books.entries("ada"), ["opening 10", "cost 4", "reversal 4"]);
    assert_eq!(books.has("ada"), "10 / 0");
    assert_eq!(books.environment.balance("ada").unwrap().costs[&Channel::SearchApi], number("0"));
}

#[test]
fn one_payers_key_keeps_no_others_cost_out_of_the_books() {
    let mut books = Books::new();
    books.spend("k", "ada", "1");
    books.spend("k", "bo", "2");
    let ambiguous = refusal(books.environment.reverse_cost("k", "Typo."));
    assert_eq!(ambiguous, "ambiguous: `ada` and `bo` both have a cost `k`");
    books.environment.cost(Cost::amount("k", Payer::Workspace, Channel::SearchApi, number("3"))).unwrap();
    assert_eq!([books.has("ada"), books.has("bo")], ["9 / 0", "8 / 0"]);

    books.environment.reverse_cost_of(&Payer::agent("Bo"), "k", "Typo.").unwrap();
    assert_eq!([books.has("ada"), books.has("bo")], ["9 / 0", "10 / 0"]);
    assert_eq!(books.environment.ledger().unwrap().workspace_cost, number("3"));
}

#[test]
fn the_workspace_pays_its_own_costs() {
    let mut books = Books::new();
    books.start("a", "ada");
    let cost = Cost::tokens("judge-1", Payer::Workspace, "small-1.5", 2000, 100).in_episode("e1");
    assert_eq!(books.environment.cost(cost).unwrap().agent, None);
    assert_eq!(books.has("ada"), "10 / 0");
    let ledger = books.environment.ledger().unwrap();
    assert_eq!((ledger.agents.len(), ledger.workspace_cost), (1, number("0.00115")));
    assert_eq!(books.environment.workspace_costs().unwrap()[0].key.as_deref(), Some("judge-1"));
    assert!(refusal(books.environment.balance("")).starts_with("unknown_agent"));
}

#[test]
fn sums_stay_exact_past_machine_integers() {
    let mut books = Books::new();
    let costs = (0..1000).map(|n| search(&n.to_string(), "ada", "999999999999999.999999999"));
    books.environment.costs(costs).unwrap();
    assert_eq!(books.has("ada"), "-999999999999999989.999999 / 0");
}
