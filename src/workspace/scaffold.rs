//! The workspace that `iwe init` writes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::manifest;
use crate::diagnostic::{Diagnostic, listing};

macro_rules! embed {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("../../templates/scaffold/", $name)))),*] };
}

const FILES: [(&str, &str); 9] = embed![
    "iwe.yaml",
    "frameworks/claim.yaml",
    "frameworks/receipt.yaml",
    "policies/claims.iwe",
    "materials/receipts.csv",
    "outputs/claims.yaml",
    "tests/claims.yaml",
    "tasks/claims.yaml",
    "drafts/claims.yaml",
];

pub fn write(folder: &Path) -> Result<Vec<&'static str>, Diagnostic> {
    let names = FILES.map(|(name, _)| name);
    let taken: Vec<_> = names.iter().filter(|name| folder.join(name).symlink_metadata().is_ok()).collect();
    if !taken.is_empty() {
        let message = format!("`{}` already has {}", folder.display(), listing(taken));
        return Err(Diagnostic::error("exists", message).with_help("name a new folder".to_owned()));
    }
    let write_all = || -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let title = serde_json::Value::from(
            folder.canonicalize()?.file_name().map_or("workspace".into(), |name| name.to_string_lossy()),
        );
        for (name, text) in FILES {
            let path = folder.join(name);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let text = if name == manifest::FILE {
                &text.replacen("name: claims", &format!("name: {title}"), 1)
            } else {
                text
            };
            File::create_new(path)?.write_all(text.as_bytes())?;
        }
        Ok(())
    };
    write_all().map_err(|error| {
        Diagnostic::error("unwritable", format!("`{}` cannot be written: {error}", folder.display()))
    })?;
    Ok(names.to_vec())
}
