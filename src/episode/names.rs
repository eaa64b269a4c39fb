//! What may stand as a name, or as the key of a cost.

use std::fmt;

use crate::diagnostic::Diagnostic;
use crate::store;

/// `whose` is "an agent", say.
pub fn check_name(whose: &str, name: &str) -> Result<(), Diagnostic> {
    check_line(format_args!("{whose}'s name"), name, 200)
}

/// Refuses what is not one line of so many characters at `most`, or has none that can be seen.
pub fn check_line(what: impl fmt::Display, text: &str, most: usize) -> Result<(), Diagnostic> {
    if text.chars().count() > most || text.contains(char::is_control) || store::folded(text).is_empty() {
        return Err(Diagnostic::error("usage", format!("{what} is one line of 1 to {most} characters")));
    }
    Ok(())
}
