//! What an export must remember, kept in a temporary database so that its memory stays flat.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use rusqlite::{Connection, params};

use super::Split;
use crate::Error;

pub struct Spool(Connection);

impl Spool {
    pub fn new() -> Result<Self, Error> {
        let connection = Connection::open("")?;
        connection.execute_batch(
            "PRAGMA journal_mode = OFF;
             CREATE TABLE seen (digest BLOB PRIMARY KEY) WITHOUT ROWID;
             CREATE TABLE subjects (subject TEXT, task TEXT, PRIMARY KEY (subject, task)) WITHOUT ROWID;
             CREATE TABLE lines (task TEXT, line BLOB);
             BEGIN",
        )?;
        Ok(Self(connection))
    }

    /// Whether these texts have not come together before.
    pub fn is_new(&self, texts: &[&str]) -> Result<bool, Error> {
        let mut hasher = blake3::Hasher::new();
        texts.iter().for_each(|text| _ = hasher.update(&text.len().to_le_bytes()).update(text.as_bytes()));
        Ok(self
            .0
            .prepare_cached("INSERT OR IGNORE INTO seen VALUES (?)")?
            .execute([hasher.finalize().as_bytes()])?
            == 1)
    }

    /// Holds a line back until it is known which side its task is on.
    pub fn hold(&self, task: &str, subject: &str, line: &[u8]) -> Result<(), Error> {
        self.0.prepare_cached("INSERT OR IGNORE INTO subjects VALUES (?, ?)")?.execute([subject, task])?;
        self.0.prepare_cached("INSERT INTO lines VALUES (?, ?)")?.execute(params![task, line])?;
        Ok(())
    }

    /// Writes the held lines to the two sides, and returns how many went to `test`.
    pub fn deal(&self, split: Split, train: &mut dyn Write, test: &mut dyn Write) -> Result<usize, Error> {
        let (tested, mut count) = (self.test_tasks(split)?, 0);
        let mut select = self.0.prepare("SELECT task, line FROM lines ORDER BY rowid")?;
        for row in select.query_map([], |row| Ok((row.get::<_, String>(0)?, row.get::<_, Vec<u8>>(1)?)))? {
            let (task, line) = row?;
            count += usize::from(tested.contains(&task));
            if tested.contains(&task) { test.write_all(&line) } else { train.write_all(&line) }
                .map_err(Error::Io)?;
        }
        Ok(count)
    }

    /// Tasks that share a subject, however indirectly, stay together.
    fn test_tasks(&self, split: Split) -> Result<BTreeSet<String>, Error> {
        let mut links: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        let mut select =
            self.0.prepare("SELECT DISTINCT task, min(task) OVER (PARTITION BY subject) FROM subjects")?;
        for link in select.query_map([], |row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?)))? {
            let (task, first) = link?;
            links.entry(first.clone()).or_default().insert(task.clone());
            links.entry(task).or_default().insert(first);
        }
        let wanted = (links.len() as f64 * split.test_share).round().max(1.0) as usize;
        let mut families = Vec::new();
        while let Some((first, neighbours)) = links.pop_first() {
            let (mut family, mut pending) = (vec![first], Vec::from_iter(neighbours));
            while let Some(task) = pending.pop() {
                if let Some(neighbours) = links.remove(&task) {
                    pending.extend(neighbours);
                    family.push(task);
                }
            }
            families.push(family);
        }
        families.sort_by_cached_key(|family| {
            *blake3::Hasher::new()
                .update(&split.seed.to_le_bytes())
                .update(family[0].as_bytes())
                .finalize()
                .as_bytes()
        });
        // The last family is always left for training.
        families.pop();
        let mut tested = BTreeSet::new();
        for family in families {
            if tested.len() < wanted {
                tested.extend(family);
            }
        }
        Ok(tested)
    }
}
