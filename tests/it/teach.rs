//! Tests the teach page in a real browser, and its server request by request.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::Project;
use crate::teach_client::Page;

const MAP: &str = r#"size = [480, 800]   # the phone's pixels

[screen.Home.objects]
# It opens the calculator.
Calculator = { type = "button", box = [19, 393, 218, 124], aliases = ["Rechner"] }
Title = { type = "label", box = [12, 50, 300, 56] }
"#;

const TABLE: &str = "
    IDX | Name         | 1
    x   | Testsequence | Home
    x   | Home         | CHK
        | Title        | Home
        | Rechner      |";

fn mapped() -> Project {
    let project = Project::new("rig = 'sim'");
    project.write("gui-maps/phone.toml", MAP);
    project
}

fn saving(book: &str, sheet: Option<&str>, name: &str, steps: &[[&str; 3]]) -> Value {
    let steps = steps
        .iter()
        .map(|[mode, object, value]| json!({ "screen": "Home", "object": object, "mode": mode, "value": value }));
    let test = json!({ "name": name, "description": "=1+1", "steps": steps.collect::<Vec<_>>() });
    json!({ "do": "save-test", "book": book, "sheet": sheet, "test": test })
}

/// Plays a script of tests/browser on the project.
fn in_browser(script: &str, project: &Project) {
    let script = format!("{}/tests/browser/{script}", env!("CARGO_MANIFEST_DIR"));
    let mut node = Command::new("node");
    let node = node.args([&script, env!("CARGO_BIN_EXE_tapsheet")]).arg(project.path("")).env_remove("TAPSHEET_RIG");
    let ran = node.output().expect("`make test` installs Node.js");
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
}

#[test]
fn in_a_browser_keys_jog_only_with_the_pad_a_double_click_marks_the_glass_and_a_button_allows_motion() {
    in_browser("jogging.mjs", &Project::new(""));
}

#[test]
fn in_a_browser_an_empty_folder_becomes_a_project_with_a_recorded_test_that_passes() {
    let project = Project::new("");
    std::fs::remove_file(project.path("tapsheet.toml")).unwrap();
    in_browser("first-hour.mjs", &project);

    project.tapsheet("steps workbooks/recorded.xlsx").exits(0).says("AC").says("7*6=").says("42");
    project.tapsheet("run workbooks/recorded.xlsx").exits(0).says("1 passed");
}

#[test]
fn only_the_page_itself_is_answered() {
    let project = mapped();
    let page = Page::of(&project);
    let Page { host, token, .. } = &page;
    let (ours, order) = (format!("Host: {host}\r\nOrigin: http://{host}"), format!("POST /{token}/order"));
    let status = |line: &str, headers: &str| page.request(line, headers, r#"{"do":"state"}"#).0;
    assert!(host.starts_with("127.0.0.1:") && token.len() == 32 && *token != Page::of(&project).token);
    assert_eq!(status(&order, &ours), 200);
    assert_eq!(status(&format!("GET /{token}/"), &format!("Host: {host}")), 200);
    assert_eq!(status(&format!("GET /{token}/order"), &ours), 405);
    assert_eq!(status(&format!("GET /{token}/../tapsheet.toml"), &ours), 404);
    for line in ["GET /", "GET /frame/raw/0", "POST /order", &format!("POST /{}/order", &token[1..])] {
        assert_eq!(status(line, &ours), 403, "{line}");
    }
    let elsewhere = host.replace("127.0.0.1", "other.invalid");
    for headers in [
        format!("Host: {host}"),
        format!("Host: {host}\r\nOrigin: null"),
        format!("Host: {host}\r\nOrigin: http://{elsewhere}"),
        format!("Host: {elsewhere}\r\nOrigin: http://{elsewhere}"),
    ] {
        assert_eq!(status(&order, &headers), 403, "{headers}");
    }
}

#[test]
fn jogging_goes_down_in_small_steps_and_never_far_below_the_glass() {
    let project = mapped();
    let page = Page::of(&project);
    let nudge = |axis: &str, mm: f64| json!({ "do": "nudge", "axis": axis, "mm": mm });
    page.order(json!({ "do": "watch" }));
    page.refuses(nudge("x", -1.0), "home the robot first");
    let home = page.order(json!({ "do": "home" }))["link"]["at"].clone();
    let moved =
        |state: Value| [0, 1, 2].map(|axis| state["link"]["at"][axis].as_f64().unwrap() - home[axis].as_f64().unwrap());
    page.refuses(nudge("z", -2.0), "at most 1 mm");
    page.order(nudge("z", -1.0));
    assert_eq!(moved(page.order(nudge("x", -50.0))), [-50.0, 0.0, 0.0], "it lifts before it moves sideways");

    (0..3).for_each(|_| drop(page.order(nudge("z", -1.0))));
    assert_eq!(moved(page.order(json!({ "do": "touch-off" }))), [-50.0, 0.0, -2.0]);
    (0..2).for_each(|_| drop(page.order(nudge("z", -1.0))));
    assert_eq!(moved(page.order(nudge("z", -1.0))), [-50.0, 0.0, -4.5]);
    page.refuses(nudge("z", -0.1), "no deeper");

    page.post("stop", &json!({}));
    page.refuses(nudge("x", -1.0), "not connected");
}

#[test]
fn a_rig_file_is_saved_only_if_a_run_would_accept_it() {
    let project = Project::new("# Ours.\ntimeout_s = 3\n");
    let page = Page::of(&project);
    let saving = |corners: Value| {
        let robot = json!({ "kind": "grbl", "port": "no-such-port", "homing": false, "safe_z": -6, "park": [0, 0, 0] });
        let device = json!({ "A": { "map": "oven", "glass_z": -10.5, "robot_corners": corners } });
        json!({ "do": "save-rig", "device": "A", "patch": { "robot": robot, "camera": { "source": "none" }, "device": device } })
    };
    page.refuses(saving(json!([[0, 0], [100, -60], [100, 0], [0, -60]])), "do not make a rectangle");
    assert!(!project.path("rig.toml").exists());

    let state = page.order(saving(json!([[0, 0], [100, 0], [100, -60], [0, -60]])));
    assert_eq!((&state["rig"]["calibrated"], &state["map"]["size"]), (&json!(false), &json!([800, 480])));
    assert_eq!(project.read("tapsheet.toml"), "# Ours.\ntimeout_s = 3\nrig = \"rig.toml\"\n");
}

#[test]
fn a_screenshot_is_mapped_in_its_own_pixels() {
    let project = Project::new("");
    image::RgbImage::new(320, 240).save(project.path("shot.png")).unwrap();
    let page = Page::of(&project);
    page.order(json!({ "do": "save-rig", "device": "A", "patch": { "device": { "A": { "map": "m", "connect": "shot.png" } } } }));
    assert_eq!(page.order(json!({ "do": "connect" }))["map"]["size"], json!([320, 240]));
}

#[test]
fn an_object_is_read_before_it_is_saved_and_a_wrong_one_is_never_saved() {
    let project = mapped();
    let page = Page::of(&project);
    let change = |entry: Value| json!({ "patch": { "screen": { "Home": { "objects": { "New": entry } } } } });
    let read =
        |entry: Value| page.order(json!({ "do": "read", "screen": "Home", "object": "New", "change": change(entry) }));
    page.order(json!({ "do": "connect" }));
    assert_eq!(read(json!({ "type": "label", "box": [12, 50, 300, 56] }))["cell"], "Home");
    let icon = page.order(json!({ "do": "cut-icon", "name": "../A house", "area": [220, 756, 40, 38] }));
    assert_eq!(icon, "icons/a-house.png");
    assert_eq!(read(json!({ "type": "icon", "icon": icon, "within": [0, 700, 480, 100] }))["cell"], "Y");

    page.refuses(
        json!({ "do": "change-map", "change": change(json!({ "type": "slider", "box": [1, 2, 30, 40] })) }),
        "needs",
    );
    page.refuses(
        json!({ "do": "change-map", "change": change(json!({ "type": "label", "box": [470, 2, 30, 40] })) }),
        "does not lie",
    );
    assert_eq!(project.read("gui-maps/phone.toml"), MAP);
    page.order(json!({ "do": "change-map", "change": change(json!({ "type": "button", "text": "Go" })) }));
    assert_eq!(project.read("gui-maps/phone.toml"), format!("{MAP}New = {{ type = \"button\", text = \"Go\" }}\n"));
}

#[test]
fn a_recorded_test_joins_a_table_in_its_own_order_and_leaves_the_others_alone() {
    let project = mapped();
    project.book("workbooks/a.xlsx", &[("Tests", TABLE)]);
    let (page, old) = (Page::of(&project), std::fs::read(project.path("workbooks/a.xlsx")).unwrap());
    let steps_of = |test: &str| {
        let listed = project.tapsheet(&format!("steps workbooks/a.xlsx --json --tests {test}")).exits(0).stdout;
        let line = |step: &Value| ["mode", "object", "value", "cell"].map(|key| step[key].as_str().unwrap()).join(" ");
        crate::support::json_lines(&listed).iter().map(line).collect::<Vec<_>>()
    };
    let before = steps_of("1");
    let steps =
        [["SET", "Calculator", "Y"], ["CHK", "Title", "007"], ["SET", "Title", "1-5"], ["SET", "Calculator", "Y"]];
    let saved = page.order(saving("a.xlsx", Some("Tests"), "2", &steps));
    assert_eq!(steps_of("1"), before);
    assert_eq!(
        steps_of("2"),
        [
            "SET Calculator Y Tests!D5",
            "CHK Title 007 Tests!D8",
            "SET Title 1-5 Tests!D10",
            "SET Calculator Y Tests!D11"
        ]
    );
    assert_eq!(project.cell("workbooks/a.xlsx", "Tests!D6"), "=1+1");
    assert_eq!(std::fs::read(project.path(saved["old"].as_str().unwrap())).unwrap(), old);
}

#[test]
fn no_workbook_is_overwritten_or_changed_while_it_is_open() {
    let project = mapped();
    project.book("workbooks/a.xlsx", &[("Tests", TABLE)]);
    let (page, old) = (Page::of(&project), std::fs::read(project.path("workbooks/a.xlsx")).unwrap());
    let steps = [["CHK", "Title", "Home"]];
    page.refuses(saving("a", None, "2", &steps), "exists already");
    page.refuses(saving("../b", None, "2", &steps), "no name for a file");
    page.refuses(saving("a.xlsx", Some("Tests"), "1", &steps), "already");
    page.refuses(saving("a.xlsx", Some("Tests"), "2", &[["CHK", "Title", " "]]), "has no value");
    project.write("workbooks/~$a.xlsx", "");
    page.refuses(saving("a.xlsx", Some("Tests"), "2", &steps), "open in Excel");
    assert_eq!(std::fs::read(project.path("workbooks/a.xlsx")).unwrap(), old);
}
