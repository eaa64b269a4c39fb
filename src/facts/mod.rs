//! Values and records, and how they are stored.

mod batch;
mod builder;
mod capitals;
mod clock;
mod condense;
mod date;
mod key;
mod number;
pub mod pointer;
mod shape;
mod small;
mod stored;
mod tree;
mod value;

pub use batch::{Batch, Flaw, List, Node, Object, Origin, Record, SourceId};
pub use builder::Builder;
pub use capitals::amount_in_capitals;
pub use clock::{Clock, instant};
pub use condense::Projection;
pub use date::{Date, DateError};
pub use key::{Key, KeyWriter};
pub use number::{Fault, Number, NumberError, Sum};
pub use shape::{Field, Kind, Layout, Shape, ShapeId, Shapes};
pub use small::Small;
pub use stored::Stored;
pub use tree::{Content, Member, Tree};
pub use value::Value;
