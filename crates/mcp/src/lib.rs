//! crewlab's tools for agents, as a [Model Context Protocol](https://modelcontextprotocol.io) server.
//!
//! [`serve`] offers one set of [`Tools`] on standard input and output. An [`Entrant`] has those of one
//! arm of a study, and a [`Workspace`] those for the files of one directory. Either can also be called
//! directly:
//!
//! ```
//! use crewlab_mcp::{Tools, Workspace};
//! use serde_json::json;
//!
//! let tools = Workspace::new(crewlab::Crewlab::default(), &[])?;
//! assert!(tools.call("run", json!({ "file": "example:errand" })).unwrap().starts_with("PASS"));
//! assert!(tools.call("run", json!({ "file": "../elsewhere.toml" })).is_err());
//! # Ok::<(), crewlab::Error>(())
//! ```

mod confined;
mod entrant;
mod manual;
mod server;
mod tell;
mod tools;
mod workspace;

pub use entrant::Entrant;
pub use server::serve;
pub use tools::{Answer, Tool, Tools};
pub use workspace::Workspace;
