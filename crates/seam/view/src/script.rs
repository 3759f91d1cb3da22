//! A page's JavaScript, and packing it into one file with the styles and the data.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use quick_xml::escape::escape;
use serde_json::{Map, json};

/// Higher levels take several times as long to save a few percent.
const COMPRESSION: u8 = 4;

const STYLES: [&str; 3] = [
    include_str!("../page/style/theme.css"),
    include_str!("../page/style/layout.css"),
    include_str!("../page/style/charts.css"),
];

/// The JavaScript that draws one model. Make one with [`script!`](crate::script).
#[derive(Clone, Copy, Debug)]
pub struct Script {
    /// Its modules import each other as `page/NAME/MODULE`, and this crate's as `page/MODULE`.
    pub name: &'static str,
    /// The name and source of each module. The first is the entry: see `page/src/model.d.ts`.
    pub modules: &'static [(&'static str, &'static str)],
    /// CSS to add to the page's own.
    pub style: &'static str,
}

/// A [`Script`] of the `.js` files in a directory beside the calling file:
/// `script!("colony" in "../page/": "index" "map")`.
#[macro_export]
macro_rules! script {
    ($name:literal in $directory:literal: $($module:literal)+) => {
        $crate::Script {
            name: $name,
            modules: &[$(($module, include_str!(concat!($directory, $module, ".js")))),+],
            style: "",
        }
    };
}

const SHARED: Script = script!("" in "../page/src/":
    "main" "dom" "words" "state" "track" "run" "transport" "board" "pen" "log" "charts"
    "exploration" "faultmap"
);

/// The scripts stay a set of modules, joined by an import map, so no bundler is needed.
pub(crate) fn html(title: &str, script: Script, json: &[u8]) -> String {
    let shared = SHARED.modules.iter().map(|(name, source)| (format!("page/{name}"), source));
    let own = script.modules.iter().enumerate().map(|(index, (name, source))| match index {
        0 => ("page/model".to_owned(), source),
        _ => (format!("page/{}/{name}", script.name), source),
    });
    let imports = shared.chain(own).map(|(name, source)| {
        (name, json!(format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(source))))
    });
    format!(
        include_str!("../page/page.html"),
        title = escape(title),
        styles = STYLES.concat() + script.style,
        imports = json!({ "imports": Map::from_iter(imports) }),
        // As base64, nothing that a user wrote can end the element that holds it.
        data = BASE64_STANDARD.encode(compress_to_vec_zlib(json, COMPRESSION)),
    )
}
