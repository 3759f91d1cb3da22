//! Child processes, as their owners see them.

#[cfg(target_os = "linux")]
mod children;
