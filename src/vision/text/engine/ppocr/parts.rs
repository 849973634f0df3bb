//! Takes the model's file apart. It is pinned by its hash, so its shape and the names of its nodes are too.

use std::cell::RefCell;
use std::error::Error;

use rten_onnx::onnx::{GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto};
use rten_tensor::NdTensor;
use rten_tensor::prelude::*;

use super::layers::Convolution;

/// Where the backbone ends.
pub const FEATURES: &str = "p2o.pd_op.pool2d.1.0";
/// The weights and biases of the last layer, which has an output for each of 18,710 labels.
const LAST_LAYER: [&str; 2] = ["linear_8.w_0", "linear_8.b_0"];

const UNKNOWN: &str = "it is not the model that this version of tapsheet knows";

pub struct Parts {
    /// In the order in which they run.
    pub backbone: Vec<Convolution>,
    /// A model in its own right, from the backbone's features to the chances of the labels.
    pub head: Vec<u8>,
    pub labels: Vec<String>,
}

impl Parts {
    /// Only the labels that are `wanted` are kept.
    pub fn of(file: &[u8], wanted: impl Fn(&str) -> bool) -> Result<Parts, Box<dyn Error>> {
        let mut model = ModelProto::parse_buf(file)?;
        let entries = std::mem::take(&mut model.metadata_props).into_iter();
        let alphabet = entries.filter(|entry| entry.key.as_deref() == Some("character")).find_map(|entry| entry.value);
        let alphabet = alphabet.ok_or(UNKNOWN)?;
        let all = [""].into_iter().chain(alphabet.lines()).chain([" "]).enumerate();
        let (kept, labels): (Vec<usize>, _) =
            all.filter(|(_, label)| wanted(label)).map(|(index, label)| (index, label.to_owned())).unzip();
        let backbone = model.graph.as_mut().and_then(|graph| cut(graph, &kept)).ok_or(UNKNOWN)?;
        Ok(Parts { backbone, head: model.write_buf()?, labels })
    }
}

/// Leaves the head in the graph, with the outputs that are `kept`.
fn cut(graph: &mut GraphProto, kept: &[usize]) -> Option<Vec<Convolution>> {
    let end = graph.node.iter().position(|node| node.output == [FEATURES])?;
    let nodes: Vec<NodeProto> = graph.node.drain(..=end).collect();
    let convolutions = nodes.windows(2).filter(|pair| pair[0].op_type.as_deref() == Some("Conv"));
    let backbone = convolutions.map(|pair| convolution(graph, &pair[0], &pair[1])).collect();

    graph
        .initializer
        .retain(|tensor| graph.node.iter().flat_map(|node| &node.input).any(|name| is_named(tensor, name)));
    for tensor in graph.initializer.iter_mut().filter(|tensor| LAST_LAYER.iter().any(|name| is_named(tensor, name))) {
        let all = std::mem::replace(tensor.dims.last_mut()?, kept.len() as i64) as usize;
        let bytes = tensor.raw_data.take()?.into_inner();
        let rows = bytes.as_chunks::<4>().0.chunks(all);
        tensor.raw_data = Some(RefCell::new(rows.flat_map(|row| kept.iter().flat_map(|&index| row[index])).collect()));
    }
    graph.input = vec![ValueInfoProto { name: Some(FEATURES.into()), r#type: None }];
    graph.output.first_mut()?.r#type = None;
    graph.value_info.clear();
    backbone
}

/// The node after a convolution adds its biases.
fn convolution(graph: &GraphProto, node: &NodeProto, next: &NodeProto) -> Option<Convolution> {
    let constant = |node: &NodeProto| {
        let tensor = graph.initializer.iter().find(|tensor| is_named(tensor, &node.input[1]))?;
        let bytes = tensor.raw_data.as_ref()?.borrow();
        let values: Vec<f32> = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
        NdTensor::try_from_data(sizes(&tensor.dims)?, values).ok()
    };
    let strides = node.attribute.iter().find(|attribute| attribute.name.as_deref() == Some("strides"))?;
    Some(Convolution {
        weights: constant(node)?.permuted([0, 2, 3, 1]).to_tensor(),
        biases: constant(next)?.into_data(),
        strides: sizes(&strides.ints)?,
    })
}

fn is_named(tensor: &TensorProto, name: &str) -> bool {
    tensor.name.as_deref() == Some(name)
}

fn sizes<const N: usize>(numbers: &[i64]) -> Option<[usize; N]> {
    Some(<[i64; N]>::try_from(numbers).ok()?.map(|number| number as usize))
}
