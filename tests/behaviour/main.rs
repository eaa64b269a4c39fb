//! The product as its users meet it, through the library and the command.
#![allow(clippy::unwrap_used)]

#[cfg(feature = "cli")]
mod cases;
mod clauses;
mod clocks;
#[cfg(feature = "cli")]
mod commands;
mod confinement;
mod documents;
mod episodes;
mod expressions;
#[cfg(feature = "cli")]
mod first_day;
mod flow;
#[cfg(feature = "cli")]
mod hook;
mod judge;
mod known_faults;
mod ledger;
mod library;
mod limits;
mod load_errors;
mod mapping;
#[cfg(feature = "cli")]
mod mcp;
mod nulls;
mod readers;
mod render;
mod review;
mod reward;
mod run;
mod scoring;
mod skills;
#[cfg(feature = "cli")]
mod stores;
mod support;
mod workspace_errors;
