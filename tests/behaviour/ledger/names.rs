//! The spellings of one name are one agent.

use iwe::Environment;
use iwe::review::{Action, Decision};

use super::{Books, refusal};

/// Case, a combining accent, full width, spaces, and an invisible character.
const SPELLINGS: [&str; 6] =
    ["josé k", "JOSÉ K", "Jose\u{301} K", "Ｊｏｓé\u{3000}Ｋ", " José  K ", "Jo\u{200b}sé K"];

fn benchmark() -> Books {
    Books::new().edit("iwe.yaml", "pay: once", "pay: each_agent")
}

#[test]
fn another_spelling_gets_no_second_payment_opening_balance_or_charge() {
    let mut books = benchmark();
    assert_eq!(books.work("a", "José K", "1", "accept"), "120.5 paid");
    for name in SPELLINGS {
        assert_eq!(
            books.work("a", name, "1", "accept"),
            "nothing paid: another episode was paid for the task"
        );
        books.spend("k", name, "1");
        assert_eq!(books.entries(name), ["opening 10", "payment 120.5", "cost 1"]);
        assert_eq!(books.environment.balance(name).unwrap().agent, "José K");
    }
    assert_eq!(books.work("a", "Jose K", "1", "accept"), "120.5 paid");
    assert_eq!(books.has("José K"), "129.5 / 0");
}

#[test]
fn another_spelling_neither_approves_its_own_work_nor_escapes_bankruptcy() {
    let mut books = Books::new();
    books.work("a", "José K", "1", "review");
    books.spend("k", "José K", "10");
    for name in SPELLINGS {
        let decision = Decision::new(Action::Approve, name);
        assert!(refusal(books.environment.decide("e1", &decision)).starts_with("own_work"), "{name}");
        assert!(refusal(books.environment.start("b", name)).starts_with("bankrupt"), "{name}");
    }
}

#[test]
fn spellings_from_two_stores_come_together_in_a_merge() {
    let mut books = benchmark();
    for (name, store) in [("ada", "far"), ("ADA", ".iwe")] {
        books.environment = Environment::new(books.market.path()).with_state(books.market.join(store));
        books.work("a", name, "1", "accept");
        books.spend("both", name, "1");
        books.spend(store, name, "2");
    }
    assert!(books.environment.merge(books.market.join("far")).unwrap().conflicts.is_empty());
    assert_eq!(books.has("ada"), "125.5 / 0");
    assert_eq!(books.environment.ledger().unwrap().agents.len(), 1);
}
