//! The manual, a section at a time.

use crewlab_source::suggest;

use crate::tools::Answer;

macro_rules! pages {
    ($($name:literal)+) => {
        [$(($name, include_str!(concat!("../", env!("MANUAL"), "/", $name, ".md")))),+]
    };
}

const PAGES: [(&str, &str); 17] = pages!(
    "tutorial" "worlds" "rules" "promises" "contracts" "variation" "prove" "orders" "forever" "formats/experiment"
    "scenarios" "decisions" "colonies" "python" "python-reference" "wire" "glossary"
);

/// With no `page`, the contents. With no `section`, the page's opening and the names of the others.
pub(crate) fn read(page: Option<&str>, section: Option<&str>) -> Answer {
    let Some(page) = page else {
        let line = |(name, text): (&str, &str)| {
            format!("{name}: {}\n", title(text).trim_start_matches("# "))
        };
        return Ok(PAGES.map(line).concat() + "Next: `manual` with one of these as `page`.");
    };
    let name = page.trim().to_lowercase();
    let (_, text) = (PAGES.iter().find(|(known, _)| *known == name.trim_end_matches(".md")))
        .ok_or_else(|| {
            format!("there is no page `{page}`; {}", suggest(&name, PAGES.map(|it| it.0)))
        })?;
    let mut sections = text.split("\n## ");
    let opening = sections.next().unwrap_or_default();
    let titles = Vec::from_iter(sections.clone().map(title)).join("; ");
    match section {
        None => Ok(format!("{opening}\nNext: `manual` with one of these as `section`: {titles}")),
        Some(wanted) => (sections.find(|it| title(it).eq_ignore_ascii_case(wanted.trim())))
            .map(|found| format!("## {found}"))
            .ok_or_else(|| format!("`{page}` has no section `{wanted}`; it has: {titles}")),
    }
}

fn title(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
