//! Nodes and monitors written in Rust.

mod catch;
mod monitor;
mod node;
mod serve;
mod system;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::monitor::{Fact, Monitor, Watch};
pub use self::node::{Context, Node};
pub use self::serve::serve;
pub use self::system::System;
use crate::Json;

/// What a state, a disk or a message can be: derive `Serialize`, `Deserialize` and `PartialEq`.
///
/// Equal values must give equal JSON, so use `BTreeSet` and `BTreeMap` where you would use hashing.
pub trait Data: Serialize + DeserializeOwned + PartialEq {}

impl<T: Serialize + DeserializeOwned + PartialEq> Data for T {}

/// Reads a state or a disk, where `null` means that there is none yet.
fn read<T: Data + Default>(value: &Json) -> Result<T, String> {
    if value.is_null() {
        return Ok(T::default());
    }
    value.read().map_err(|error| format!("{value} cannot be read back: {error}"))
}

/// Writes a state or a disk. If `is_checked`, it must read back as it was: a field that JSON loses
/// would make two different states one, and a proof unsound.
fn write<T: Data + Default>(value: &T, is_checked: bool) -> Result<Json, String> {
    let name = std::any::type_name::<T>();
    let json = Json::of(value).map_err(|error| format!("a `{name}` has no JSON form: {error}"))?;
    if is_checked && read::<T>(&json)? != *value {
        return Err(format!(
            "a `{name}` changes when it is written as {json} and read back; skip no field, and nest no `Option` in another"
        ));
    }
    Ok(json)
}

/// `value` as a `T` writes it.
fn rewrite<T: Data>(value: &Json) -> Option<Json> {
    Json::of(&value.read::<T>().ok()?).ok()
}
