//! Tests the server of the teach page, request by request.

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
fn a_rig_file_is_saved_only_if_a_run_would_accept_it_and_it_can_be_calibrated() {
    let project = Project::new("# Ours.\ntimeout_s = 3\n");
    let page = Page::of(&project);
    let saving = |corners: Value| {
        let robot = json!({ "kind": "grbl", "port": "no-such-port", "homing": false, "safe_z": -6, "park": [0, 0, 0] });
        let device = json!({ "A": { "map": "oven", "glass_z": -10.5, "robot_corners": corners } });
        json!({ "do": "save-rig", "device": "A", "patch": { "robot": robot, "camera": { "source": "none" }, "device": device } })
    };
    page.refuses(saving(json!([[0, 0], [100, -60], [100, 0], [0, -60]])), "do not make a rectangle");
    assert!(!project.path("rig.toml").exists());

    let findings = page.post("order", &saving(json!([[0, 0], [100, 0], [100, -60], [0, -60]]))).1;
    assert!(findings.contains("no-such-port") || findings.contains("camera"), "{findings}");
    assert!(!project.path("rig.toml").exists() && !project.path("gui-maps/oven.toml").exists());
    assert_eq!(project.read("tapsheet.toml"), "# Ours.\ntimeout_s = 3\n");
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
    assert!(icon.as_str().unwrap().ends_with("icons/a-house.png") && !project.path("gui-maps/icons").exists());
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

#[test]
fn a_new_column_skips_hidden_ones_and_a_new_block_looks_like_the_last() {
    let (project, mut book) = (mapped(), rust_xlsxwriter::Workbook::new());
    let (sheet, bold) = (book.add_worksheet().set_name("Tests").unwrap(), rust_xlsxwriter::Format::new().set_bold());
    let rows = [["IDX", "Name", "1"], ["x", "Testsequence", "Home"], ["", "", ""], ["", "Title", "Home"]];
    sheet.write_row_matrix(0, 0, rows).unwrap().set_column_hidden(3).unwrap();
    sheet.write_row_with_format(2, 0, ["x", "Home", "CHK"], &bold).unwrap();
    project.write("workbooks/a.xlsx", book.save_to_buffer().unwrap());
    Page::of(&project).order(saving("a.xlsx", Some("Tests"), "2", &[["SET", "Calculator", "Y"]]));

    assert_eq!(
        ["E1", "B6"].map(|cell| project.cell("workbooks/a.xlsx", &format!("Tests!{cell}"))),
        ["2", "Home:enter"]
    );
    let mut package = zip::ZipArchive::new(std::fs::File::open(project.path("workbooks/a.xlsx")).unwrap()).unwrap();
    let xml = std::io::read_to_string(package.by_name("xl/worksheets/sheet1.xml").unwrap()).unwrap();
    ["B3", "B6", "E6"].iter().for_each(|cell| assert!(xml.contains(&format!(r#"r="{cell}" s="1""#)), "{xml}"));
}

/// The kernel's lists are replaced by ones that are laid out alike, in a mount namespace of the program's own.
#[test]
#[cfg(target_os = "linux")]
fn the_ports_and_cameras_that_the_kernel_lists_are_offered() {
    let project = Project::new("");
    let files = "usb/1/idVendor=2341 usb/1/idProduct=0043 usb/1/product=Uno usb/1/1.0/x= bus/usb/x= uart/x= bus/pnp/x= \
                 video4linux/video0/name=C920 video4linux/video0/index=0 video4linux/video1/name=C920 \
                 video4linux/video1/index=1 tty/null/x= tty/ttyS0/x=";
    for (file, text) in files.split(' ').filter_map(|file| file.split_once('=')) {
        project.write(&format!("class/{file}"), format!("{text}\n"));
    }
    // A port is listed only if /dev has a file of its name.
    let links = [
        ("tty/null/device", "usb/1/1.0"),
        ("usb/1/1.0/subsystem", "bus/usb"),
        ("tty/ttyS0/device", "uart"),
        ("uart/subsystem", "bus/pnp"),
    ];
    for (link, target) in links {
        std::os::unix::fs::symlink(format!("/sys/class/{target}"), project.path(&format!("class/{link}"))).unwrap();
    }
    let with_lists = |folder: &str, program: &str| {
        let mut command = std::process::Command::new("unshare");
        command.args(["-rm", "sh", "-c", &format!("mount --bind {folder} /sys/class && exec \"$0\" teach"), program]);
        command.current_dir(project.path(""));
        command
    };
    let listed =
        |page: Page| serde_json::from_str::<Value>(&page.post("query", &json!({ "do": "plugged" })).1).unwrap();
    assert!(listed(Page::of(&project))["ports"].is_array());
    if !with_lists("class", "true").status().is_ok_and(|status| status.success()) {
        return eprintln!("This machine allows no mount namespace, so only its own lists were read.");
    }
    let [plugged, none] =
        ["class", "class/uart"].map(|it| listed(Page::served_by(with_lists(it, env!("CARGO_BIN_EXE_tapsheet")))));
    assert_eq!(plugged["ports"], json!([{ "name": "/dev/null", "label": "Uno" }]));
    assert_eq!(plugged["cameras"], json!([{ "name": "/dev/video0", "label": "C920" }]));
    assert_eq!(none, json!({ "ports": [], "cameras": [] }));
}
