//! Skills: methods that a brief carries, and that must earn their place.
//!
//! A skill is a folder `skills/NAME/` in the Agent Skills format. All else is reached through an
//! [`Environment`](crate::Environment):
//!
//! ```
//! # let state = tempfile::tempdir().unwrap();
//! use iwe::Environment;
//! use iwe::skills::Use;
//!
//! let mut environment = Environment::new("workspaces/ict-review").with_state(state.path());
//! let episode = environment.start("file-0007", "my-agent")?.episode;
//! let carried = environment.skills_of(&episode)?;
//! environment.report_skill(&episode, &carried[0].name, Use::Applied)?;
//! assert_eq!(environment.skill(&carried[0].name)?.version.record.applied, 1);
//! # Ok::<(), iwe::Error>(())
//! ```
//!
//! A version is named as `NAME@NUMBER` or by its id, and `NAME` alone is the active one.
//!
//! A surface for agents may offer `skills`, `skill`, `skills_of`, `report_skill`, `propose_skill` and
//! `capture_skill`. What takes a [`Signature`] is for people, and so is a `Trial`, which can make a candidate active.

mod capture;
mod catalog;
mod decide;
mod document;
mod exchange;
mod folder;
#[cfg(feature = "client")]
mod interval;
mod limits;
mod offer;
mod propose;
mod record;
mod reference;
mod search;
mod survey;
mod tally;
mod terms;
#[cfg(feature = "client")]
mod trial;

pub use catalog::{Catalog, Detail, Status, Version};
pub use decide::Signature;
#[cfg(feature = "client")]
pub use interval::Difference;
pub use offer::{Carried, Offering};
pub(crate) use offer::{offer, plain_section};
pub use propose::{Content, Proposal};
pub use record::{Means, Record, Remedy, Suggestion};
#[cfg(feature = "client")]
pub use trial::{Comparison, Measures, Pair, Ruling, Side, Trial};

pub use crate::store::skills::{Action, Event, Kind, Use};

/// A short name for these parts, the same in every store.
fn digest<'p>(parts: impl IntoIterator<Item = &'p [u8]>) -> String {
    let mut hasher = blake3::Hasher::new();
    parts.into_iter().for_each(|part| _ = hasher.update(blake3::hash(part).as_bytes()));
    hasher.finalize().to_hex()[..16].to_owned()
}
