//! A program's standard error, held back while it starts so that a failure can quote it.

use std::io::{self, PipeWriter, Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

const HELD_BYTES_MAX: usize = 64 * 1024;
/// A process that has left the program's group may keep the pipe open for ever.
const DRAIN_TIME_MAX: Duration = Duration::from_millis(500);

/// What is not taken goes to this process's standard error, at the latest when this is dropped.
#[derive(Debug)]
pub(crate) struct Relay {
    held: Held,
    /// Disconnects when the pipe has been read to its end.
    drained: Receiver<()>,
}

/// `None` once released.
#[derive(Clone, Debug)]
struct Held(Arc<Mutex<Option<Vec<u8>>>>);

impl Relay {
    pub(crate) fn start() -> io::Result<(Self, PipeWriter)> {
        let ((mut reader, writer), (reading, drained)) = (io::pipe()?, mpsc::channel());
        let held = Held(Arc::new(Mutex::new(Some(Vec::new()))));
        let shared = held.clone();
        thread::spawn(move || {
            let (_reading, mut chunk) = (reading, [0; 4096]);
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                shared.add(&chunk[..length]);
            }
        });
        Ok((Self { held, drained }, writer))
    }

    pub(crate) fn release(&self) {
        pass_on(&self.held.lock().take().unwrap_or_default());
    }

    /// All that is held, once the program has been stopped.
    pub(crate) fn take(&self) -> Vec<u8> {
        let _ = self.drained.recv_timeout(DRAIN_TIME_MAX);
        self.held.lock().take().unwrap_or_default()
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        pass_on(&self.take());
    }
}

impl Held {
    fn lock(&self) -> MutexGuard<'_, Option<Vec<u8>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, bytes: &[u8]) {
        let mut held = self.lock();
        match &mut *held {
            Some(earlier) if earlier.len() < HELD_BYTES_MAX => earlier.extend(bytes),
            _ => pass_on(&[&held.take().unwrap_or_default(), bytes].concat()),
        }
    }
}

fn pass_on(bytes: &[u8]) {
    // With standard error closed there is nobody left to tell.
    let _ = io::stderr().write_all(bytes);
}
