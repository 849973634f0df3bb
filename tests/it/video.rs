//! Clips and videos of runs on the simulated phone, judged by their decoded frames.

use std::process::Command;

use serde_json::Value;

use crate::example::Example;
use crate::support::{Project, Ran};

/// Ten a second, each as 48 by 80 greys.
fn frames(project: &Project, file: &Value) -> Vec<Vec<u8>> {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.arg("-i").arg(project.path("out").join(file.as_str().unwrap()));
    let output =
        ffmpeg.args("-vf fps=10,scale=48:80:flags=area -pix_fmt gray -f rawvideo -".split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout.chunks(48 * 80).map(Vec::from).collect()
}

/// Whether a part of a frame is painted over.
fn is_veiled(frame: &[u8], columns: std::ops::Range<usize>, rows: std::ops::Range<usize>) -> bool {
    frame
        .chunks(48)
        .take(rows.end)
        .skip(rows.start)
        .all(|row| row[columns.clone()].iter().all(|grey| grey.abs_diff(60) < 9))
}

fn is_blank(frame: &[u8]) -> bool {
    is_veiled(frame, 0..48, 0..80)
}

fn step<'a>(steps: &'a [Value], object: &str) -> &'a Value {
    steps.iter().find(|step| step["object"] == object).unwrap()
}

fn frame_of(step: &Value) -> usize {
    (step["video"]["seconds"].as_f64().unwrap() * 10.0) as usize
}

#[test]
fn a_failure_keeps_its_last_seconds_and_a_pass_keeps_nothing() {
    let example = Example::new("");
    let steps = example.run(&["Home: Calculator=Y", "Calculator: Keys=7*6=|Display=42|Keys=1|Display=7|Display=8"], 1);
    let clips: Vec<_> = steps.iter().filter(|step| step["clip"].is_string()).collect();
    assert!(matches!(clips[..], [step] if step["value"] == "7"), "{clips:?}");
    assert!(steps.iter().all(|step| step["video"].is_null()) && !example.0.path("out/video").exists());
    let frames = frames(&example.0, &clips[0]["clip"]);
    assert!((40..=125).contains(&frames.len()), "{} frames", frames.len());
    assert!(frames[0] != frames[frames.len() - 1] && !frames.iter().any(|frame| is_blank(frame)));
    assert!(example.0.read("out/index.html").contains(clips[0]["clip"].as_str().unwrap()));
}

#[test]
fn a_video_follows_the_run_and_shows_no_secret_being_typed_or_shown() {
    let example = Example::new("").mapping(
        "[screen.Safe]\nshows = 'sqrt'\nwithin = [120, 230, 124, 84]\n[screen.Safe.objects]\n\
         Code = { type = 'label', box = [18, 118, 444, 88], secret = true }\n\
         Digits = { type = 'keypad', keys = { 7 = [69, 372], 5 = [183, 476] }, secret = true }",
    );
    let blocks = [
        "WAIT~2",
        "Home: Calculator=Y",
        "WAIT~14",
        "Safe: Code=0",
        "WAIT~1",
        "Safe: Digits=7575|Code=7575",
        "WAIT~3",
        "Safe: Code=1",
    ];
    let project = example.tests(&[("t", &blocks)]);
    Ran::from(project.command("run t.xlsx --video").env("PATH", "/nowhere"))
        .exits(2)
        .says("--video needs the program ffmpeg");
    project.tapsheet("run t.xlsx --out out --video").exits(1);
    let steps = project.events("out", "step");
    let (last, typing) = (steps.last().unwrap(), step(&steps, "Digits"));
    let video = frames(project, &last["video"]["file"]);
    let lasted = (last["video"]["seconds"].as_f64().unwrap() + last["seconds"].as_f64().unwrap()) * 10.0;
    assert!((lasted..lasted + 30.0).contains(&(video.len() as f64)), "{} frames for {lasted}", video.len());

    let hides_code = |frame: &Vec<u8>| is_veiled(frame, 2..46, 12..20);
    assert!(video[frame_of(&steps[2])..].iter().all(hides_code), "the code shows from the tap that opens its screen");
    assert!(video[frame_of(typing) + 2..][..20].iter().all(|frame| is_blank(frame)), "the finger spells the code");
    assert!(!is_blank(&video[video.len() - 1]));
    assert!(frames(project, &last["clip"]).iter().all(hides_code));
    let (file, seconds) = (typing["video"]["file"].as_str().unwrap(), typing["video"]["seconds"].as_f64().unwrap());
    assert!(project.read("out/index.html").contains(&format!("{file}#t={seconds:.1}")));
}
