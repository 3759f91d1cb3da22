//! A habitat's run as one picture, for places that run no script.

use std::fmt::Write;

use crewlab_model::Outcome;
use crewlab_view::{Page, RunView};
use indexmap::IndexSet;
use quick_xml::escape::escape;

use super::replay::{Fate, HabitatReplay, Message};

const WIDTH: f64 = 920.0;
const MARGIN: f64 = 24.0;
const LABELS: f64 = 124.0;
const LANE: f64 = 30.0;
const BOLD_CHAR_WIDTH: f64 = 9.0;
const LINE: f64 = 20.0;
const KEY: &str = "Ticks run to the right. An arrow is a message. A grey cross is one that its link could not carry.";
const LANES_MAX: usize = 12;
const TICKS_MAX: u64 = 24;
const LINE_CHARS_MAX: usize = 104;

/// The verdicts and the sequence chart of a habitat's first 24 ticks shown, as SVG. A run with
/// faults is drawn beside the run without them. Other pages have no such picture.
pub fn picture(page: &Page) -> Option<String> {
    let (run, fault_free) = page.runs()?;
    let runs: Vec<&RunView> = fault_free.into_iter().chain([run]).collect();
    let lanes = lanes(run.replay.data()?);
    let mut svg = Svg(String::new());

    svg.text("title", MARGIN, 36.0, &page.title);
    let mut y = 40.0;
    for fault in &run.replay.faults {
        y += LINE;
        svg.text("", MARGIN, y, &format!("Fault: {fault}."));
    }
    let width = (WIDTH - LABELS - MARGIN) / runs.len() as f64;
    let top = y + 76.0;
    for (lane, &thing) in lanes.iter().enumerate() {
        svg.text("name", LABELS, top + lane as f64 * LANE + 4.0, name(run.replay.data()?, thing));
    }
    for (column, run) in runs.iter().enumerate() {
        let left = LABELS + MARGIN + column as f64 * width;
        let chart = Chart {
            run,
            data: run.replay.data()?,
            lanes: &lanes,
            left,
            top,
            width: width - MARGIN,
        };
        chart.draw(&mut svg);
    }
    y = top + lanes.len() as f64 * LANE;
    svg.text("key", LABELS + MARGIN, y, KEY);
    y += LINE / 2.0;
    let longest = run.verdicts.iter().map(|verdict| verdict.id.chars().count()).max();
    let indent = 2.0 * MARGIN + BOLD_CHAR_WIDTH * longest.unwrap_or(0) as f64;
    for verdict in run.verdicts.iter().filter(|verdict| verdict.result != Outcome::Pass) {
        y += LINE;
        let label = format!("{} {}", sign(verdict.result), verdict.id);
        svg.text(&verdict.result.to_string(), MARGIN, y, &label);
        svg.text("", indent, y, &verdict.explanation);
    }
    let (style, body, height) = (include_str!("../../page/picture.css"), svg.0, y + MARGIN);
    Some(format!(
        include_str!("../../page/picture.svg"),
        width = WIDTH,
        height = height,
        style = style,
        body = body
    ))
}

fn sign(outcome: Outcome) -> char {
    match outcome {
        Outcome::Pass => '✓',
        Outcome::Unknown => '?',
        Outcome::Fail => '✕',
    }
}

fn name(data: &HabitatReplay, thing: usize) -> &str {
    match data.cells.get(thing) {
        Some(cell) => &cell.name,
        None => &data.stations[thing - data.cells.len()].name,
    }
}

/// What a fault did to it.
fn trouble(message: Message) -> Option<&'static str> {
    let marks = [(Message::LATE, "late"), (Message::COPY, "repeat"), (Message::FLIPPED, "flipped")];
    let mark = marks.into_iter().find(|&(mark, _)| message.has(mark)).map(|(_, word)| word);
    (message.fate == Fate::Dropped).then_some("lost").or(mark)
}

/// Those that links join to the first message in trouble, from one end of the chain to the other.
fn lanes(data: &HabitatReplay) -> IndexSet<usize> {
    let reach = |start: usize| {
        let (mut found, mut open) = (IndexSet::new(), vec![start]);
        while let Some(thing) = open.pop().filter(|_| found.len() < LANES_MAX) {
            if found.insert(thing) {
                let ends = data.links.iter().flat_map(|it| [(it.from, it.to), (it.to, it.from)]);
                open.extend(ends.filter(|&(one, _)| one == thing).map(|(_, other)| other));
            }
        }
        found
    };
    let mut links = data.links.iter();
    let struck = links.find(|link| link.messages.iter().any(|&it| trouble(it).is_some()));
    let Some(link) = struck.or(data.links.first()) else { return IndexSet::new() };
    let near = reach(link.to);
    let whole = near.last().filter(|_| near.len() < LANES_MAX).map(|&end| reach(end));
    whole.unwrap_or(near)
}

struct Chart<'a> {
    run: &'a RunView,
    data: &'a HabitatReplay,
    lanes: &'a IndexSet<usize>,
    left: f64,
    top: f64,
    width: f64,
}

impl Chart<'_> {
    fn last(&self) -> u64 {
        self.data.last.min(self.data.first + TICKS_MAX)
    }

    fn x(&self, tick: u64) -> f64 {
        let ticks = (self.last() - self.data.first).max(1);
        self.left + (tick - self.data.first) as f64 * self.width / ticks as f64
    }

    fn y(&self, thing: usize) -> Option<f64> {
        Some(self.top + self.lanes.get_index_of(&thing)? as f64 * LANE)
    }

    fn draw(&self, svg: &mut Svg) {
        let (outcome, faults) = (self.run.outcome, self.run.replay.faults.len());
        let sign = sign(outcome);
        let heading = match faults {
            0 => format!("{sign} No faults: {outcome}"),
            1 => format!("{sign} One fault: {outcome}"),
            _ => format!("{sign} {faults} faults: {outcome}"),
        };
        svg.text(&format!("heading {outcome}"), self.left, self.top - 42.0, &heading);
        let bottom = self.top + (self.lanes.len() as f64 - 0.6) * LANE;
        for tick in (self.data.first..=self.last()).step_by(2) {
            svg.line("grid", [self.x(tick), self.top - 12.0], [self.x(tick), bottom]);
            svg.text("tick", self.x(tick), self.top - 18.0, &tick.to_string());
        }
        for y in self.lanes.iter().filter_map(|&thing| self.y(thing)) {
            svg.line("lane", [self.left, y], [self.left + self.width, y]);
        }
        let shown = self.data.first..=self.last();
        for link in &self.data.links {
            let Some((from, to)) = self.y(link.from).zip(self.y(link.to)) else { continue };
            for &message in &link.messages {
                if [message.sent, message.due].iter().all(|&tick| shown.contains(&tick.into())) {
                    self.arrow(svg, message, from, to);
                }
            }
        }
    }

    fn arrow(&self, svg: &mut Svg, message: Message, from: f64, to: f64) {
        let start = [self.x(message.sent.into()), from];
        let end = [self.x(message.due.into()), to];
        let word = trouble(message);
        let class = if word.is_some() { "struck" } else { "" };
        let [x, y] = [start[0].midpoint(end[0].max(start[0] + 14.0)), from.midpoint(to)];
        if matches!(message.fate, Fate::Flying | Fate::Taken | Fate::Arrived) {
            svg.line(&format!("message {class}"), start, end);
        } else {
            let (class, arm) = (format!("lost {class}"), if word.is_some() { 5.0 } else { 2.5 });
            svg.line(&class, start, [x, y]);
            svg.line(&class, [x - arm, y - arm], [x + arm, y + arm]);
            svg.line(&class, [x - arm, y + arm], [x + arm, y - arm]);
        }
        word.into_iter().for_each(|word| svg.text("note", x + 10.0, y + 4.0, word));
    }
}

struct Svg(String);

impl Svg {
    fn text(&mut self, class: &str, x: f64, y: f64, text: &str) {
        let mut line: String = crewlab_source::plain(text).chars().take(LINE_CHARS_MAX).collect();
        line.extend((text.chars().count() > LINE_CHARS_MAX).then_some('…'));
        let line = escape(&*line);
        let _ = writeln!(self.0, r#"<text class="{class}" x="{x:.1}" y="{y:.1}">{line}</text>"#);
    }

    fn line(&mut self, class: &str, [x1, y1]: [f64; 2], [x2, y2]: [f64; 2]) {
        let _ = writeln!(self.0, r#"<path class="{class}" d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}"/>"#);
    }
}
