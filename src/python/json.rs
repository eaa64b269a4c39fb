//! Python's values as JSON text, and the library's results as JSON text for Python.

use std::fmt::Write;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString, PyTuple, PyType};
use serde::Serialize;

use crate::diagnostic::clip;
use crate::facts::pointer;
use crate::{Format, Report, limits};

/// A result as JSON, and the findings in it as the lines of the concise format.
pub type Shown = (String, String);

pub fn to_json(result: &impl Serialize) -> String {
    serde_json::to_string(result).unwrap_or_else(|error| unreachable!("a result is JSON: {error}"))
}

pub fn shown(result: &impl Serialize, report: &Report) -> Shown {
    (to_json(result), written(report, Format::Concise))
}

/// A report that stands alone may be large, and its own writer uses every core.
pub fn shown_report(report: &Report) -> Shown {
    (written(report, Format::Json), written(report, Format::Concise))
}

fn written(report: &Report, format: Format) -> String {
    let mut text = Vec::new();
    _ = report.write(format, &mut text);
    String::from_utf8(text).unwrap_or_else(|error| unreachable!("a report is text: {error}"))
}

/// JSON in which a `Decimal` keeps its digits, and a float has its shortest form.
#[pyfunction]
pub fn dumps(value: &Bound<'_, PyAny>) -> PyResult<String> {
    let mut json = Json(Vec::with_capacity(1024));
    match json.value(value, 0) {
        Ok(()) => Ok(String::from_utf8(json.0)?),
        Err(refusal) => Err(refusal.into_error()),
    }
}

/// Records as JSON text, or as values that are written as that.
pub struct Records(pub String);

impl FromPyObject<'_, '_> for Records {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if given.is_instance_of::<PyString>() { given.extract() } else { dumps(&given) }.map(Self)
    }
}

struct Json(Vec<u8>);

struct Refusal {
    raise: fn(String) -> PyErr,
    reason: String,
    /// Innermost first.
    path: Vec<String>,
}

type Written = Result<(), Box<Refusal>>;

impl Json {
    fn value(&mut self, value: &Bound<'_, PyAny>, depth: usize) -> Written {
        if let Ok(text) = value.cast::<PyString>() {
            self.text(text)
        } else if let Ok(flag) = value.cast::<PyBool>() {
            self.plain(&flag.is_true())
        } else if let Ok(whole) = value.cast::<PyInt>() {
            match whole.extract::<i64>() {
                Ok(whole) => self.plain(&whole),
                Err(_) => self.digits(&value.py().get_type::<PyInt>().call_method1("__repr__", (whole,))?),
            }
        } else if let Ok(object) = value.cast::<PyDict>() {
            self.object(object, depth)
        } else if let Ok(list) = value.cast::<PyList>() {
            self.list(list.iter(), depth)
        } else if let Ok(float) = value.cast::<PyFloat>() {
            if float.value().is_finite() { self.plain(&float.value()) } else { Err(not_finite(value)) }
        } else if value.is_none() {
            self.plain(&())
        } else {
            self.rarer(value, depth)
        }
    }

    fn rarer(&mut self, value: &Bound<'_, PyAny>, depth: usize) -> Written {
        static DECIMAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        static DATE: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        static TIME: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let py = value.py();
        if value.is_instance(DECIMAL.import(py, "decimal", "Decimal")?)? {
            if value.call_method0("is_finite")?.is_truthy()? {
                self.digits(value)
            } else {
                Err(not_finite(value))
            }
        } else if value.is_instance(DATE.import(py, "datetime", "date")?)?
            || value.is_instance(TIME.import(py, "datetime", "time")?)?
        {
            self.text(&value.call_method0("isoformat")?.str()?)
        } else if let Ok(tuple) = value.cast::<PyTuple>() {
            self.list(tuple.iter(), depth)
        } else if let Ok(mapping) = value.cast::<PyMapping>() {
            let object = PyDict::new(py);
            object.update(mapping)?;
            self.object(&object, depth)
        } else if let Ok(whole) = value.extract::<i64>() {
            // NumPy's integers are no `int`s.
            self.plain(&whole)
        } else {
            let reason = format!("a value of type `{}` is not JSON", value.get_type().name()?);
            Err(refuse(PyTypeError::new_err, reason))
        }
    }

    fn object(&mut self, object: &Bound<'_, PyDict>, depth: usize) -> Written {
        self.open(b'{', depth)?;
        // Writing a value may run code of the caller's, which must not change what is being gone through.
        for (position, (name, value)) in object.iter().collect::<Vec<_>>().into_iter().enumerate() {
            let Ok(name) = name.cast::<PyString>() else {
                let reason =
                    format!("a field's name must be text, not `{}`", clip(&name.repr()?.to_string()));
                return Err(refuse(PyTypeError::new_err, reason));
            };
            self.0.extend((position > 0).then_some(b','));
            self.text(name)?;
            self.0.push(b':');
            self.value(&value, depth + 1).map_err(|refusal| refusal.within(name))?;
        }
        self.0.push(b'}');
        Ok(())
    }

    fn list<'py>(&mut self, elements: impl Iterator<Item = Bound<'py, PyAny>>, depth: usize) -> Written {
        self.open(b'[', depth)?;
        for (position, element) in elements.enumerate() {
            self.0.extend((position > 0).then_some(b','));
            self.value(&element, depth + 1).map_err(|refusal| refusal.within(position))?;
        }
        self.0.push(b']');
        Ok(())
    }

    fn open(&mut self, bracket: u8, depth: usize) -> Written {
        // A record may lie in a list, and that in an object by collection.
        if depth > limits::NESTING + 1 {
            let reason = format!("a value holds itself, or is nested deeper than {} levels", limits::NESTING);
            return Err(refuse(PyValueError::new_err, reason));
        }
        self.0.push(bracket);
        Ok(())
    }

    fn text(&mut self, text: &Bound<'_, PyString>) -> Written {
        self.plain(text.to_str()?)
    }

    fn digits(&mut self, number: &Bound<'_, PyAny>) -> Written {
        self.0.extend_from_slice(number.str()?.to_str()?.as_bytes());
        Ok(())
    }

    fn plain(&mut self, value: &(impl Serialize + ?Sized)) -> Written {
        serde_json::to_writer(&mut self.0, value)
            .map_err(|error| refuse(PyValueError::new_err, error.to_string()))
    }
}

fn refuse(raise: fn(String) -> PyErr, reason: String) -> Box<Refusal> {
    Box::new(Refusal { raise, reason, path: Vec::new() })
}

fn not_finite(number: &Bound<'_, PyAny>) -> Box<Refusal> {
    refuse(PyValueError::new_err, format!("`{number}` is not a number that JSON can hold"))
}

impl From<PyErr> for Box<Refusal> {
    fn from(error: PyErr) -> Self {
        refuse(PyValueError::new_err, error.to_string())
    }
}

impl Refusal {
    fn within(mut self: Box<Self>, segment: impl ToString) -> Box<Self> {
        self.path.push(segment.to_string());
        self
    }

    fn into_error(self) -> PyErr {
        let (mut message, path) = (self.reason, self.path.iter().rev());
        let at = path.fold(String::new(), |parent, segment| pointer::join(&parent, segment));
        if !at.is_empty() {
            _ = write!(message, ", at `{}`", clip(&at));
        }
        (self.raise)(message)
    }
}
