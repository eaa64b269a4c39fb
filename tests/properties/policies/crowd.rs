//! Collections large enough for a group to be arranged, with texts that are near one another.

use serde_json::{Value as Json, json};

use super::data::{self, Data, MATERIAL, TEXTS};
use crate::dice::Dice;
use crate::sandbox;

const STEMS: [&str; 9] = ["", "a", "ab", "abc", "abab", "aaaaaa", "abcdefghijk", "中文", "运费发票中文单"];
/// Some of these fold to others, and some are ignored.
const LETTERS: [char; 12] = ['a', 'b', 'c', 'x', 'A', 'Ａ', 'é', '中', '费', '𠀀', ' ', '，'];

pub fn keys() -> Vec<String> {
    TEXTS[..4].iter().map(|key| (*key).to_owned()).chain((4..36).map(|number| format!("k{number}"))).collect()
}

pub fn generate(dice: &mut Dice) -> Data {
    let sizes =
        [("items", dice.between(14, 32)), ("notes", dice.between(0, 5)), (MATERIAL, dice.between(8, 18))];
    let mut records = |(collection, size): (&'static str, usize)| {
        let mut keys = keys();
        dice.shuffle(&mut keys[2..]);
        (collection, keys[..size].iter().map(|key| record(dice, collection, key)).collect())
    };
    Data(sizes.map(&mut records).into())
}

pub fn record(dice: &mut Dice, collection: &str, key: &str) -> Json {
    let mut record = data::record(dice, collection, key);
    let (keys, among) = (keys(), dice.pick(&[2, 8, 36]));
    record["link"] = dice.pick(&keys[..among]).into();
    record["due"] = format!("2026-05-0{}", dice.between(1, 9)).into();
    record["m"] = json!(if dice.percent(2) { 0 } else { dice.between(1, 4) });
    record["tags"] = dice
        .several(0, 3, |dice| if dice.percent(50) { prose(dice) } else { dice.pick(&keys[..among]) })
        .into();
    if dice.percent(85) {
        record["label"] = prose(dice).into();
    }
    if dice.percent(60) {
        record["n"] =
            sandbox::json(&format!("{}{}", dice.below(12) as i64 - 3, dice.pick(&["", "", ".0", ".5"])));
    }
    record
}

fn prose(dice: &mut Dice) -> String {
    let mut letters: Vec<_> = dice.pick(&STEMS).chars().collect();
    for _ in 0..dice.below(4) {
        let at = dice.below(letters.len() + 1);
        let end = letters.len().min(at + dice.below(2));
        letters.splice(at..end, dice.percent(80).then(|| dice.pick(&LETTERS)));
    }
    letters.into_iter().collect()
}
