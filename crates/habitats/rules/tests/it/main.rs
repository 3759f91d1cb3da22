//! The text form, through the public interface.

mod meaning;
mod messages;
mod properties;

use crewlab_rules::Script;
use crewlab_source::Source;

fn script(text: &str) -> Script {
    Script::parse(&Source::new("test.rules", text)).unwrap_or_else(|problems| panic!("{problems}"))
}
