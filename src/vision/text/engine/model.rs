//! Finds, checks and installs the two model files of the `ppocr` engine. Nothing is downloaded unless the user asks.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ureq::tls::TlsConfig;

use crate::base::{Problem, fingerprint, write_atomically};

/// One model file, pinned by its hash.
pub struct ModelFile {
    pub name: &'static str,
    pub url: &'static str,
    bytes: u64,
    sha_256: &'static str,
}

pub const RECOGNISER: ModelFile = ModelFile {
    name: "PP-OCRv6_rec_small.onnx",
    url: "https://www.modelscope.cn/models/RapidAI/RapidOCR/resolve/v3.10.0/onnx/PP-OCRv6/rec/PP-OCRv6_rec_small.onnx",
    bytes: 21_234_383,
    sha_256: "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884",
};

pub const DETECTOR: ModelFile = ModelFile {
    name: "PP-OCRv6_det_small.onnx",
    url: "https://www.modelscope.cn/models/RapidAI/RapidOCR/resolve/v3.10.0/onnx/PP-OCRv6/det/PP-OCRv6_det_small.onnx",
    bytes: 9_929_594,
    sha_256: "090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f",
};

pub const ALL: [ModelFile; 2] = [RECOGNISER, DETECTOR];

fn chosen_folder() -> Option<PathBuf> {
    std::env::var_os("TAPSHEET_MODELS").filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

/// Models are installed into the folder that `TAPSHEET_MODELS` names, or else into the user's data folder.
fn install_folder() -> Result<PathBuf, Problem> {
    chosen_folder().or_else(|| Some(dirs::data_dir()?.join("tapsheet").join("models"))).ok_or_else(|| {
        Problem::new("this user has no data folder").help("set TAPSHEET_MODELS to a folder for the OCR models")
    })
}

/// A package keeps its models beside the program, or in the system's folder for shared data.
fn package_folders() -> Vec<PathBuf> {
    let program = std::env::current_exe().ok().filter(|_| chosen_folder().is_none());
    let folder = program.as_deref().and_then(Path::parent);
    folder.iter().flat_map(|folder| [folder.join("models"), folder.join("../share/tapsheet/models")]).collect()
}

impl ModelFile {
    /// Where the file is, if it is installed.
    pub fn find(&self) -> Option<PathBuf> {
        let folders = install_folder().into_iter().chain(package_folders());
        folders.map(|folder| folder.join(self.name)).find(|path| path.is_file())
    }

    /// Reads the installed file, and checks its hash.
    pub fn load(&self) -> Result<(PathBuf, Vec<u8>), Problem> {
        let remedy = "run `tapsheet ocr-model install`";
        let Some(path) = self.find() else {
            let problem = Problem::new("a model of the ppocr engine is not installed");
            return Err(problem.at(install_folder()?.join(self.name).as_path()).help(remedy));
        };
        let bytes = fetch_file(&path)?;
        if fingerprint(&bytes) != self.sha_256 {
            return Err(Problem::new("this model of the ppocr engine is damaged").at(path.as_path()).help(remedy));
        }
        Ok((path, bytes))
    }
}

/// Fetches one model from an address or a file, checks it, and says where it put it.
pub fn install(from: &str) -> Result<PathBuf, Problem> {
    let folder = install_folder()?;
    let bytes = if is_address(from) {
        download(from).map_err(|error| {
            Problem::new(format!("cannot download {from}: {error}")).help(format!(
                "get {} and {} in another way, and run `tapsheet ocr-model install --from FOLDER`",
                RECOGNISER.name, DETECTOR.name
            ))
        })?
    } else {
        fetch_file(from.as_ref())?
    };
    let hash = fingerprint(&bytes);
    let model = ALL.into_iter().find(|model| model.sha_256 == hash).ok_or_else(|| {
        let facts = ALL.map(|it| format!("{} has {} bytes and the SHA-256 {}", it.name, it.bytes, it.sha_256));
        Problem::new(format!("{from} is not a model that tapsheet needs, so it was not installed"))
            .help(facts.join("; "))
    })?;
    std::fs::create_dir_all(&folder).map_err(|error| Problem::io("create", &folder, error))?;
    let path = folder.join(model.name);
    write_atomically(&path, &bytes)?;
    Ok(path)
}

pub fn is_address(source: &str) -> bool {
    source.starts_with("http://") || source.starts_with("https://")
}

fn fetch_file(path: &Path) -> Result<Vec<u8>, Problem> {
    std::fs::File::open(path).and_then(take).map_err(|error| Problem::io("read", path, error))
}

fn download(url: &str) -> Result<Vec<u8>, ureq::Error> {
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(rustls_graviola::default_provider()));
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_recv_response(Some(Duration::from_secs(60)))
        .timeout_global(Some(Duration::from_secs(1800)));
    Ok(take(config.build().new_agent().get(url).call()?.into_body().into_reader())?)
}

/// Reads at most one byte more than the larger model has.
fn take(source: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(RECOGNISER.bytes as usize + 1);
    source.take(RECOGNISER.bytes + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
