//! Page headers and footers. A reader sees them, so they are text, but they belong to no section.

use foldhash::HashSet;

use super::Block;

/// What is left of a line such as `Page 1 of 2` without its numbers.
const PAGE_WORDS: [&str; 7] = ["page", "of", "第", "共", "页", "頁", "页共"];

/// Moves them to the end, a line each, and each line once.
pub fn gather(blocks: &mut Vec<Block>) {
    let (mut seen, mut lines) = (HashSet::default(), Vec::new());
    for block in blocks.extract_if(.., |block| matches!(block, Block::Margin { .. })) {
        let Block::Margin { text } = block else { continue };
        let own = text.split(['\n', '\r']).map(str::trim).filter(|line| says_something(line));
        lines.extend(own.filter(|line| seen.insert(line.to_string())).map(str::to_owned));
    }
    blocks.extend(lines.into_iter().map(|text| Block::Margin { text }));
}

fn says_something(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.any(|word| !PAGE_WORDS.iter().any(|own| own.eq_ignore_ascii_case(word)))
}

/// A sheet's header or footer without its codes, such as `&C` for the centre and `&P` for the page.
pub fn of_sheet(coded: &str) -> Block {
    let (mut text, mut rest) = (String::new(), coded);
    while let Some((before, code)) = rest.split_once('&') {
        text.push_str(before);
        let mut chars = code.chars();
        let (letter, after) = (chars.next(), chars.as_str());
        text.extend(match letter {
            Some('&') => Some('&'),
            Some('L' | 'C' | 'R') => Some('\n'),
            Some('P' | 'N') => Some(' '),
            _ => None,
        });
        // A font, a colour and a size have arguments.
        rest = match letter {
            Some('"') => after.split_once('"').map_or("", |(_, rest)| rest),
            Some('K') => after.get(6..).unwrap_or(after),
            Some('0'..='9') => after.trim_start_matches(|c: char| c.is_ascii_digit()),
            _ => after,
        };
    }
    Block::Margin { text: text + rest }
}
