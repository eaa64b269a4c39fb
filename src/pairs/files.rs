//! An export's files, each of which appears whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{PairFormat, PairOptions, PairSummary, rows};
use crate::diagnostic::Diagnostic;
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

        let mut files = paths.iter().map(|path| Pending::new(path)).collect::<Result<Vec<_>, _>>()?;
        let mut summary = match &mut files[..] {
            [train, test] => self.pairs(options, &mut train.out, &mut test.out)?,
            files => self.pairs(options, &mut files[0].out, &mut io::sink())?,
        };
        if let Some(datasets) = datasets {
            writeln!(files.push_mut(Pending::new(&index)?).out, "{datasets:#}").map_err(Error::Io)?;
            paths.push(index);
        }
        files.into_iter().try_for_each(Pending::finish)?;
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

struct Pending {
    path: PathBuf,
    out: BufWriter<NamedTempFile>,
}

impl Pending {
    fn new(path: &Path) -> Result<Self, Error> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let create = || {
            if path.exists() && !path.is_file() {
                return Err(io::Error::other("it is not an ordinary file"));
            }
            fs::create_dir_all(folder)?;
            // Made as any file is, so that it gets the usual permissions.
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))
        };
        Ok(Self {
            path: path.to_owned(),
            out: BufWriter::new(create().map_err(|error| Error::unwritable(path, &error))?),
        })
    }

    fn finish(self) -> Result<(), Error> {
        let file = self.out.into_inner().map_err(io::IntoInnerError::into_error);
        file.and_then(|file| Ok(file.persist(&self.path)?))
            .map(drop)
            .map_err(|error| Error::unwritable(&self.path, &error))
    }
}
