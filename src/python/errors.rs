//! The library's errors as the exceptions of `iwe.errors`.

use std::str::FromStr;

use pyo3::prelude::*;

use super::json::{Shown, shown_report, to_json};
use crate::Error;
use crate::diagnostic::{Diagnostic, clip};

pub fn raise(py: Python<'_>, error: Error) -> PyErr {
    let message = error.to_string();
    let (diagnostics, report): (_, Option<Shown>) = match error {
        Error::Io(error) => return error.into(),
        Error::Materials(report) => (to_json(&[(); 0]), Some(shown_report(&report))),
        Error::Invalid(diagnostics) => (to_json(&diagnostics), None),
    };
    let make = py.import("iwe.errors").and_then(|errors| errors.getattr("from_engine"));
    make.and_then(|make| make.call1((message, diagnostics, report)))
        .map_or_else(|error| error, PyErr::from_value)
}

pub fn usage(message: String) -> Error {
    Diagnostic::error("usage", message).into()
}

/// An argument that Python gives as text, such as a date or an amount.
pub fn parse<T: FromStr<Err: std::fmt::Display>>(name: &str, text: &str) -> Result<T, Error> {
    text.parse().map_err(|error: T::Err| {
        let reason = error.to_string();
        let verb = if reason.starts_with("not ") { "is " } else { "" };
        usage(format!("`{}`, given as `{name}`, {verb}{reason}", clip(text)))
    })
}
