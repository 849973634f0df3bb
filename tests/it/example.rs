//! Runs the example project, and builds other tests from its parts.

use serde_json::Value;

use crate::support::Project;

pub struct Example(pub Project);

impl Example {
    /// On a simulated bench with these options.
    pub fn new(sim: &str) -> Example {
        let project = Project::new("");
        std::fs::remove_file(project.path("tapsheet.toml")).unwrap();
        project.tapsheet("init .").exits(0);
        project.write("tapsheet.toml", "rig = \"rig.toml\"\ntimeout_s = 3");
        project.write("rig.toml", format!("[sim]\n{sim}"));
        Example(project)
    }

    /// Adds to the phone's map.
    pub fn mapping(self, more: &str) -> Example {
        self.0.write("gui-maps/phone.toml", format!("{}\n{more}", self.0.read("gui-maps/phone.toml")));
        self
    }

    /// Writes `t.xlsx` with a sheet for each test. A test is its blocks, each as `Screen MODE: Object=value | …`.
    /// An entry with no colon goes into the sequence as it is.
    pub fn tests(&self, tests: &[(&str, &[&str])]) -> &Project {
        let sheet = |(name, blocks): &(&str, &[&str])| {
            let (mut sequence, mut rows) = (Vec::new(), String::new());
            for (index, block) in blocks.iter().enumerate() {
                let Some((head, cells)) = block.split_once(": ") else {
                    sequence.push(block.to_string());
                    continue;
                };
                let (screen, mode) = head.split_once(' ').unwrap_or((head, "SET"));
                let (screen, manner) =
                    screen.split_once('~').map_or((screen, String::new()), |(a, b)| (a, format!("~{b}")));
                sequence.push(format!("{screen}:{index}{manner}"));
                rows += format!("x|{screen}:{index}|{mode}\n").as_str();
                rows.extend(cells.split('|').map(|cell| format!("|{}\n", cell.replacen('=', "|", 1))));
            }
            format!("IDX|Name|{name}\nx|Testsequence|{}\n{rows}", sequence.join("⏎"))
        };
        let grids: Vec<String> = tests.iter().map(sheet).collect();
        let sheets: Vec<(&str, &str)> =
            tests.iter().zip(&grids).map(|((name, _), grid)| (*name, grid.as_str())).collect();
        self.0.book("t.xlsx", &sheets);
        &self.0
    }

    /// Runs one test, and gives its steps.
    #[track_caller]
    pub fn run(&self, blocks: &[&str], exit: i32) -> Vec<Value> {
        self.tests(&[("t", blocks)]).tapsheet("run t.xlsx --out out").exits(exit);
        self.0.events("out", "step")
    }

    /// Each step that did not pass, as `OBJECT: SEEN`, or with why.
    pub fn findings(&self) -> Vec<String> {
        let steps = self.0.events("out", "step").into_iter().filter(|step| step["outcome"] != "passed");
        let text = |first: &Value, second: &Value| first.as_str().or(second.as_str()).unwrap_or_default().to_string();
        steps
            .map(|step| format!("{}: {}", text(&step["object"], &step["value"]), text(&step["seen"], &step["why"])))
            .collect()
    }
}

#[test]
fn the_example_suite_passes_and_nothing_is_tried_twice() {
    let example = Example::new("");
    example.0.write("tapsheet.toml", include_str!("../../tapsheet.toml"));
    example.0.tapsheet("run workbooks/suite.xlsx --out out").exits(0);
    let ended = example.0.events("out", "test-ended");
    assert!(ended.len() >= 50 && ended.iter().all(|test| test["status"] == "passed"), "{ended:?}");
    let journal = example.0.read("out/journal.jsonl");
    assert!(journal.contains("\"popups\"") && !journal.contains("once more") && !journal.contains("2468"));
}

#[test]
fn init_overwrites_nothing() {
    let project = Project::new("locale = \"de-DE\"");
    project.tapsheet("init .").exits(2).says("tapsheet.toml").says("nothing was written");
    assert_eq!(project.read("tapsheet.toml"), "locale = \"de-DE\"");
    assert!(!project.path("workbooks").exists());
}

macro_rules! planted {
    ($($name:ident: $bug:literal, $target:literal, $finding:literal;)*) => {$(
        #[test]
        fn $name() {
            let example = Example::new(concat!("bugs = [\"", $bug, "\"]"));
            example.0.tapsheet(concat!("run --out out workbooks/", $target)).exits(1);
            let findings = example.findings();
            assert!(findings[0].starts_with($finding), "{findings:?}");
        }
    )*};
}

planted! {
    a_wrong_product_fails: "calculator-multiplies-wrong", "calculator.xlsx --tests 1", "Display: 43";
    a_lost_minus_fails: "calculator-drops-minus", "calculator.xlsx --tests 2", "Display: 79";
    an_app_that_does_not_open_fails: "music-crashes", "apps.xlsx", "App: the screen did not change";
    dead_mobile_data_fails: "mobile-data-is-dead", "browser.xlsx --tests 1", "Page: No connection";
    dead_wifi_in_flight_mode_fails: "flight-mode-blocks-wifi", "browser.xlsx --tests 2", "Page: No connection";
    a_page_that_loads_offline_fails: "flight-mode-leaks", "browser.xlsx --tests 3", "Page: Example Domain";
    a_lost_accent_fails: "contact-loses-accents", "contacts.xlsx --tests add --lang de", "Contacts: \"Eva Müller\" is not among";
    a_search_that_finds_nothing_fails: "search-minds-case", "contacts.xlsx --tests find", "Contacts: \"Chloé Dupré\" is not among";
    a_lost_edit_fails: "contact-edit-is-lost", "contacts.xlsx --tests edit", "Number: 5550211";
    a_contact_that_stays_fails: "contact-is-not-deleted", "contacts.xlsx --tests delete", "Contacts: Emma Fox";
    a_dropped_call_fails: "message-drops-call", "calls.xlsx", "Call: \"Call\" is not on the screen";
    a_slow_launch_fails: "gallery-starts-slowly", "measures.xlsx --tests launch", "Gallery starts: 2.4";
    a_low_frame_rate_fails: "scrolling-slow", "measures.xlsx --tests panning", "Frame rate: 4.";
    a_stall_fails: "scrolling-stalls", "measures.xlsx --tests panning", "Longest stall: 0.";
    a_low_score_fails: "benchmark-is-low", "measures.xlsx --tests score", "Score: 3120";
    a_stopwatch_that_hangs_fails: "stopwatch-hangs", "stopwatch.xlsx --tests runs", "Time: 00:00.5";
    a_stopwatch_that_jumps_back_fails: "stopwatch-jumps-back", "stopwatch.xlsx --tests runs", "Time: 00:0";
    a_lost_lap_fails: "stopwatch-drops-lap", "stopwatch.xlsx --tests laps", "Laps: Laps: 4";
    a_stuck_stepper_fails: "volume-sticks", "objects.xlsx --tests stepper", "Volume: 6";
    a_stuck_radio_button_fails: "theme-sticks", "objects.xlsx --tests radio", "Theme: Light";
    a_bank_that_takes_any_pin_fails: "bank-takes-any-pin", "objects.xlsx --tests keypad", "Toast: ";
    a_dead_double_tap_fails: "photo-does-not-zoom", "objects.xlsx --tests gesture", "Zoom: 100";
    a_wrong_table_cell_fails: "forecast-is-wrong", "objects.xlsx --tests table", "Forecast[Oslo;Rain]: 30";
}
