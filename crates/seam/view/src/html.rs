//! Packing a page, its script and its styles into one file.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use quick_xml::escape::escape;
use serde_json::{Map, json};

use crate::Page;

/// Higher levels take several times as long to save a few percent.
const COMPRESSION: u8 = 4;

const STYLES: [&str; 3] = [
    include_str!("../page/style/theme.css"),
    include_str!("../page/style/layout.css"),
    include_str!("../page/style/charts.css"),
];

macro_rules! modules {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../page/src/", $name, ".js")))),*]
    };
}

/// The script stays a set of modules, joined by an import map, so no bundler is needed.
const MODULES: &[(&str, &str)] = modules!(
    "main" "dom" "words" "state" "track" "run" "transport" "board" "pen" "log" "charts" "exploration"
    "faultmap" "study" "search" "scenario/decisions" "scenario/timeline" "colony/index" "colony/map"
    "habitat/index" "habitat/map" "habitat/shapes" "habitat/messages" "habitat/inspector"
    "habitat/sequence" "habitat/work"
);

impl Page {
    /// The whole page as one file, which asks the network for nothing.
    pub fn to_html(&self) -> String {
        let json = serde_json::to_vec(self).expect("a page has a JSON form");
        let imports = MODULES.iter().map(|(name, source)| {
            let url = format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(source));
            (format!("page/{name}"), json!(url))
        });
        format!(
            include_str!("../page/page.html"),
            title = escape(&*self.title),
            styles = STYLES.concat(),
            imports = json!({ "imports": Map::from_iter(imports) }),
            // As base64, nothing that a user wrote can end the element that holds it.
            data = BASE64_STANDARD.encode(compress_to_vec_zlib(&json, COMPRESSION)),
        )
    }
}
