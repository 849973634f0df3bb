//! Installs the models of the ppocr engine, from files and from a server on this machine.

use crate::support::{Project, Ran};
use crate::text_images::{BLACK, Screen, WHITE};

/// `make test` puts the model there.
pub const TEST_MODELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/test-models");
const MODEL: &str = "PP-OCRv6_rec_small.onnx";

fn tapsheet(project: &Project, arguments: &str) -> Ran {
    let mut command = project.command(arguments);
    for proxy in ["all_proxy", "http_proxy", "https_proxy"] {
        command.env_remove(proxy).env_remove(proxy.to_uppercase());
    }
    Ran::from(command.env("TAPSHEET_MODELS", project.path("models")))
}

/// The address of a server that answers once.
fn serve(status: u16, body: Vec<u8>) -> String {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let address = format!("http://{}/model", server.server_addr());
    let response = tiny_http::Response::from_data(body).with_status_code(status);
    std::thread::spawn(move || server.recv().unwrap().respond(response));
    address
}

fn model() -> Vec<u8> {
    std::fs::read(format!("{TEST_MODELS}/{MODEL}")).expect("`make test` fetches the model")
}

#[test]
fn once_the_model_is_installed_auto_reads_with_it() {
    let project = Project::new("");
    Screen::new(40, 30, WHITE).image.save(project.path("a.png")).unwrap();
    tapsheet(&project, "read a.png --engine ppocr").exits(2).says("tapsheet ocr-model install");
    tapsheet(&project, &format!("ocr-model install --from {}", serve(200, model()))).exits(0).says("Installed");
    tapsheet(&project, "read a.png").exits(0).says("engine:   ppocr");

    project.write(&format!("models/{MODEL}"), &model()[..1000]);
    tapsheet(&project, "read a.png").exits(2).says("damaged");
    project.write("copy.onnx", model());
    tapsheet(&project, "ocr-model install --from copy.onnx").exits(0);
    tapsheet(&project, "read a.png").exits(0);
}

#[test]
fn the_recogniser_alone_finds_texts_and_a_folder_installs_both_models() {
    let project = Project::new("");
    Screen::new(160, 60, WHITE).text("Start", [20.0, 36.0], BLACK).image.save(project.path("a.png")).unwrap();
    project.write("copy.onnx", model());
    tapsheet(&project, "ocr-model install --from copy.onnx").exits(0).says("det_small.onnx is still missing");
    tapsheet(&project, "read a.png --engine ppocr --find Start").exits(0);
    tapsheet(&project, &format!("ocr-model install --from {TEST_MODELS}")).exits(0).says("Both models");
    tapsheet(&project, "read a.png --engine ppocr --find Start").exits(0);
}

#[test]
fn nothing_but_the_pinned_file_is_installed() {
    let project = Project::new("");
    let mut changed = model();
    changed[5000] ^= 1;
    tapsheet(&project, &format!("ocr-model install --from {}", serve(200, changed))).exits(2).says("SHA-256");
    tapsheet(&project, &format!("ocr-model install --from {}", serve(404, Vec::new()))).exits(2).says("404");
    tapsheet(&project, "ocr-model install --from missing.onnx").exits(2).says("cannot read missing.onnx");
    assert!(!project.path("models").exists());
}
