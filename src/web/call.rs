//! One request, as a handler sees it.

use axum::extract::Query;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;

use super::Holder;
use super::app::App;
use crate::diagnostic::{Diagnostic, clip};
use crate::seat::cut;
use crate::store::EpisodeId;
use crate::{Environment, Error};

pub struct Call<'a> {
    pub app: &'a App,
    pub environment: &'a mut Environment,
    pub holder: &'a Holder,
    pub request: &'a Parts,
    /// The values in its path, in order.
    pub names: &'a [String],
    pub body: &'a [u8],
}

impl<'a> Call<'a> {
    /// The first value in its path.
    pub fn name(&self) -> &'a str {
        self.names.first().map_or("", String::as_str)
    }

    pub fn query<T: DeserializeOwned>(&self) -> Result<T, Error> {
        query(&self.request.uri)
    }

    pub fn text(&self) -> Result<&'a str, Error> {
        simdutf8::basic::from_utf8(self.body).map_err(|_| malformed("the body is not UTF-8 text"))
    }

    /// No body is taken as an object with no members.
    pub fn json_text(&self) -> Result<&'a str, Error> {
        let body = self.text()?.trim_start_matches('\u{feff}').trim_ascii();
        Ok(if body.is_empty() { "{}" } else { body })
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_str(self.json_text()?).map_err(unreadable)
    }
}

pub fn unreadable(error: impl ToString) -> Error {
    malformed(format!("the body cannot be read: {}", cut(&error.to_string(), 500)))
}

pub fn query<T: DeserializeOwned>(uri: &axum::http::Uri) -> Result<T, Error> {
    Query::try_from_uri(uri).map(|query| query.0).map_err(|error| {
        let cause = std::error::Error::source(&error).map(ToString::to_string).unwrap_or_default();
        malformed(format!("the query cannot be read: {cause}"))
    })
}

pub fn malformed(message: impl Into<String>) -> Error {
    let help = "/api/openapi.json describes each request".to_owned();
    Diagnostic::error("usage", message).with_help(help).into()
}

/// Where a page of episodes begins.
pub fn cursor(given: Option<&str>) -> Result<Option<EpisodeId>, Error> {
    let parse = |text| {
        EpisodeId::parse(text).ok_or_else(|| malformed(format!("`{}` is no episode's id", clip(text))))
    };
    given.map(parse).transpose()
}
