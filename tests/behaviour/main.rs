//! The product as its users meet it, through the library and the command.
#![allow(clippy::unwrap_used)]

#[cfg(feature = "cli")]
mod cases;
mod clauses;
#[cfg(feature = "cli")]
mod commands;
mod confinement;
mod episodes;
mod expressions;
mod known_faults;
mod library;
mod limits;
mod load_errors;
mod nulls;
mod readers;
mod scoring;
mod support;
mod workspace_errors;
