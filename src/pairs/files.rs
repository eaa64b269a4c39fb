//! An export's files, each of which appears whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::{PairFormat, PairOptions, PairSummary, rows};
use crate::diagnostic::Diagnostic;
use crate::replace::Replacement;
use crate::{Environment, Error};

impl Environment {
    /// Writes rows to the file `path`, or to `pairs.jsonl` if it is a folder.
    ///
    /// A split makes `NAME.train.jsonl` and `NAME.test.jsonl` instead. For LLaMA-Factory, the files
    /// are also entered in the `dataset_info.json` beside them, whose other entries are kept.
    pub fn export_pairs(
        &mut self,
        options: &PairOptions,
        path: impl AsRef<Path>,
    ) -> Result<PairSummary, Error> {
        let path = path.as_ref();
        let is_folder =
            path.is_dir() || path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
        let path = if is_folder { path.join("pairs.jsonl") } else { path.to_owned() };
        let mut paths = match options.split {
            Some(_) => vec![path.with_extension("train.jsonl"), path.with_extension("test.jsonl")],
            None => vec![path.clone()],
        };
        let index = path.with_file_name("dataset_info.json");
        let datasets =
            (options.format == PairFormat::LlamaFactory).then(|| dataset_info(&index, &paths)).transpose()?;

        let open = |path: &PathBuf| Replacement::of(path).map_err(|error| Error::unwritable(path, &error));
        let mut files = paths.iter().map(open).collect::<Result<Vec<_>, _>>()?;
        let mut summary = {
            let mut outs: Vec<_> = files.iter().map(|new| BufWriter::new(new.file())).collect();
            let summary = match &mut outs[..] {
                [train, test] => self.pairs(options, train, test)?,
                outs => self.pairs(options, &mut outs[0], &mut io::sink())?,
            };
            outs.iter_mut().try_for_each(Write::flush).map_err(|error| Error::unwritable(&path, &error))?;
            summary
        };
        if let Some(datasets) = datasets {
            let json = format!("{datasets:#}\n");
            files.push_mut(open(&index)?).file().write_all(json.as_bytes()).map_err(Error::Io)?;
            paths.push(index);
        }
        for (file, path) in files.into_iter().zip(&paths) {
            file.finish().map_err(|error| Error::unwritable(path, &error))?;
        }
        summary.files = paths;
        Ok(summary)
    }
}

fn dataset_info(index: &Path, files: &[PathBuf]) -> Result<serde_json::Value, Error> {
    let mut datasets: serde_json::Map<_, _> = match fs::read(index) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(serde_json::Map::new()),
        read => read.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
    }
    .map_err(|error| {
        Diagnostic::error(
            "unreadable",
            format!("`{}` cannot be read, so it was left alone: {error}", index.display()),
        )
    })?;
    for file in files {
        let [name, file_name] =
            [file.file_stem(), file.file_name()].map(|part| part.unwrap_or_default().to_string_lossy());
        datasets.insert(name.replace('.', "_"), rows::dataset_entry(&file_name));
    }
    Ok(datasets.into())
}
