//! Sets of files, kept once by their content.

use std::sync::Arc;

use blake3::Hash;
use fastcdc::v2020::FastCDC;
use rusqlite::{OptionalExtension, params};

use super::{Store, damaged};
use crate::Error;
use crate::materials::Bytes;
use crate::workspace::{self, Files};

pub type SnapshotId = i64;

/// The least, usual and greatest size of a chunk.
const CHUNK: (usize, usize, usize) = (16 << 10, 64 << 10, 256 << 10);

#[derive(Clone, Default)]
pub struct Snapshot {
    pub files: Files,
    /// In the order of the files.
    digests: Vec<Hash>,
}

impl Snapshot {
    pub fn new(files: Files) -> Self {
        Self::default().followed_by(files)
    }

    /// A snapshot of `files`, which hashes none that shares its bytes with this one's.
    pub fn followed_by(&self, files: Files) -> Self {
        let mut known = self.files.iter().zip(&self.digests).peekable();
        let digest = |(name, bytes): (&String, &Bytes)| {
            while known.next_if(|((own, _), _)| *own < name).is_some() {}
            let same = known.peek().filter(|((_, own), _)| Arc::ptr_eq(own, bytes));
            same.map_or_else(|| blake3::hash(bytes), |(_, digest)| **digest)
        };
        Self { digests: files.iter().map(digest).collect(), files }
    }

    pub fn digest(&self) -> Hash {
        self.digest_of(|_| true)
    }

    /// Tells one version of the manifest, frameworks and policies from another.
    pub fn policy(&self) -> String {
        self.digest_of(workspace::is_definition).to_hex()[..32].to_owned()
    }

    fn digest_of(&self, wanted: impl Fn(&str) -> bool) -> Hash {
        let mut hasher = blake3::Hasher::new();
        for (name, digest) in self.files.keys().zip(&self.digests).filter(|(name, _)| wanted(name)) {
            hasher.update(blake3::hash(name.as_bytes()).as_bytes()).update(digest.as_bytes());
        }
        hasher.finalize()
    }
}

impl Store {
    pub fn put_snapshot(&self, snapshot: &Snapshot) -> Result<SnapshotId, Error> {
        let digest = snapshot.digest();
        if let Some(id) = self.find_snapshot(digest)? {
            return Ok(id);
        }
        let id = self
            .0
            .prepare_cached("INSERT INTO snapshots (digest) VALUES (?)")?
            .insert([digest.as_bytes()])?;
        for ((name, bytes), digest) in snapshot.files.iter().zip(&snapshot.digests) {
            self.put_file(digest, bytes)?;
            self.0.prepare_cached("INSERT INTO snapshot_files VALUES (?, ?, ?)")?.execute(params![
                id,
                name,
                digest.as_bytes()
            ])?;
        }
        Ok(id)
    }

    pub(super) fn find_snapshot(&self, digest: Hash) -> Result<Option<SnapshotId>, Error> {
        let mut find = self.0.prepare_cached("SELECT id FROM snapshots WHERE digest = ?")?;
        Ok(find.query_row([digest.as_bytes()], |row| row.get(0)).optional()?)
    }

    fn put_file(&self, digest: &Hash, bytes: &[u8]) -> Result<(), Error> {
        if self.0.prepare_cached("SELECT 1 FROM files WHERE digest = ?")?.exists([digest.as_bytes()])? {
            return Ok(());
        }
        let mut put_chunk =
            self.0.prepare_cached("INSERT INTO chunks VALUES (?, ?) ON CONFLICT DO NOTHING")?;
        let mut chunks = Vec::new();
        for chunk in FastCDC::new(bytes, CHUNK.0, CHUNK.1, CHUNK.2) {
            let chunk = &bytes[chunk.offset..][..chunk.length];
            let digest = blake3::hash(chunk);
            put_chunk.execute(params![digest.as_bytes(), chunk])?;
            chunks.extend(digest.as_bytes());
        }
        self.0
            .prepare_cached("INSERT INTO files VALUES (?, ?)")?
            .execute(params![digest.as_bytes(), chunks])?;
        Ok(())
    }

    pub fn snapshot_digest(&self, id: SnapshotId) -> Result<Hash, Error> {
        let digest: [u8; 32] = self
            .0
            .prepare_cached("SELECT digest FROM snapshots WHERE id = ?")?
            .query_row([id], |row| row.get(0))?;
        Ok(digest.into())
    }

    /// One file of a snapshot, checked against its digest, at no cost for the others.
    pub fn snapshot_file(&self, snapshot: SnapshotId, name: &str) -> Result<Vec<u8>, Error> {
        let sql = "SELECT file, chunks FROM snapshot_files JOIN files ON file = digest \
            WHERE snapshot = ? AND name = ?";
        let (digest, chunks): ([u8; 32], Vec<u8>) =
            self.0.prepare_cached(sql)?.query_row(params![snapshot, name], |row| row.try_into())?;
        let mut select = self.0.prepare_cached("SELECT bytes FROM chunks WHERE digest = ?")?;
        let mut bytes = Vec::new();
        for chunk in chunks.chunks(blake3::OUT_LEN) {
            bytes.extend(select.query_row([chunk], |row| row.get::<_, Vec<u8>>(0))?);
        }
        if blake3::hash(&bytes) == digest {
            Ok(bytes)
        } else {
            Err(damaged(format_args!("a snapshot no longer has its `{name}`")))
        }
    }

    /// The files, checked against their digest.
    pub fn snapshot(&self, id: SnapshotId) -> Result<Snapshot, Error> {
        let mut list = self.0.prepare_cached(
            "SELECT name, chunks FROM snapshot_files JOIN files ON file = digest WHERE snapshot = ?",
        )?;
        let mut get_chunk = self.0.prepare_cached("SELECT bytes FROM chunks WHERE digest = ?")?;
        let read = |row: &rusqlite::Row<'_>| {
            let mut bytes = Vec::new();
            for digest in row.get_ref(1)?.as_blob()?.chunks(blake3::OUT_LEN) {
                get_chunk.query_row([digest], |chunk| {
                    chunk.get_ref(0)?.as_blob().map(|chunk| bytes.extend(chunk)).map_err(Into::into)
                })?;
            }
            Ok((row.get(0)?, bytes.into()))
        };
        let snapshot = Snapshot::new(list.query_map([id], read)?.collect::<Result<_, _>>()?);
        if snapshot.digest() == self.snapshot_digest(id)? {
            Ok(snapshot)
        } else {
            Err(damaged("a snapshot no longer has its content"))
        }
    }
}
