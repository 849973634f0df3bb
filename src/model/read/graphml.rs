//! Reads a GraphWalker model from yEd's GraphML, where the labels carry all the meaning.

use std::path::Path;
use std::sync::LazyLock;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use regex::Regex;

use super::graphwalker::{Element, File, Graph};
use crate::base::{Place, Problem};

/// A node or an edge, as it is drawn.
struct Shape {
    is_node: bool,
    element: Element,
    label: String,
    is_group: bool,
}

pub fn read(path: &Path, text: &str) -> Result<File, Problem> {
    let mut reader = Reader::from_str(text);
    let shapes = shapes(&mut reader).map_err(|error| {
        let place = Place::in_text(path, text, reader.buffer_position() as usize);
        Problem::new(format!("this is not valid GraphML: {error}")).at(place)
    })?;
    let (mut graph, mut start) = (Graph::default(), None);
    for Shape { is_node, mut element, label, .. } in shapes.into_iter().filter(|shape| !shape.is_group) {
        let initial = read_label(&label, is_node, &mut element).map_err(|problem| problem.at(path))?;
        graph.actions.get_or_insert_default().extend(initial);
        match &element.name {
            Some(name) if is_node && name.eq_ignore_ascii_case("start") => start = element.id,
            _ if is_node => graph.vertices.push(element),
            _ => graph.edges.push(element),
        }
    }
    for edge in graph.edges.iter_mut().filter(|edge| edge.source_vertex_id == start) {
        edge.source_vertex_id = None;
    }
    Ok(File { models: vec![graph] })
}

fn shapes(reader: &mut Reader<&[u8]>) -> Result<Vec<Shape>, Box<dyn std::error::Error>> {
    let (mut done, mut open, mut in_label) = (Vec::new(), Vec::<Shape>::new(), false);
    loop {
        let event = reader.read_event()?;
        match &event {
            Event::Start(tag) | Event::Empty(tag) => match tag.local_name().as_ref() {
                "node" | "edge" if matches!(event, Event::Empty(_)) => done.push(shape(tag)),
                "node" | "edge" => open.push(shape(tag)),
                "graph" => open.last_mut().into_iter().for_each(|node| node.is_group = true),
                "NodeLabel" | "EdgeLabel" => in_label = matches!(event, Event::Start(_)),
                _ => {}
            },
            Event::End(tag) => match tag.local_name().as_ref() {
                "node" | "edge" => done.extend(open.pop()),
                "NodeLabel" | "EdgeLabel" => in_label = false,
                _ => {}
            },
            Event::Eof if open.is_empty() => return Ok(done),
            Event::Eof => return Err("it ends too early".into()),
            _ => {}
        }
        let Some(Shape { label, .. }) = open.last_mut().filter(|_| in_label) else { continue };
        match event {
            Event::Text(text) => label.push_str(&text),
            Event::CData(text) => label.push_str(&text),
            Event::GeneralRef(name) => label.push_str(&unescape(&format!("&{};", &*name))?),
            _ => label.push('\n'),
        }
    }
}

fn shape(tag: &BytesStart) -> Shape {
    let [id, source_vertex_id, target_vertex_id] = ["id", "source", "target"].map(|name| {
        Some(tag.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
    });
    let element = Element { id, source_vertex_id, target_vertex_id, ..Element::default() };
    Shape { is_node: tag.local_name().as_ref() == "node", element, label: String::new(), is_group: false }
}

/// Gives what `INIT:` sets.
fn read_label(label: &str, is_node: bool, element: &mut Element) -> Result<Option<String>, Problem> {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s:/\*.*?\*/)|//.*").expect("a valid pattern"));
    static FIELD: LazyLock<Regex> = LazyLock::new(|| {
        let fields = [
            r"\[(?<guard>[^\]]*)\]",
            r"(?-u:\b)REQTAG\s*[:=](?<requirements>.*)",
            r"(?-u:\b)SHARED\s*:\s*(?<shared>\S+)",
            r"(?-u:\b)(?i:weight)\s*=\s*(?<weight>[0-9.]+)",
            r"(?-u:\b)(?i:dependency)\s*=\s*[0-9]+",
            r"(?-u:\b)(?<blocked>BLOCKED)(?-u:\b)",
            r"(?:(?<init>INIT)\s*:|/)(?<actions>(?:[^;\[]*;)+|[^;\[\n]*)",
        ];
        Regex::new(&fields.join("|")).expect("a valid pattern")
    });
    let (label, mut initial) = (COMMENT.replace_all(label, " "), None);
    for field in FIELD.captures_iter(&label) {
        let text = |name| field.name(name).map(|found| found.as_str().to_string());
        element.guard = text("guard").or(element.guard.take());
        element.shared_state = text("shared").or(element.shared_state.take());
        element.weight = text("weight").and_then(|weight| weight.parse().ok()).or(element.weight);
        element.requirements.get_or_insert_default().extend(text("requirements"));
        match text("init") {
            Some(_) => initial = text("actions"),
            None => element.actions.get_or_insert_default().extend(text("actions")),
        }
        if text("blocked").is_some() {
            element.properties = serde_json::json!({ "blocked": true });
        }
    }
    let name = FIELD.replace_all(&label, " ").split_whitespace().collect::<Vec<_>>().join(" ");
    // The rest of a guard or an action that was not understood must not be taken for a name.
    if name.contains(['[', ']', '=', ';']) {
        let what = if is_node { "node" } else { "edge" };
        return Err(Problem::new(format!("cannot read the label of the {what} \"{}\"", label.trim()))
            .help("a label is like: name [guard] / action; action;"));
    }
    element.name = Some(name);
    Ok(initial)
}
