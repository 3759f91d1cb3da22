//! What crewlab asks of the machine that it runs on. This crate knows no model and no verdict.
//!
//! A [`Child`] is a program that ends, with all that it started, when it is dropped or when this
//! process dies. A [`Confinement`] says which files it may touch. A [`LineProgram`] is a child
//! that is talked to in lines, a [`Client`] speaks HTTP, and a [`Chat`] asks a language model.
//! A [`Guest`] is a child that is not trusted, and [`Staged`] a private copy of its artifact.
//!
//! ```
//! # #[cfg(unix)] {
//! use std::io::{BufRead, BufReader, Write};
//! use std::process::{Command, Stdio};
//!
//! let mut command = Command::new("cat");
//! command.stdin(Stdio::piped()).stdout(Stdio::piped());
//! let mut child = crewlab_host::Child::spawn(command, None)?;
//! let (mut input, output) = child.pipes().expect("both are piped");
//! writeln!(input, "hello")?;
//! assert_eq!(BufReader::new(output).lines().next().transpose()?.as_deref(), Some("hello"));
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chat;
mod child;
mod clock;
mod confinement;
mod guest;
mod http;
mod lines;
mod program;
mod secrets;
mod staging;
mod stderr;

pub use chat::{Chat, ChatError, Prompt};
pub use child::{Child, StartError};
pub use clock::Deadline;
pub use confinement::Confinement;
pub use guest::{Guest, free_address, is_listening};
pub use http::{Client, HttpError, Request, Response};
pub use lines::{LineProgram, NoLine};
pub use program::{python, start_program};
pub use secrets::Secrets;
pub use staging::{Staged, commit_id, refuse_link, regular_file_name, unreadable};
