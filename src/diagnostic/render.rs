//! Draws a message above the source that it is about.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Excerpt, Location, Severity, one_line};

const WIDTH: usize = 120;

/// The parts of a diagnostic or a finding that are drawn.
pub struct Annotated<'a> {
    pub severity: Severity,
    pub code: &'a str,
    pub message: &'a str,
    pub at: Option<&'a Location>,
    pub excerpt: Option<&'a Excerpt>,
    pub label: Option<&'a str>,
    pub help: Option<&'a str>,
}

impl Annotated<'_> {
    pub fn plain(&self) -> String {
        self.render(Renderer::plain())
    }

    pub fn styled(&self) -> String {
        self.render(Renderer::styled())
    }

    fn render(&self, renderer: Renderer) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Review => Level::INFO.with_name("review"),
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(one_line(self.message)).id(self.code));
        if let Some(at) = self.at {
            // The excerpt may begin in mid-line, so the column cannot be left to the snippet.
            let origin = Origin::path(one_line(&at.file)).line(at.line as usize);
            group = group.element(origin.char_column(at.column as usize));
        }
        match (self.at, self.excerpt) {
            (Some(at), Some(excerpt)) => {
                let mark =
                    AnnotationKind::Primary.span(excerpt.marked.clone()).label(self.label.map(one_line));
                group = group
                    .element(Snippet::source(&excerpt.line).line_start(at.line as usize).annotation(mark));
            }
            _ => group = group.elements(self.label.map(|label| Level::NOTE.message(one_line(label)))),
        }
        group = group.elements(self.help.map(|help| Level::HELP.message(one_line(help))));
        renderer.term_width(WIDTH).render(&[group])
    }
}
