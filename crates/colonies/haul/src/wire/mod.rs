//! The coordinator over JSON lines, for a game in any language. `docs/haul-wire.md` is the reference.
//!
//! ```
//! let frames = r#"{"tick": 0, "start": {}, "supply": {"steel": 75}, "room": {"shelf": 50}}
//! {"tick": 1, "do": [{"op": "prospect", "pawn": "ada", "stack": "steel", "cell": "shelf"}]}"#;
//! let mut answers = Vec::new();
//! crewlab_haul::wire::serve(frames.as_bytes(), &mut answers)?;
//! assert!(String::from_utf8_lossy(&answers).contains(r#""trip_quantity_max":25"#));
//! # Ok::<(), std::io::Error>(())
//! ```

mod frame;
mod session;
mod tell;

use std::io::{self, BufRead, Read, Write};

use serde_json::json;

use self::session::Session;

/// The longest line that is read.
const LINE_BYTES_MAX: u64 = 16 << 20;

/// Answers each frame of `input` with one line, until the input ends. A frame that is refused changes
/// nothing, and the next is read as usual.
///
/// # Errors
/// When either stream fails.
pub fn serve(mut input: impl BufRead, mut output: impl Write) -> io::Result<()> {
    let (mut session, mut line) = (None, Vec::new());
    loop {
        line.clear();
        let length = input.by_ref().take(LINE_BYTES_MAX).read_until(b'\n', &mut line)? as u64;
        let text = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&line).trim_ascii();
        let answer = match length {
            0 => return Ok(()),
            LINE_BYTES_MAX if !line.ends_with(b"\n") => {
                input.skip_until(b'\n')?;
                Err(format!("a frame may be {} MiB at most", LINE_BYTES_MAX >> 20))
            }
            _ if text.is_empty() => continue,
            _ => frame::read(text).and_then(|frame| Session::play(&mut session, frame)),
        };
        let answer = answer.unwrap_or_else(|message| json!({ "error": message }));
        output.write_all(format!("{answer}\n").as_bytes())?;
        output.flush()?;
    }
}
