//! A search among more texts than it sifts at once, and among long ones, against comparing a sample with them all.

use std::collections::BTreeSet;

use iwe::Inputs;
use serde_json::{Value as Json, json};

use super::naive::similarity::fraction;
use crate::dice::{Dice, for_cases};
use crate::sandbox::Sandbox;

#[test]
fn a_search_among_many_short_texts_finds_all_that_are_alike_in_order() {
    for_cases(1, |dice| search(dice, 11_000, (4, 12), 12));
}

#[test]
fn a_search_among_long_texts_finds_all_that_are_alike_in_order() {
    for_cases(6, |dice| search(dice, 30, (20, 700), 8));
}

fn search(dice: &mut Dice, count: usize, (shortest, longest): (usize, usize), samples: usize) {
    let letters: Vec<_> = "abcdefghijklmnop运费发票".chars().take(dice.between(16, 20)).collect();
    let mut texts: Vec<Vec<char>> = Vec::new();
    while texts.len() < count {
        let mut text = dice.several(shortest, longest, |dice| dice.pick(&letters));
        if dice.percent(10) {
            text[shortest / 2..].fill('a');
        } else if !texts.is_empty() && dice.percent(40) {
            text = dice.pick(&texts);
            for _ in 0..dice.below(2 + text.len() / 6) {
                let at = dice.below(text.len());
                text.splice(at..=at, dice.several(1, 2, |dice| dice.pick(&letters)));
            }
        }
        texts.push(text);
    }
    let texts: Vec<String> = texts.iter().map(String::from_iter).collect();
    let sampled: BTreeSet<_> = (0..samples).map(|_| dice.below(count)).collect();
    let percent = dice.pick(&[60, 75, 80, 90]);

    let framework = json!({"type": "object", "required": ["id", "text", "sampled"], "properties": {
        "id": {"type": "integer"}, "text": {"type": "string"}, "sampled": {"type": "boolean"}}});
    let policy = format!(
        r#"assertion alike for p in things {{
            when p.sampled
            require false
            message "{{join([text(q.id) for q in things if similarity(q.text, p.text) >= 0.{percent}], ' ')}}"
        }}"#
    );
    let sandbox = Sandbox::new(&[("things", "from: outputs/things.json")], &framework, &policy);
    let record = |(id, text)| json!({"id": id, "text": text, "sampled": sampled.contains(&id)});
    let records: Vec<Json> = texts.iter().enumerate().map(record).collect();
    let report =
        sandbox.load().unwrap().check_with(Inputs::new().records("things", &records).unwrap()).unwrap();

    let alike = |own: &usize| {
        let is_alike = |other: &usize| {
            let (top, bottom) = fraction(&texts[*own], &texts[*other]);
            100 * top >= percent * bottom
        };
        (0..count).filter(is_alike).map(|id| id.to_string()).collect::<Vec<_>>().join(" ")
    };
    let found: Vec<_> = report.findings().map(|finding| finding.message).collect();
    // A message cuts a long value short.
    for (found, expected) in found.iter().zip(sampled.iter().map(alike)) {
        assert!(
            *found == expected || found.strip_suffix('…').is_some_and(|start| expected.starts_with(start)),
            "{found}\n{expected}"
        );
    }
    assert_eq!(found.len(), sampled.len());
}
