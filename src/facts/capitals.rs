//! Amounts of money in 大写, the numerals that cannot be altered with a stroke.

use super::Number;

const DIGITS: [&str; 9] = ["壹", "贰貳", "叁參叄", "肆", "伍", "陆陸", "柒", "捌", "玖"];
const PLACES: [(&str, u32); 3] = [("拾", 1), ("佰", 2), ("仟", 3)];
const GROUPS: [(&str, u32); 2] = [("亿億", 8), ("万萬", 4)];
const YUAN: [char; 3] = ['元', '圆', '圓'];
/// More than the longest amount has, so that other text is passed over at once.
const MOST_BYTES: usize = 200;

/// The yuan in `人民币壹万贰仟元整`. What speech would read otherwise, such as `壹万贰元`, is refused.
pub fn amount_in_capitals(text: &str) -> Option<Number> {
    let text: String = Some(text).filter(|text| text.len() <= MOST_BYTES)?.split_whitespace().collect();
    let text = text.trim_start_matches("人民币").trim_start_matches(['⊗', 'ⓧ']);
    let (sign, text) = text.strip_prefix('负').map_or(("", text), |rest| ("-", rest));
    let text = text.strip_suffix(['整', '正']).unwrap_or(text);
    let (yuan, rest) = match text.split_once(YUAN) {
        Some(("零", rest)) => (0, rest),
        Some((yuan, rest)) => (whole(yuan, &GROUPS, true)?, rest),
        None => (0, Some(text).filter(|text| text.ends_with(['角', '分']))?),
    };
    let cents = cents(&rest.chars().collect::<Vec<_>>())?;
    format!("{sign}{yuan}.{cents:02}").parse().ok()
}

fn digit(c: char) -> Option<u64> {
    (1..).zip(DIGITS).find(|(_, forms)| forms.contains(c)).map(|(digit, _)| digit)
}

fn cents(text: &[char]) -> Option<u64> {
    let or_zero = |c| digit(c).or((c == '零').then_some(0));
    match *text {
        [] => Some(0),
        [jiao, '角'] => Some(or_zero(jiao)? * 10),
        [fen, '分'] => or_zero(fen),
        [jiao, '角', fen, '分'] => Some(or_zero(jiao)? * 10 + or_zero(fen)?),
        ['零', next, ..] if next != '零' => cents(&text[1..]),
        _ => None,
    }
}

/// `is_first` is for digits with no higher place before them.
fn whole(text: &str, groups: &[(&str, u32)], is_first: bool) -> Option<u64> {
    let Some(((marks, power), smaller)) = groups.split_first() else { return thousands(text, is_first) };
    let Some((high, low)) = text.split_once(|c| marks.contains(c)) else {
        return whole(text, smaller, is_first);
    };
    let low = if low.is_empty() { 0 } else { whole(low, smaller, false)? };
    Some(whole(high, smaller, is_first)? * 10_u64.pow(*power) + low)
}

/// From 1 to 9999.
fn thousands(text: &str, is_first: bool) -> Option<u64> {
    let (mut chars, mut sum, mut above) = (text.chars().peekable(), 0, 4);
    while chars.peek().is_some() {
        let after_zero = chars.next_if_eq(&'零').is_some();
        let digit = if sum == 0 && chars.peek() == Some(&'拾') { 1 } else { digit(chars.next()?)? };
        let power = match chars.next() {
            Some(place) => PLACES.iter().find(|(name, _)| name.contains(place))?.1,
            None if after_zero || above == 1 || is_first && sum == 0 => 0,
            None => return None,
        };
        if power >= above {
            return None;
        }
        (sum, above) = (sum + digit * 10_u64.pow(power), power);
    }
    (sum > 0).then_some(sum)
}
