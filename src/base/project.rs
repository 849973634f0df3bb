//! Finds the project, which is the folder that holds `tapsheet.toml`, and reads the settings in that file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::files::read_toml;
use super::problem::Problem;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum EngineChoice {
    /// The first installed engine that has every character of the text
    #[default]
    Auto,
    Tesseract,
    Ppocr,
}

/// What follows a check that did not pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum OnFail {
    Continue,
    #[default]
    StopTest,
    StopSet,
    StopSuite,
    Ask,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A rig file, relative to the project, or `sim`.
    pub rig: Option<String>,
    pub locale: String,
    pub engine: EngineChoice,
    /// The writing system that is read when no text is expected, as Tesseract names its script models.
    pub script: String,
    pub timeout_s: f64,
    pub settle_ms: u32,
    pub quiet_ms: u32,
    pub on_fail: OnFail,
    /// How long a program that `CALL` starts may take.
    pub call_timeout_s: u32,
    /// The list of all requirements, relative to the project.
    pub requirements: Option<PathBuf>,
    /// Words in the labels that `explore` must not press.
    pub never_press: Vec<String>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            rig: None,
            locale: "en-US".into(),
            engine: EngineChoice::default(),
            script: "Latin".into(),
            timeout_s: 5.0,
            settle_ms: 150,
            quiet_ms: 1000,
            on_fail: OnFail::default(),
            call_timeout_s: 900,
            requirements: None,
            never_press: Vec::new(),
        }
    }
}

impl Settings {
    /// Refuses a wait that is no number of seconds, or longer than a day.
    pub fn validate_timeout(seconds: f64) -> Result<(), Problem> {
        if seconds > 0.0 && seconds <= 86_400.0 {
            return Ok(());
        }
        Err(Problem::new(format!("timeout_s is {seconds}")).help("give more than 0 and at most 86400 seconds"))
    }
}

#[derive(Clone, Debug)]
pub struct Project {
    /// Absolute.
    pub root: PathBuf,
    pub settings: Settings,
}

impl Project {
    pub const FILE: &str = "tapsheet.toml";

    /// For an absolute path: the nearest folder at or above it that is a project.
    pub fn root_of(path: &Path) -> Option<&Path> {
        path.ancestors().find(|folder| folder.join(Project::FILE).is_file())
    }

    /// The nearest project at or above a file or folder.
    pub fn around(path: &Path) -> Result<Project, Problem> {
        let start = dunce::canonicalize(path).or_else(|_| std::path::absolute(path));
        let start = start.map_err(|error| Problem::io("find", path, error))?;
        let root = Project::root_of(&start).ok_or_else(|| {
            Problem::new(format!("there is no {} here or in any folder above", Project::FILE))
                .at(start.as_path())
                .help("`tapsheet init DIR` makes a project; an empty tapsheet.toml marks an existing folder as one")
        })?;
        let file = root.join(Project::FILE);
        let settings: Settings = read_toml(&file)?;
        Settings::validate_timeout(settings.timeout_s).map_err(|problem| problem.at(file.as_path()))?;
        Ok(Project { root: root.into(), settings })
    }

    pub fn gui_maps(&self) -> PathBuf {
        self.root.join("gui-maps")
    }

    pub fn wrappers(&self) -> PathBuf {
        self.root.join("wrappers")
    }

    pub fn reports(&self) -> PathBuf {
        self.root.join("reports")
    }
}
