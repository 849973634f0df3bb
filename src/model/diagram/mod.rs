//! Draws a model as SVG. Each app has a panel, with its states in rows by their distance from the start.
//!
//! The transitions between two states share one arrow. Its label takes a place in a row between the states' rows, so
//! that no text covers another.

mod layout;

use std::collections::{BTreeMap, VecDeque};

use super::Model;
use super::goal::items::Mark;
use crate::journal::DIAGRAM_RANK;
use layout::Node;

const LETTER: f32 = 6.6;
const LINE: f32 = 16.0;
const MARGIN: f32 = 24.0;
const LONGEST_LABEL: usize = 48;
/// In a panel with more arrows than this, long arrows go straight. Routing them around the others would take too much
/// room.
const MAX_STEERED: usize = 300;
/// Panels stand side by side up to this width.
const PAGE: f32 = 1300.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Unwalked,
    Plain,
    Good,
    Bad,
}

impl Tone {
    const ALL: [Tone; 4] = [Tone::Unwalked, Tone::Plain, Tone::Good, Tone::Bad];

    fn ink(self) -> &'static str {
        ["#757b85", "#1f3a5f", "#1a7a37", "#c0182b"][self as usize]
    }

    fn fill(self) -> &'static str {
        ["#f2f2f2", "#d6e4f5", "#c6efce", "#ffc7ce"][self as usize]
    }

    /// The line style differs too, so that the diagram does not depend on colour.
    fn stroke(self) -> String {
        let manner = [r#"stroke-dasharray="4 3""#, "", r#"stroke-width="1.5""#, r#"stroke-width="2.5""#][self as usize];
        format!(r#"stroke="{}" {manner} {}"#, self.ink(), self.rank())
    }

    /// It lets a report join the diagrams of several runs.
    fn rank(self) -> String {
        format!(r#"{DIAGRAM_RANK}="{}""#, self as u8)
    }
}

/// The transitions from one state to another, and the nodes that their line passes.
struct Arrow {
    lines: Vec<(String, Tone)>,
    label: usize,
    path: Vec<usize>,
}

pub fn diagram(model: &Model, legend: &[(Tone, &str)], tone: &dyn Fn(Mark) -> Tone) -> String {
    let (mut body, mut left) = (String::new(), MARGIN);
    for (tone, meaning) in legend {
        body += &format!(
            r#"<rect x="{left}" y="12" width="24" height="14" rx="4" fill="{}" {}/>"#,
            tone.fill(),
            tone.stroke()
        );
        body += &text(left + 30.0, 23.0, meaning, *tone, "");
        left += 50.0 + width_of(meaning);
    }
    let (mut width, mut height, mut top, mut left) =
        (left, 0.0f32, if legend.is_empty() { MARGIN } else { 40.0 }, MARGIN);
    for app in 0..model.apps.len() {
        let (panel, size) = panel(model, app, tone);
        if left > MARGIN && left + size.0 > PAGE {
            (left, top) = (MARGIN, height);
        }
        body += &format!("\n<g transform=\"translate({left:.0} {top:.0})\">{panel}</g>");
        left += size.0 + MARGIN;
        (width, height) = (width.max(left), height.max(top + size.1 + MARGIN));
    }
    let marker = |tone: Tone| {
        let shape =
            r#"viewBox="0 0 10 10" refX="9" refY="5" markerWidth="9" markerHeight="9" markerUnits="userSpaceOnUse""#;
        format!(
            r#"<marker id="tip{}" {shape} orient="auto"><path d="M0 0L10 5L0 10z" fill="{}"/></marker>"#,
            tone as u8,
            tone.ink()
        )
    };
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" viewBox=\"0 0 {width:.0} {height:.0}\" \
         font-family=\"Arial, Liberation Sans, sans-serif\" font-size=\"12\">\n<defs>{}</defs>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}\n</svg>\n",
        Tone::ALL.map(marker).concat()
    )
}

fn width_of(text: &str) -> f32 {
    text.chars().map(|letter| if letter > '\u{2e80}' { 2.0 * LETTER } else { LETTER }).sum()
}

fn shortened(text: &str) -> String {
    let letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    letters.take(LONGEST_LABEL).chain(text.chars().nth(LONGEST_LABEL).map(|_| '…')).collect()
}

fn text(x: f32, y: f32, words: &str, tone: Tone, manner: &str) -> String {
    let (ink, rank, words) = (tone.ink(), tone.rank(), quick_xml::escape::escape(words));
    format!(r#"<text x="{x:.0}" y="{y:.0}" fill="{ink}" {rank} {manner}>{words}</text>"#)
}

fn boxed(node: &Node, inset: f32, manner: &str) -> String {
    let (width, height) = (node.width - 2.0 * inset, node.height - 2.0 * inset);
    let (x, y) = (node.x - width / 2.0, node.y - height / 2.0);
    format!(r#"<rect x="{x:.0}" y="{y:.0}" width="{width:.0}" height="{height:.0}" rx="{:.0}" {manner}/>"#, 9.0 - inset)
}

fn panel(model: &Model, app: usize, tone: &dyn Fn(Mark) -> Tone) -> (String, (f32, f32)) {
    let states: Vec<usize> = (0..model.states.len()).filter(|&state| model.states[state].app == app).collect();
    let (mut nodes, arrows) = graph(model, &states, model.apps[app].start, tone);
    let (width, height) = layout::place(&mut nodes);
    let own = &model.apps[app];
    let title = model.devices[own.device]
        .as_ref()
        .map_or(own.name.clone(), |device| format!("{} on {}", own.name, device.text));
    let size = (width.max(1.2 * width_of(&shortened(&title))) + 2.0 * MARGIN, height + 56.0);
    let mut svg =
        format!(r##"<rect width="{:.0}" height="{:.0}" rx="8" fill="#fafbfc" stroke="#d0d5dd"/>"##, size.0, size.1);
    svg += &text(12.0, 21.0, &shortened(&title), Tone::Plain, r#"font-size="14" font-weight="bold""#);
    svg += &format!("\n<g transform=\"translate({MARGIN} 62)\">");
    svg.extend(arrows.iter().map(|arrow| line(arrow, &nodes)));
    for Arrow { lines, label, .. } in &arrows {
        let node = &nodes[*label];
        svg += &boxed(node, 0.0, r##"fill="white" stroke="#e4e7ec""##);
        for (index, (words, tone)) in lines.iter().enumerate() {
            svg += &text(
                node.x,
                node.y - node.height / 2.0 + LINE * (index + 1) as f32 - 1.0,
                words,
                *tone,
                r#"text-anchor="middle""#,
            );
        }
    }
    for (node, &state) in nodes.iter().zip(&states) {
        let tone = tone(Mark::State(state));
        svg += &boxed(node, 0.0, &format!(r#"fill="{}" {}"#, tone.fill(), tone.stroke()));
        let inner_line = || boxed(node, 3.0, &format!(r#"fill="none" stroke="{}" {}"#, tone.ink(), tone.rank()));
        svg.extend(model.states[state].is_end.then(inner_line));
        svg += &text(
            node.x,
            node.y + 4.0,
            &shortened(&model.states[state].name),
            tone,
            r#"text-anchor="middle" font-weight="bold""#,
        );
        if state == own.start {
            let (x, y, ink) = (node.x, node.y - node.height / 2.0, Tone::Plain.ink());
            svg += &format!(r#"<circle cx="{x:.0}" cy="{:.0}" r="5" fill="{ink}"/>"#, y - 24.0);
            svg += &format!(r#"<path d="M{x:.0} {:.0}v22" stroke="{ink}" marker-end="url(#tip1)"/>"#, y - 22.0);
        }
        svg += "\n";
    }
    (svg + "</g>", size)
}

/// The first nodes are the states.
fn graph(model: &Model, states: &[usize], start: usize, tone: &dyn Fn(Mark) -> Tone) -> (Vec<Node>, Vec<Arrow>) {
    let mut joined: BTreeMap<(usize, usize), Vec<(String, Tone)>> = BTreeMap::new();
    for (index, transition) in model.transitions.iter().enumerate() {
        let (Ok(from), Ok(to)) = (states.binary_search(&transition.from), states.binary_search(&transition.to)) else {
            continue;
        };
        let guard = transition.when.as_ref().map(|(_, field)| format!(" [{}]", field.text)).unwrap_or_default();
        joined
            .entry((from, to))
            .or_default()
            .push((shortened(&format!("{}{guard}", transition.action)), tone(Mark::Transition(index))));
    }
    let mut rows = vec![None; states.len()];
    for root in states.binary_search(&start).into_iter().chain(0..states.len()) {
        let mut queue = VecDeque::from([(root, 0)]);
        while let Some((state, row)) = queue.pop_front() {
            if rows[state].is_none() {
                rows[state] = Some(row);
                queue.extend(joined.range((state, 0)..(state + 1, 0)).map(|(&(_, to), _)| (to, row + 2)));
            }
        }
    }
    let node = |(&state, row): (&usize, Option<usize>)| {
        let width = (1.1 * width_of(&shortened(&model.states[state].name)) + 28.0).max(90.0);
        Node { row: row.unwrap_or(0), width, height: 34.0, ..Node::default() }
    };
    let (mut nodes, mut arrows): (Vec<Node>, _) = (states.iter().zip(rows).map(node).collect(), Vec::new());
    let is_steered = joined.len() <= MAX_STEERED;
    for ((from, to), lines) in joined {
        let (label, goes_up) = (nodes.len(), nodes[to].row < nodes[from].row);
        let row = if goes_up { nodes[from].row - 1 } else { nodes[from].row + 1 };
        let width = lines.iter().map(|(words, _)| width_of(words)).fold(0.0, f32::max) + 14.0;
        nodes.push(Node { row, width, height: LINE * lines.len() as f32 + 6.0, ..Node::default() });
        nodes.extend((nodes[to].row + 1..row).rev().filter(|_| is_steered).map(|row| Node { row, ..Node::default() }));
        let path: Vec<usize> = [from].into_iter().chain(label..nodes.len()).chain([to]).collect();
        for pair in path.windows(2) {
            nodes[pair[0]].neighbours.push(pair[1]);
            nodes[pair[1]].neighbours.push(pair[0]);
        }
        arrows.push(Arrow { lines, label, path });
    }
    (nodes, arrows)
}

fn line(arrow: &Arrow, nodes: &[Node]) -> String {
    let turns_back = nodes[arrow.path[0]].row == nodes[arrow.path[arrow.path.len() - 1]].row;
    let mut path = String::new();
    for (leg, pair) in arrow.path.windows(2).enumerate() {
        let (from, to) = (&nodes[pair[0]], &nodes[pair[1]]);
        let down = if to.row > from.row { 0.5 } else { -0.5 };
        // A line meets a box on the side that it comes from, and the two legs of a loop stay apart.
        let apart = if turns_back { 14.0 * leg as f32 - 7.0 } else { 0.0 };
        let meet = |own: &Node, other: &Node| {
            own.x + apart + (0.2 * (other.x - own.x)).clamp(-0.33 * own.width, 0.33 * own.width)
        };
        let ((x0, y0), (x1, y1)) =
            ((meet(from, to), from.y + down * from.height), (meet(to, from), to.y - down * to.height));
        let (start, middle) = (if leg == 0 { 'M' } else { 'L' }, (y0 + y1) / 2.0);
        path += &format!(
            "{start}{x0:.0} {y0:.0}C{x0:.0} {middle:.0} {:.0} {middle:.0} {x1:.0} {y1:.0}",
            x1 + 0.1 * (x0 - x1)
        );
    }
    let tone = arrow.lines.iter().map(|(_, tone)| *tone).max().unwrap_or(Tone::Plain);
    format!("<path d=\"{path}\" fill=\"none\" {} marker-end=\"url(#tip{})\"/>\n", tone.stroke(), tone as u8)
}
