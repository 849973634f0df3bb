//! Pairs each `REPEAT`, `UNTIL` and `IF` of a sequence with its `<<END>>`.

use std::iter::Peekable;

use super::entry::{Control, SequenceLine};
use crate::base::Problem;

const DEEPEST_NESTING: usize = 10;

/// A line as it is written, and what it means.
pub type Line<'a> = (&'a str, SequenceLine<'a>);

/// A line, with the lines that it controls.
pub struct Node<'a> {
    pub text: &'a str,
    pub line: SequenceLine<'a>,
    pub body: Vec<Node<'a>>,
    /// What follows its `<<ELSE>>`.
    pub otherwise: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    fn alone((text, line): Line<'a>) -> Node<'a> {
        Node { text, line, body: Vec::new(), otherwise: Vec::new() }
    }
}

pub fn nest<'a>(lines: &[Line<'a>]) -> Result<Vec<Node<'a>>, Problem> {
    let mut lines = lines.iter().cloned().peekable();
    let nodes = nodes_until_mark(&mut lines, 0)?;
    match lines.next() {
        None => Ok(nodes),
        Some((_, SequenceLine::Else)) => Err(stray_else()),
        Some(_) => Err(Problem::new("an <<END>> has no REPEAT, UNTIL or IF to end")
            .help("remove it; Block~IF needs none, because it concerns only that block")),
    }
}

/// The lines that control nothing. They can be resolved even if the nesting is wrong.
pub fn without_controls<'a>(lines: &[Line<'a>]) -> Vec<Node<'a>> {
    let is_plain =
        |(_, line): &&Line| !matches!(line, SequenceLine::Control(_) | SequenceLine::Else | SequenceLine::End);
    lines.iter().filter(is_plain).cloned().map(Node::alone).collect()
}

/// Stops before the next `<<ELSE>>` or `<<END>>` of this depth.
fn nodes_until_mark<'a>(
    lines: &mut Peekable<impl Iterator<Item = Line<'a>>>,
    depth: usize,
) -> Result<Vec<Node<'a>>, Problem> {
    let mut nodes = Vec::new();
    while let Some(line) = lines.next_if(|(_, line)| !matches!(line, SequenceLine::Else | SequenceLine::End)) {
        let mut node = Node::alone(line);
        if let SequenceLine::Control(control) = node.line {
            fill(&mut node, control, lines, depth + 1)?;
        }
        nodes.push(node);
    }
    Ok(nodes)
}

/// Gives a control its lines, up to its `<<END>>`.
fn fill<'a>(
    node: &mut Node<'a>,
    control: Control,
    lines: &mut Peekable<impl Iterator<Item = Line<'a>>>,
    depth: usize,
) -> Result<(), Problem> {
    if depth > DEEPEST_NESTING {
        return Err(Problem::new(format!("REPEAT, UNTIL and IF are nested more than {DEEPEST_NESTING} deep"))
            .help("end each with <<END>>, or move the inner ones to a column that is linked"));
    }
    node.body = nodes_until_mark(lines, depth)?;
    let is_choice = matches!(control, Control::If { .. });
    if is_choice && lines.next_if(|(_, line)| matches!(line, SequenceLine::Else)).is_some() {
        node.otherwise = nodes_until_mark(lines, depth)?;
    }
    let is_empty = node.body.iter().chain(&node.otherwise).all(|node| matches!(node.line, SequenceLine::Comment(_)));
    match lines.next() {
        None => Err(Problem::new(format!("\"{}\" has no <<END>>", node.text))
            .help("add the line <<END>> after the last entry that belongs to it")),
        Some((_, SequenceLine::Else)) => Err(stray_else()),
        Some(_) if is_empty => Err(Problem::new(format!("there is nothing between \"{}\" and its <<END>>", node.text))
            .help("put entries between them; to only wait for a value, write <<wait SECONDS CELL>> in its cell")),
        Some(_) => Ok(()),
    }
}

fn stray_else() -> Problem {
    Problem::new("an <<ELSE>> has no IF that it could belong to")
        .help("an IF has at most one <<ELSE>>, and whatever begins before that must have its <<END>> before it")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(letter: u8) -> Line<'static> {
        match letter {
            b'R' => ("R", SequenceLine::Control(Control::Repeat { rounds: "2" })),
            b'I' => ("I", SequenceLine::Control(Control::If { block: 0 })),
            b'|' => ("|", SequenceLine::Else),
            b')' => (")", SequenceLine::End),
            _ => ("w", SequenceLine::Wait("1")),
        }
    }

    fn written(nodes: &[Node]) -> String {
        let text = |node: &Node| match node.line {
            SequenceLine::Control(_) => format!("{}{}{})", node.text, written(&node.body), written(&node.otherwise)),
            _ => node.text.into(),
        };
        nodes.iter().map(text).collect()
    }

    /// Whether the innermost controls can be replaced by plain lines, one after another, until none is left.
    fn is_well_nested(text: &str, innermost: &regex::Regex) -> bool {
        match innermost.replace(text, "w") {
            shorter if shorter == text => text.bytes().all(|letter| letter == b'w'),
            shorter => is_well_nested(&shorter, innermost),
        }
    }

    #[test]
    fn exactly_the_well_nested_sequences_are_accepted_and_lose_no_line() {
        let innermost = regex::Regex::new(r"(Rw+|Iw+|Iw+\|w*|I\|w+)\)").unwrap();
        let (mut random, mut accepted) = (fastrand::Rng::with_seed(2), 0);
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..11)).map(|_| b"RI|))www"[random.usize(..8)] as char).collect();
            let nodes = nest(&text.bytes().map(line).collect::<Vec<_>>());
            assert_eq!(nodes.is_ok(), is_well_nested(&text, &innermost), "{text}");
            if let Ok(nodes) = nodes {
                assert_eq!(written(&nodes), text.replace('|', ""));
                accepted += usize::from(text.contains(')'));
            }
        }
        assert!(accepted > 200, "{accepted}");
        assert!(nest(&vec![line(b'R'); 100_000]).is_err());
    }
}
