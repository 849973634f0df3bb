//! Tests approved pictures, and the review of captures that stand beside a doubtful one.

use crate::example::Example;

const OPEN: &str = "Home: Calculator=Y";

fn with_picture() -> Example {
    Example::new("").mapping(
        "[screen.Sum.objects]
         Face = { type = 'picture', box = [0, 0, 480, 440], ignore = [[0, 0, 480, 40]] }
         Whole = { type = 'label', box = [18, 118, 444, 88] }
         Cut = { type = 'label', box = [129, 227, 60, 90] }",
    )
}

#[test]
fn an_approved_picture_bears_another_camera_and_catches_one_changed_digit() {
    let example = with_picture();
    let project = example.tests(&[("t", &[OPEN, "Calculator: Keys=1236", "Sum GEN: Face="])]);
    project.tapsheet("run t.xlsx --review --out gen").exits(0);
    assert!(!project.path("gui-maps/approved").exists());
    project.tapsheet("accept gen").exits(0).says("Approved");
    let name = project.cell("t.xlsx", "t!C8");
    assert!(project.path(&format!("gui-maps/approved/{name}.png")).exists(), "{name}");

    project.write("rig.toml", "[sim]\nseed = 5");
    project.tapsheet("run t.xlsx --frozen --out again").exits(0);
    let steps = example.run(&[OPEN, "Calculator: Keys=1238", &format!("Sum CHK: Face={name}")], 1);
    let step = steps.last().unwrap();
    assert!(step["why"].as_str().unwrap().contains("differs from the approved picture at [4"), "{step}");
    let panels = image::open(project.path(&format!("out/{}", step["crop"].as_str().unwrap()))).unwrap();
    assert!(panels.width() > 3 * panels.height());
}

#[test]
fn each_language_has_its_own_picture() {
    let example = with_picture();
    let project = example.tests(&[("t", &["Sum GEN: Face=home"])]);
    project.tapsheet("run t.xlsx --var language=de --out de").exits(0);
    assert!(project.path("gui-maps/approved/home@de.png").exists());
    project.tapsheet("run t.xlsx --var language=de --frozen --out again").exits(0);
    let other = project.tapsheet("run t.xlsx --var language=fr --frozen --out fr").says("home@fr.png");
    assert_ne!(other.code, 0);
}

#[test]
fn a_missing_picture_and_a_name_with_a_path_are_refused_before_the_run() {
    let example = with_picture();
    let project = example.tests(&[("t", &["Sum CHK: Face=home"])]);
    project.tapsheet("check t.xlsx").exits(2).says("there is no approved picture");
    example.tests(&[("t", &["Sum CHK: Face=../home"])]).tapsheet("check t.xlsx").exits(2).says("cannot be the name");
}

#[test]
fn sure_captures_beside_a_doubtful_one_are_written_only_when_accepted() {
    let example = with_picture();
    example.0.write("tapsheet.toml", "rig = 'rig.toml'\ntimeout_s = 0.5\non_fail = 'continue'");
    let project = example.tests(&[("t", &[OPEN, "Calculator: Keys=1236", "Sum GEN: Cut= | Whole="])]);
    project.tapsheet("run t.xlsx --out gen").exits(3).says("tapsheet accept");
    assert_eq!(project.cell("t.xlsx", "t!C9"), "");
    project.tapsheet("accept gen").exits(0);
    assert_eq!(["t!C7", "t!C8", "t!C9"].map(|cell| project.cell("t.xlsx", cell)), ["GEN", "", "1236"]);
}
