//! The materials that were read last, as text. A long one is read a page at a time.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::limits::{CONVERTED, CONVERTED_BYTES};
use super::text::Text;
use crate::Error;
use crate::parallel::lock;
use crate::store::EpisodeId;

/// An episode's snapshot never changes, so neither does the text of a file in it.
type Entry = (EpisodeId, String, Arc<Text>);

/// Its clones share it. The newest comes first.
#[derive(Clone, Default)]
pub struct Converted(Arc<Mutex<VecDeque<Entry>>>);

impl Converted {
    /// The caller has made sure that its agent may read this episode.
    pub(super) fn get(
        &self,
        episode: EpisodeId,
        file: &str,
        convert: impl FnOnce() -> Result<Text, Error>,
    ) -> Result<Arc<Text>, Error> {
        let is_wanted = |entry: &Entry| (entry.0, &*entry.1) == (episode, file);
        let found = lock(&self.0).iter().find(|entry| is_wanted(entry)).map(|entry| Arc::clone(&entry.2));
        let text = found.map_or_else(|| convert().map(Arc::new), Ok)?;
        let (mut kept, mut bytes) = (lock(&self.0), 0);
        kept.retain(|entry| {
            !is_wanted(entry) && {
                bytes += entry.2.bytes();
                bytes <= CONVERTED_BYTES
            }
        });
        kept.push_front((episode, file.to_owned(), Arc::clone(&text)));
        kept.truncate(CONVERTED);
        Ok(text)
    }
}

#[cfg(test)]
mod tests {
    use super::{CONVERTED, Converted, EpisodeId, Text};

    #[test]
    fn a_text_is_converted_again_only_after_many_others() {
        let (shared, mut conversions) = (Converted::default(), 0);
        let mut read = |episode: &str, file: usize| {
            let convert = || {
                conversions += 1;
                Ok(Text::read("a.md", b"text")?)
            };
            shared.clone().get(EpisodeId::parse(episode).unwrap(), &file.to_string(), convert).unwrap();
            conversions
        };
        assert_eq!([read("e1", 0), read("e2", 0), read("e1", 0)], [1, 2, 2]);
        (1..CONVERTED).for_each(|file| _ = read("e1", file));
        assert_eq!([read("e1", 0), read("e2", 0)], [CONVERTED + 1, CONVERTED + 2]);
    }
}
