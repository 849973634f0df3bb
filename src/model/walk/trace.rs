//! Writes and reads the trace of a run, which has a line of JSON for each move, written before the move is made. A
//! replay follows the trace, not the seed, so it still works after the model has grown.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::{Place, Problem, did_you_mean};
use crate::journal::WALKS;
use crate::model::script::{DataMove, Scripts};

pub const FILE: &str = "trace.jsonl";

#[derive(Serialize, Deserialize)]
struct TraceLine {
    walk: usize,
    #[serde(rename = "move")]
    id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    data: Option<String>,
}

pub struct Trace {
    path: PathBuf,
    file: File,
}

impl Trace {
    pub fn create(path: PathBuf) -> Result<Trace, Problem> {
        Ok(Trace { file: File::create(&path).map_err(|error| Problem::io("write", &path, error))?, path })
    }

    pub fn add(&mut self, scripts: &Scripts, walk: usize, data_move: DataMove) -> Result<(), Problem> {
        let data = scripts.rows(data_move.made).get(data_move.row).map(|row| row.name().into());
        let line = serde_json::to_string(&TraceLine { walk, id: scripts.model.move_id(data_move.made), data });
        let written = line.map_err(Into::into).and_then(|line| self.file.write_all((line + "\n").as_bytes()));
        written.map_err(|error| Problem::io("write", &self.path, error))
    }
}

/// The walks of a trace, or of a run's folder, if the model still allows them.
pub fn read_trace(path: &Path, scripts: &Scripts) -> Result<Vec<Vec<DataMove>>, Problem> {
    let path = if path.is_dir() { path.join(WALKS).join(FILE) } else { path.into() };
    let text = std::fs::read_to_string(&path).map_err(|error| Problem::io("read", &path, error))?;
    let model = scripts.model;
    let ids: HashMap<String, usize> = (0..model.moves.len()).map(|made| (model.move_id(made), made)).collect();
    let (mut walks, mut number, mut now) = (Vec::<Vec<DataMove>>::new(), None, model.start(false));
    for (index, text) in text.split_inclusive('\n').enumerate().filter(|(_, text)| !text.trim().is_empty()) {
        let wrong = |message: String| Problem::new(message).at(Place::Line(path.clone(), index + 1));
        let TraceLine { walk, id, data } = match serde_json::from_str(text) {
            Ok(line) => line,
            // The run was killed while it wrote this line.
            Err(error) if error.is_eof() && !text.ends_with('\n') => break,
            Err(error) => return Err(wrong(format!("this is not a line of a trace: {error}"))),
        };
        if number.replace(walk) != Some(walk) {
            walks.push(Vec::new());
            now = model.start(false);
        }
        let made = *ids.get(&id).ok_or_else(|| {
            let help = did_you_mean(&id, ids.keys().map(String::as_str))
                .unwrap_or("replay it on the model that made it".into());
            wrong(format!("the model has no move \"{id}\"")).help(help)
        })?;
        now = model.step(&now, made).map_err(|_| {
            wrong(format!("the model does not allow \"{id}\" here")).help("replay it on the model that made it")
        })?;
        let row = data.map_or(Ok(0), |name| {
            scripts
                .rows(made)
                .iter()
                .position(|row| row.name() == name)
                .ok_or_else(|| wrong(format!("the data of \"{id}\" has no row \"{name}\"")))
        })?;
        walks.last_mut().into_iter().for_each(|walk| walk.push(DataMove { made, row }));
    }
    if walks.is_empty() { Err(Problem::new("this trace has no moves").at(path.as_path())) } else { Ok(walks) }
}
