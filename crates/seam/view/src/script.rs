//! A page's JavaScript, and packing it into one file with the styles and the data.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use itertools::Itertools;
use miniz_oxide::deflate::compress_to_vec_zlib;
use quick_xml::escape::escape;
use serde::Serialize;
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

/// Draws a model that has no picture of its own.
pub(crate) const LOG_SCRIPT: Script = script!("log" in "../page/src/log/": "index");

const SHARED: Script = script!("" in "../page/src/":
    "main" "unpack" "dom" "words" "state" "track" "run" "transport" "board" "pen" "log" "charts"
    "exploration" "faultmap"
);

impl Script {
    /// A page that this script starts, with `data`, and that may ask its own server for more. It draws
    /// the runs of `model`.
    pub fn live_page(self, title: &str, model: Option<Self>, data: &impl Serialize) -> String {
        html(title, model.unwrap_or(LOG_SCRIPT), Some(self), data)
    }

    /// Each module's source, by the name that it is imported under.
    fn sources(self, entry: &'static str) -> impl Iterator<Item = (String, &'static str)> {
        self.modules.iter().enumerate().map(move |(index, &(name, source))| match index {
            0 => (entry.to_owned(), source),
            _ => (["page", self.name, name].iter().filter(|it| !it.is_empty()).join("/"), source),
        })
    }
}

/// The scripts stay a set of modules, joined by an import map, so no bundler is needed.
pub(crate) fn html(
    title: &str,
    model: Script,
    live: Option<Script>,
    data: &impl Serialize,
) -> String {
    let sources = SHARED.sources("page/main").chain(model.sources("page/model"));
    // A live script's entry comes later, and so takes the place of the usual one.
    let sources = sources.chain(live.into_iter().flat_map(|live| live.sources("page/main")));
    let imports = sources.map(|(name, source)| {
        (name, json!(format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(source))))
    });
    let json = serde_json::to_vec(data).expect("a page is plain data");
    format!(
        include_str!("../page/page.html"),
        title = escape(title),
        connects = if live.is_some() { "self" } else { "none" },
        styles = STYLES.concat() + model.style + live.map_or("", |live| live.style),
        imports = json!({ "imports": Map::from_iter(imports) }),
        // As base64, nothing that a user wrote can end the element that holds it.
        data = BASE64_STANDARD.encode(compress_to_vec_zlib(&json, COMPRESSION)),
    )
}
