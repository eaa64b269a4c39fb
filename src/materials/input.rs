//! Where a file's bytes come from: a disk, or a snapshot in memory.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use positioned_io::ReadAt;

pub type Bytes = Arc<Vec<u8>>;

#[derive(Clone)]
pub enum Input {
    Path(PathBuf),
    /// `None` for a file that is missing.
    Held(Option<Bytes>),
}

/// A file is held open, so that replacing it does not move the places in it.
pub(super) enum Opened {
    File(File, u64),
    Held(Bytes),
}

impl Input {
    /// Even as a link to nothing.
    pub fn exists(&self) -> bool {
        match self {
            Self::Path(path) => path.symlink_metadata().is_ok(),
            Self::Held(bytes) => bytes.is_some(),
        }
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::Path(path) => path.metadata().map_or(0, |data| data.len()),
            Self::Held(bytes) => bytes.as_ref().map_or(0, |bytes| bytes.len() as u64),
        }
    }

    pub fn read(&self, limit: u64) -> io::Result<Bytes> {
        self.open()?.read_all(limit)
    }

    pub(super) fn open(&self) -> io::Result<Opened> {
        match self {
            Self::Held(bytes) => {
                bytes.clone().map(Opened::Held).ok_or_else(|| io::ErrorKind::NotFound.into())
            }
            Self::Path(path) => match path.metadata()? {
                // Opening a pipe would wait for ever.
                metadata if !metadata.is_file() => Err(io::Error::other("it is not an ordinary file")),
                metadata => Ok(Opened::File(File::open(path)?, metadata.len())),
            },
        }
    }
}

impl Opened {
    pub fn len(&self) -> u64 {
        match self {
            Self::File(_, len) => *len,
            Self::Held(bytes) => bytes.len() as u64,
        }
    }

    pub fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        match self {
            Self::File(file, _) => file.read_exact_at(offset, buffer),
            Self::Held(bytes) => bytes.read_exact_at(offset, buffer),
        }
    }

    pub fn read_all(self, limit: u64) -> io::Result<Bytes> {
        match self {
            _ if self.len() > limit => {
                Err(io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20)))
            }
            Self::Held(bytes) => Ok(bytes),
            Self::File(file, len) => {
                let mut bytes = Vec::with_capacity(len as usize);
                file.take(limit).read_to_end(&mut bytes)?;
                Ok(bytes.into())
            }
        }
    }
}
