//! Takes the convolutions out of a model file. Each file is pinned by its hash, so the order of its nodes is known.

use rten_onnx::onnx::{GraphProto, NodeProto};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;

use super::layers::Convolution;

pub const UNKNOWN_MODEL: &str = "it is not the model that this version of tapsheet knows";

/// Removes a constant from the graph, and gives its shape and its values.
pub fn take_constant(graph: &mut GraphProto, name: &str) -> Option<(Vec<usize>, Vec<f32>)> {
    let index = graph.initializer.iter().position(|tensor| tensor.name.as_deref() == Some(name))?;
    let tensor = graph.initializer.swap_remove(index);
    let bytes = tensor.raw_data?.into_inner();
    let values = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    Some((tensor.dims.iter().map(|&size| size as usize).collect(), values))
}

/// The convolutions among these nodes, in the order in which they run. Their weights are removed from the graph.
pub fn take_convolutions(graph: &mut GraphProto, nodes: &[NodeProto]) -> Option<Vec<Convolution>> {
    let starts = (0..nodes.len()).filter(|&index| is(&nodes[index], "Conv") || is(&nodes[index], "ConvTranspose"));
    starts.map(|index| take_convolution(graph, &nodes[index], &nodes[index + 1..])).collect()
}

fn is(node: &NodeProto, operation: &str) -> bool {
    node.op_type.as_deref() == Some(operation)
}

/// If a convolution has biases, the next node adds them.
fn take_convolution(graph: &mut GraphProto, node: &NodeProto, later: &[NodeProto]) -> Option<Convolution> {
    let (shape, weights) = take_constant(graph, &node.input[1])?;
    let [first, second, rows, columns] = shape[..] else { return None };
    let next = later.iter().find(|next| !is(next, "Identity"))?;
    let biases = if is(next, "Add") { take_constant(graph, &next.input[1])?.1 } else { vec![0.0; first] };
    if is(node, "ConvTranspose") {
        // It spreads each cell over a block of cells. That is a plain layer with one output per place in the block.
        let by_place = NdTensor::from_data([first, second, rows, columns], weights).permuted([2, 3, 1, 0]).to_vec();
        let weights = NdTensor::from_data([rows * columns * second, 1, 1, first], by_place);
        return Some(Convolution { weights, biases: biases.repeat(rows * columns), strides: [1, 1] });
    }
    let weights = match rows * columns {
        1 => NdTensor::from_data([first, 1, 1, second], weights),
        _ => NdTensor::from_data([first, second, rows, columns], weights).permuted([0, 2, 3, 1]).to_tensor(),
    };
    let strides = node.attribute.iter().find(|attribute| attribute.name.as_deref() == Some("strides"))?;
    let [down, across] = strides.ints[..] else { return None };
    Some(Convolution { weights, biases, strides: [down as usize, across as usize] })
}
