//! Judges screens of real UI toolkits against the truth that their pages gave, as screenshots and through a camera.

use std::path::Path;

use fastrand::Rng;
use serde::Deserialize;

use crate::ocr_model::TEST_MODELS;
use crate::support::{Project, Ran};
use crate::text_images::{GOOD, Screen};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/toolkits");
/// The share of the true expectations that may fail to pass. Disabled controls and `enabled` may be in doubt.
const MOST_ALARMS: f32 = 0.04;

#[derive(Deserialize)]
struct Control {
    #[serde(rename = "type")]
    kind: String,
    label: String,
    value: String,
    enabled: bool,
    #[serde(rename = "box")]
    area: [i32; 4],
}

struct Check {
    /// The object's settings in the map.
    object: String,
    mode: &'static str,
    cell: String,
    is_true: bool,
    must_pass: bool,
}

fn checks_of(control: &Control) -> Vec<Check> {
    let Control { kind, label, value, enabled, area } = control;
    let [by_box, by_label] = [format!("type = '{kind}', box = {area:?}"), format!("type = '{kind}', text = '{label}'")];
    let check = |object: &str, mode, cell: &str, is_true| Check {
        object: object.into(),
        mode,
        cell: cell.into(),
        is_true,
        must_pass: is_true && *enabled && !cell.starts_with("enabled"),
    };
    match kind.as_str() {
        "edit" => {
            let shown = |text: &str| if text.is_empty() { "<<clear>>".into() } else { format!("<<text {text}>>") };
            let without_marks = value.replace(['-', '.', ':', ','], "");
            let texts = [value.as_str(), &without_marks, &format!("{value}1"), ""];
            texts.map(|text| check(&by_box, "CHK", &shown(text), text == value)).into()
        }
        "button" => {
            let lines = [("visible:1", true), ("visible:0", false), ("enabled:1", *enabled), ("enabled:0", !enabled)];
            lines.map(|(line, is_true)| check(&by_label, "ATR", line, is_true)).into()
        }
        _ => {
            let cells = if kind == "checkbox" { &["Y", "N", "mixed"][..] } else { &["Y", "N"] };
            let both = |cell: &&str| [&by_box, &by_label].map(|object| check(object, "CHK", cell, cell == value));
            cells.iter().flat_map(both).collect()
        }
    }
}

/// The outcome of each check, with what was seen or why not.
fn outcomes(image: &image::RgbImage, checks: &[Check]) -> Vec<(bool, String)> {
    let project = Project::new("rig = 'rig.toml'");
    project.write("rig.toml", "[device.A]\nmap = 'm'\nconnect = 'screen.png'");
    image.save(project.path("screen.png")).unwrap();
    let (mut map, mut sequence, mut rows) = (String::new(), Vec::new(), String::new());
    for (index, Check { object, mode, cell, .. }) in checks.iter().enumerate() {
        map += &format!("\no{index} = {{ {object} }}");
        rows += &format!("\nx|S:{index}|{mode}\n|o{index}|{cell}");
        sequence.push(format!("S:{index}"));
    }
    project
        .write("gui-maps/m.toml", format!("size = [{}, {}]\n[screen.S.objects]{map}", image.width(), image.height()));
    project.book("t.xlsx", &[("t", &format!("IDX|Name|t\nx|Testsequence|{}{rows}", sequence.join("⏎")))]);
    Ran::from(project.command("run t.xlsx --on-fail continue --out out").env("TAPSHEET_MODELS", TEST_MODELS)).exits(1);
    let steps = project.events("out", "step").into_iter().filter(|step| step["object"].is_string());
    let outcomes = steps.map(|step| (step["outcome"] == "passed", format!("{} {}", step["seen"], step["why"])));
    outcomes.collect()
}

#[test]
fn no_wrong_expectation_passes_on_real_toolkits_and_nearly_every_true_one_does() {
    let (mut false_passes, mut alarms, mut true_checks) = (Vec::new(), Vec::new(), 0);
    let files = Path::new(FOLDER).read_dir().unwrap().map(|file| file.unwrap().path());
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "png")) {
        let truth = std::fs::read_to_string(file.with_extension("jsonl")).unwrap();
        let checks: Vec<Check> =
            truth.lines().flat_map(|line| checks_of(&serde_json::from_str(line).unwrap())).collect();
        let screen = Screen { image: image::open(&file).unwrap().into_rgb8() };
        for (view, image) in [("camera", &GOOD.shoot(&screen, &mut Rng::with_seed(1)).image), ("clean", &screen.image)]
        {
            let outcomes = outcomes(image, &checks);
            assert_eq!(outcomes.len(), checks.len());
            for (check, (passed, seen)) in checks.iter().zip(outcomes) {
                let line =
                    format!("{:?} {view}: {} as {}: {seen}", file.file_stem().unwrap(), check.object, check.cell);
                true_checks += usize::from(check.must_pass);
                alarms.extend((check.must_pass && !passed).then(|| line.clone()));
                false_passes.extend((!check.is_true && passed).then_some(line));
            }
        }
    }
    println!("{}\n{} false alarms of {true_checks}", alarms.join("\n"), alarms.len());
    assert!(false_passes.is_empty(), "{}", false_passes.join("\n"));
    assert!(true_checks > 300 && alarms.len() as f32 <= MOST_ALARMS * true_checks as f32);
}
