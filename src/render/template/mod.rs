//! A workspace's templates: finding them, their front matter, and filling them.

mod errors;
mod filters;
mod lists;
mod money;
mod numbers;
mod operators;
mod rewrite;
mod tags;
mod text;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};
use serde::Deserialize;

pub use money::grouped;
pub use numbers::number_value;
pub use text::text_of;

use super::context::Context;
use super::plan::unknown;
use super::records::Records;
use super::{Kind, limits, literal};
use crate::Error;
use crate::diagnostic::{Diagnostic, Diagnostics, SourceFile};
use crate::materials::parse_definition;
use crate::workspace::{Folder, deserialize};
use rewrite::Rewritten;

const FOLDER: &str = "templates";
const EXTENSIONS: [&str; 4] = ["j2", "jinja", "jinja2", "md"];

/// A template's front matter.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[serde(rename = "as")]
    pub kind: Option<Kind>,
    pub each: Option<String>,
    pub style: Option<String>,
    /// A template for the file's name.
    file: Option<String>,
}

struct Source {
    file: SourceFile,
    /// The bytes before the line that closes the front matter. 0 if there is none.
    front: usize,
    body: Rewritten,
}

pub struct Templates {
    /// By short name.
    sources: Arc<BTreeMap<String, Source>>,
    environment: Environment<'static>,
}

pub struct Template<'t> {
    pub name: &'t str,
    pub settings: Settings,
    source: &'t Source,
    file_name: Option<Rewritten>,
    all: &'t Templates,
}

impl Templates {
    pub fn load(folder: &Folder, draft: bool) -> Result<Self, Error> {
        let (mut environment, mut diagnostics) = (Environment::new(), Diagnostics::default());
        let syntax =
            SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build();
        environment.set_syntax(syntax.unwrap_or_default());
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_fuel(Some(limits::FUEL));
        // Macros and blocks then give text that is known to be Markdown already.
        environment.set_auto_escape_callback(|_| AutoEscape::Custom("markdown".into()));
        filters::install(&mut environment, draft);

        let mut sources = BTreeMap::new();
        for file in folder.read_all(FOLDER, &EXTENSIONS, &mut diagnostics) {
            let (front, start) = front_matter(&file.text).unwrap_or_default();
            let body = Rewritten::new(&environment, &file.text, start)
                .map_err(|long| long.diagnostic().within(&file, (long.0..long.0).into()));
            let (name, Some(body)) = (short(&file.name).to_owned(), diagnostics.keep(body)) else { continue };
            if let Some(twin) = sources.insert(name.clone(), Source { file, front, body }) {
                let message =
                    format!("`{}` and `{}` are both `{name}`", twin.file.name, sources[&name].file.name);
                diagnostics.push(Diagnostic::error("template", message).with_help("rename one".to_owned()));
            }
        }
        if diagnostics.errors() > 0 {
            return Err(Error::Invalid(diagnostics.into_sorted()));
        }
        let sources = Arc::new(sources);
        let shared = Arc::clone(&sources);
        environment
            .set_loader(move |name| Ok(shared.get(short(name)).map(|source| source.body.text.clone())));
        Ok(Self { sources, environment })
    }

    /// The one with this name, or else all that are not partials.
    pub fn select(&self, name: Option<&str>) -> Result<Vec<Template<'_>>, Error> {
        let is_whole = |own: &&String| {
            !own.split('/').any(|part| part.starts_with('_') || part.eq_ignore_ascii_case("readme"))
        };
        let wanted = |own: &&String| name.map_or_else(|| is_whole(own), |name| short(name) == *own);
        let chosen: Vec<_> = self.sources.keys().filter(wanted).collect();
        match name {
            _ if !chosen.is_empty() => chosen.into_iter().map(|name| self.open(name)).collect(),
            Some(name) => Err(unknown("template", name, self.sources.keys().filter(is_whole)).into()),
            None => Err(Diagnostic::error("usage", "this workspace has no templates")
                .with_help("write one in Markdown, such as `templates/report.md`".to_owned())
                .into()),
        }
    }

    fn open<'t>(&'t self, name: &'t str) -> Result<Template<'t>, Error> {
        let (source, mut diagnostics) = (&self.sources[name], Diagnostics::default());
        let mut settings = Some(Settings::default());
        if source.front > 0 {
            let head = source.head();
            settings = parse_definition(&head, &mut diagnostics)
                .and_then(|tree| deserialize(&source.file, &tree, "template", &mut diagnostics));
        }
        let settings = settings.ok_or_else(|| Error::Invalid(diagnostics.into_sorted()))?;
        let file_name = settings.file.as_ref().map(|text| Rewritten::new(&self.environment, text, 0));
        let mut template = Template { name, settings, source, file_name: None, all: self };
        template.file_name =
            file_name.transpose().map_err(|long| template.at_setting("/file", long.diagnostic()))?;
        self.environment.get_template(name).map_err(|error| template.explain(&error, None, None))?;
        Ok(template)
    }
}

impl Source {
    fn head(&self) -> SourceFile {
        SourceFile { name: self.file.name.clone(), text: self.file.text[..self.front].to_owned() }
    }
}

impl Template<'_> {
    /// The Markdown, with its values hidden, and the file's name if the front matter gives one.
    pub fn fill(
        &self,
        context: &Arc<Context>,
        records: &Records,
        key: Option<&str>,
    ) -> Result<(String, Option<String>), Diagnostic> {
        let (environment, root) = (&self.all.environment, Value::from_dyn_object(Arc::clone(context)));
        let (mut out, explain) = (Bounded::default(), |error| self.explain(&error, Some(records), key));
        environment
            .get_template(self.name)
            .and_then(|template| template.render_captured_to(root.clone(), &mut out).map(drop))
            .map_err(explain)?;
        let name = self.file_name.as_ref().map(|name| environment.render_str(&name.text, root)).transpose();
        let name = name.map_err(|error| self.at_setting("/file", explain(error)))?;
        let markdown = String::from_utf8(out.0).unwrap_or_else(|_| unreachable!("a template writes text"));
        Ok((markdown, name.map(|name| literal::reveal(&name).into_owned())))
    }

    /// Places a problem at a field of the front matter.
    pub fn at_setting(&self, pointer: &str, problem: Diagnostic) -> Diagnostic {
        let head = self.source.head();
        let span =
            parse_definition(&head, &mut Diagnostics::default()).map(|tree| tree.nearest(pointer).span);
        problem.within(&self.source.file, span.unwrap_or_default())
    }
}

/// `templates/a/b.md.j2` is `a/b`.
fn short(name: &str) -> &str {
    let name = name.strip_prefix("./").unwrap_or(name);
    let name = name.strip_prefix("templates/").unwrap_or(name);
    EXTENSIONS.iter().fold(name, |name, extension| {
        name.rsplit_once('.')
            .filter(|(_, own)| own.eq_ignore_ascii_case(extension))
            .map_or(name, |(stem, _)| stem)
    })
}

/// Where the line that closes the front matter starts and ends.
fn front_matter(text: &str) -> Option<(usize, usize)> {
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((line.trim(), *end - line.len(), *end))
    });
    lines.find(|(line, ..)| !line.is_empty()).filter(|(line, ..)| *line == "---")?;
    lines.find(|(line, ..)| *line == "---").map(|(_, start, end)| (start, end))
}

#[derive(Default)]
struct Bounded(Vec<u8>);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > limits::TEXT_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
