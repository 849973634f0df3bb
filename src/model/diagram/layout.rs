//! Places boxes in rows, given their sizes and connections. Connected boxes are moved toward each other.

const GAP: f32 = 22.0;
const ROW_GAP: f32 = 26.0;
const SWEEPS: usize = 12;

#[derive(Clone, Default)]
pub struct Node {
    pub row: usize,
    pub width: f32,
    pub height: f32,
    pub neighbours: Vec<usize>,
    pub x: f32,
    pub y: f32,
}

/// Gives the width and height of it all.
pub fn place(nodes: &mut [Node]) -> (f32, f32) {
    let mut rows = vec![Vec::new(); nodes.iter().map(|node| node.row + 1).max().unwrap_or(0)];
    nodes.iter().enumerate().for_each(|(index, node)| rows[node.row].push(index));
    for sweep in 0..SWEEPS {
        let order: Vec<usize> =
            if sweep % 2 == 0 { (0..rows.len()).collect() } else { (0..rows.len()).rev().collect() };
        for row in order {
            // Early sweeps use only the rows already passed, which removes crossings. The last use all rows, which
            // straightens lines.
            let pulls = |other: &&usize| sweep + 3 >= SWEEPS || (nodes[**other].row < row) == (sweep % 2 == 0);
            let target = |node: &Node| {
                let (sum, count) = node
                    .neighbours
                    .iter()
                    .filter(pulls)
                    .fold((0.0, 0.0), |(sum, count), &other| (sum + nodes[other].x, count + 1.0));
                if count > 0.0 { sum / count } else { node.x }
            };
            let mut targets: Vec<(usize, f32)> = rows[row].iter().map(|&node| (node, target(&nodes[node]))).collect();
            targets.sort_by(|a, b| a.1.total_cmp(&b.1));
            rows[row] = targets.iter().map(|(node, _)| *node).collect();
            spread(nodes, &targets);
        }
    }
    let left = nodes.iter().map(|node| node.x - node.width / 2.0).fold(f32::MAX, f32::min);
    let mut top = 0.0;
    for row in rows.iter().filter(|row| !row.is_empty()) {
        let height = row.iter().map(|&node| nodes[node].height).fold(0.0, f32::max);
        for &node in row {
            let node = &mut nodes[node];
            (node.x, node.y) = (node.x - left, top + height / 2.0);
            // A line passes the whole row upright, or it would cut through its neighbours.
            node.height = if node.width == 0.0 { height } else { node.height };
        }
        top += height + ROW_GAP + (row.len() as f32 * 2.0).min(120.0);
    }
    (nodes.iter().map(|node| node.x + node.width / 2.0).fold(0.0, f32::max), top)
}

/// Puts each box as near to its target position as the others allow. Boxes that would overlap move together.
fn spread(nodes: &mut [Node], targets: &[(usize, f32)]) {
    let (mut offsets, mut end, mut groups) = (Vec::new(), 0.0, Vec::<(f32, usize)>::new());
    for &(node, target) in targets {
        let offset = end + nodes[node].width / 2.0;
        end += nodes[node].width + GAP;
        offsets.push(offset);
        let mut group = (target - offset, 1);
        while let Some(before) = groups.pop_if(|before| before.0 / before.1 as f32 > group.0 / group.1 as f32) {
            group = (before.0 + group.0, before.1 + group.1);
        }
        groups.push(group);
    }
    let shifts = groups.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f32, count));
    targets.iter().zip(offsets).zip(shifts).for_each(|(((node, _), offset), shift)| nodes[*node].x = offset + shift);
}
