//! The file of the `ppocr` engine's model: where it lives, and how it gets there. Nothing downloads unasked.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use ureq::tls::TlsConfig;

use crate::base::{Problem, fingerprint, write_atomically};

pub const URL: &str =
    "https://www.modelscope.cn/models/RapidAI/RapidOCR/resolve/v3.9.2/onnx/PP-OCRv6/rec/PP-OCRv6_rec_small.onnx";
const FILE: &str = "PP-OCRv6_rec_small.onnx";
const BYTES: u64 = 21_234_383;
const SHA_256: &str = "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884";

/// In `TAPSHEET_MODELS`, else in the user's data folder.
pub fn path() -> Result<PathBuf, Problem> {
    let chosen = std::env::var_os("TAPSHEET_MODELS").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = chosen.or_else(|| Some(dirs::data_dir()?.join("tapsheet").join("models"))).ok_or_else(|| {
        Problem::new("this user has no data folder").help("set TAPSHEET_MODELS to a folder for the OCR model")
    })?;
    Ok(folder.join(FILE))
}

/// The installed model, once it has proved to be the pinned one.
pub fn load() -> Result<(PathBuf, Vec<u8>), Problem> {
    let path = path()?;
    let remedy = "run `tapsheet ocr-model install`";
    if !path.is_file() {
        return Err(Problem::new("the model of the ppocr engine is not installed").at(path.as_path()).help(remedy));
    }
    let bytes = std::fs::File::open(&path).and_then(take).map_err(|error| Problem::io("read", &path, error))?;
    if !is_pinned(&bytes) {
        return Err(Problem::new("the model of the ppocr engine is damaged").at(path.as_path()).help(remedy));
    }
    Ok((path, bytes))
}

/// Fetches the model from an address or a file, checks it, and says where it put it.
pub fn install(from: &str) -> Result<PathBuf, Problem> {
    let path = path()?;
    let bytes = if from.starts_with("http://") || from.starts_with("https://") {
        download(from).map_err(|error| {
            Problem::new(format!("cannot download {from}: {error}"))
                .help(format!("fetch {FILE} in another way, and run `tapsheet ocr-model install --from FILE`"))
        })?
    } else {
        std::fs::File::open(from).and_then(take).map_err(|error| Problem::io("read", from.as_ref(), error))?
    };
    if !is_pinned(&bytes) {
        return Err(Problem::new(format!("{from} is not the model that tapsheet needs, so nothing was installed"))
            .help(format!("{FILE} has {BYTES} bytes and the SHA-256 {SHA_256}")));
    }
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).map_err(|error| Problem::io("create", folder, error))?;
    }
    write_atomically(&path, &bytes)?;
    Ok(path)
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

/// No more than it takes to tell that something is too long to be the model.
fn take(source: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(BYTES as usize + 1);
    source.take(BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn is_pinned(bytes: &[u8]) -> bool {
    fingerprint(bytes) == SHA_256
}
