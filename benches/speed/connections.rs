//! Times each way to reach a device, against the mocks of the tests. Their work is not counted, but their waits are.

use serde_json::json;

use crate::commands::sums;
use crate::example::Example;
use crate::inputs::{alike, grid, still_tests};
use crate::it::mocks::{PANEL, android, arm, calculator, camera, free_port, terminal_for, vnc_project};
use crate::meter::{Cost, cost, cost_of, metered};
use crate::rtsp;
use crate::support::Project;
use crate::table::Table;
use crate::teach::sitting;

/// A row's name, and its cell.
type Check = [&'static str; 2];

const RED_LAMP: Check = ["|Lamp", "red"];

pub fn rows(table: &Table) {
    table.tenfold("connection: Marlin", 2, "test", |example, tests| {
        example.0.write("rig.toml", "[sim]\nfirmware = 'marlin'");
        cost(sums(&example, tests, "42"), "run t.xlsx", 0)
    });
    table.tenfold("connection: still picture", 100, "test", |example, tests| {
        cost(&still_tests(example, tests, "CHK"), "run still.xlsx", 0)
    });
    table.tenfold("connection: VNC", 1, "test", |_, tests| {
        let port = free_port();
        let project = vnc_project(port);
        let _desktop = calculator(&project, port);
        let rows = [
            ("x|Testsequence", "Calc"),
            ("x|Calc", "SET"),
            ("|Clear", "Y"),
            ("|Display", "0"),
            ("|Keys", "7"),
            ("|Display", "7"),
        ];
        project.book("a.xlsx", &[("Tests", &grid(tests, rows.map(|(name, text)| alike(name, text))))]);
        cost_of(&project, metered(&project, "run a.xlsx").env("TAPSHEET_VNC_PASSWORD", "open sesame"), 0)
    });
    table.tenfold("connection: adb", 2, "test", |example, tests| {
        let (project, path) = (&example.0, android(&example.0));
        project.write("rig.toml", "[device.A]\nmap = 'panel'\nconnect = 'adb://emulator-5554'");
        panel_tests(project, tests, RED_LAMP);
        cost_of(project, metered(project, "run a.xlsx").env("PATH", path), 0)
    });
    table.tenfold("connection: MJPEG camera, 340 x 480", 2, "test", |Example(project), tests| {
        by_camera(&project, &camera(Default::default()), tests, RED_LAMP)
    });
    table.tenfold("connection: RTSP camera, 340 x 480", 2, "test", |Example(project), tests| {
        // The mock's picture is dark all over.
        let source = format!("rtsp://{}/", rtsp::serve(Default::default(), (340, 480)));
        by_camera(&project, &source, tests, ["|Screen", "off"])
    });
    table.tenfold("connection: an arm's program, jogged", 20, "move", |Example(project), moves| {
        arm(&project);
        let tables = json!([{ "kind": "program", "command": ["./arm"] }, { "source": camera(Default::default()) }]);
        sitting(&project, |page| {
            page.order(json!({ "do": "watch", "tables": tables }));
            page.order(json!({ "do": "home" }));
            for mm in [-1, 1].into_iter().cycle().take(moves) {
                page.order(json!({ "do": "nudge", "axis": "x", "mm": mm }));
            }
        })
    });
}

/// On a rig where a person would press.
fn by_camera(project: &Project, source: &str, tests: usize, check: Check) -> Cost {
    let device = "map = 'panel'\ncamera_corners = [[60, 30], [298, 49], [267, 446], [28, 427]]";
    project.write("rig.toml", format!("robot.kind = 'manual'\ncamera.source = '{source}'\n[device.A]\n{device}"));
    project.write("gui-maps/panel.toml", format!("{PANEL}\nScreen = {{ type = 'display' }}"));
    panel_tests(project, tests, check);
    let mut run = metered(project, "run a.xlsx");
    let mut person = terminal_for(&mut run);
    std::thread::spawn(move || std::io::copy(&mut person, &mut std::io::sink()));
    cost_of(project, &mut run, 0)
}

/// `a.xlsx`, whose tests each make one check of the panel.
fn panel_tests(project: &Project, tests: usize, [row, cell]: Check) {
    let rows = [alike("x|Testsequence", "Panel"), alike("x|Panel", "CHK"), alike(row, cell)];
    project.book("a.xlsx", &[("Tests", &grid(tests, rows))]);
}
