//! Tests each type of object on the simulated phone: what it captures, what it refuses, and that a wrong state fails.

use crate::example::Example;

const SETTINGS: &str = "Home: Settings=Y";
const APPS: &str = "Home: All apps=Y";

fn seen<'a>(steps: &'a [serde_json::Value], object: &str) -> &'a str {
    steps.iter().rfind(|step| step["object"] == object).unwrap()["seen"].as_str().unwrap()
}

#[test]
fn gen_captures_every_input_and_the_next_run_passes() {
    let example = Example::new("").mapping(
        "[screen.Sighted.objects]
         Theme = { type = 'radio', within = [8, 310, 464, 68] }
         Knob = { type = 'slider', box = [20, 244, 440, 48], min = 0, max = 100, step = 10 }",
    );
    let project = example.tests(&[(
        "t",
        &[
            SETTINGS,
            "Settings: Wi-Fi=Y",
            "Settings GEN: Flight mode= | Wi-Fi= | Tab=Sound | Volume= | Ringtone= | Tab=Display | Brightness= | Theme=",
            "Language GEN: Language=",
            "Sighted: Theme=Dark | Knob=20",
            "Sighted GEN: Theme= | Knob=",
            "Any GEN: Plane= | Unread= | Home=Y",
            "Home: People=Y",
            "Anybody: Search=on",
            "Anybody GEN: Search= | Contacts=",
        ],
    )]);
    let map = project
        .read("gui-maps/phone.toml")
        .replace("[screen.People]\nshows = \"${People}\"", "[screen.Anybody]\nshows = \"People\"");
    project.write("gui-maps/phone.toml", map.replace("screen.People.", "screen.Anybody."));
    project.tapsheet("run t.xlsx --out gen").exits(0);
    let steps = project.events("gen", "step");
    let objects = [
        "Flight mode",
        "Wi-Fi",
        "Volume",
        "Ringtone",
        "Brightness",
        "Language",
        "Theme",
        "Knob",
        "Plane",
        "Unread",
        "Search",
        "Contacts",
    ];
    let expected = ["N", "Y", "5", "Chime", "50", "English", "Dark", "20", "N", "off", "on", "Henry Jones\nRosa Stone"];
    assert_eq!(objects.map(|object| seen(&steps, object)), expected);
    project.tapsheet("run t.xlsx --frozen --out out").exits(0);
}

#[test]
fn a_wrong_state_fails_with_what_was_seen() {
    let example = Example::new("");
    example.0.write("tapsheet.toml", "rig = 'sim'\ntimeout_s = 0.5\non_fail = 'continue'");
    let wrong =
        "Settings CHK: Flight mode=Y | Tab=Sound | Volume=6 | Ringtone=Drum | Tab=Display | Brightness=51 | Theme=Dark";
    example.run(&[SETTINGS, wrong, "Any CHK: Plane=Y | Unread=green", "Any ATR: Title=visible:0"], 1);
    let findings = [
        "Flight mode: N",
        "Volume: 5",
        "Ringtone: Chime",
        "Brightness: 50",
        "Theme: Light",
        "Plane: N",
        "Unread: off",
        "Title: visible:1",
    ];
    assert_eq!(example.findings(), findings);
}

#[test]
fn a_switch_that_is_right_already_is_not_pressed() {
    let steps = Example::new("").run(&[SETTINGS, "Settings: Flight mode=N | Wi-Fi=Y | Wi-Fi=Y"], 0);
    let touches = steps.iter().filter(|step| step["block"] == "Settings:1" && step["object"].is_string());
    assert_eq!(touches.map(|step| step["touches"].as_array().map_or(0, Vec::len)).collect::<Vec<_>>(), [0, 1, 0]);
}

#[test]
fn a_list_proves_absence_only_of_what_is_nowhere_in_it() {
    let example = Example::new("");
    let steps = example.run(&[APPS, "Apps CHK: App=<<not Mail>> | App=<<not Set>> | App=#15 | App=<<not Weather>>"], 1);
    assert_eq!(example.findings(), ["App: Weather"]);
    assert!(steps.iter().any(|step| step["seen"] == "16 other rows"), "{steps:?}");
}

#[test]
fn dropped_touches_make_no_list_seem_to_end() {
    for seed in 1..=3 {
        let example = Example::new(&format!("seed = {seed}\nfaults = ['drop-tap:0.3']"));
        let open =
            ["Home: All apps=Y", "Lobby~IF: All apps=Y", "Lobby~IF: All apps=Y", "Apps CHK: App=<<not Weather>>"];
        let example = example.mapping(
            "[screen.Lobby]\nshows = 'Home'\nobjects = { 'All apps' = { type = 'button', text = 'All apps' } }",
        );
        example.run(&open, 1);
        assert_eq!(example.findings(), ["App: Weather"], "seed {seed}");
    }
}

#[test]
fn a_secret_leaves_no_trace() {
    let example = Example::new("").mapping(
        "[screen.Vault.objects]
         Key = { type = 'edit', box = [26, 136, 428, 44], keyboard = 'phone', secret = true }
         Nothing = { type = 'label', box = [20, 300, 400, 50] }",
    );
    let steps = example.run(&[APPS, "Apps: App=Notes", "Vault: Key=hunter2 | Nothing=something"], 1);
    for report in ["journal.jsonl", "junit.xml", "index.html"] {
        assert!(!example.0.read(&format!("out/{report}")).contains("hunter"), "{report}");
    }
    assert!(steps.iter().all(|step| step["object"] != "Key" || step["touches"].as_array().is_none_or(Vec::is_empty)));
    let screen = steps.last().unwrap()["screen"].as_str().unwrap();
    let screen = image::open(example.0.path(&format!("out/{screen}"))).unwrap().to_luma8();
    assert!((40..160).all(|x| (150..166).all(|y| screen[(x, y)][0].abs_diff(60) < 12)), "the field shows");
}

#[test]
fn measures_hold_the_planted_figures_and_a_limit_too_close_decides_nothing() {
    let example = Example::new("fps = 50");
    let launch = "Apps: Gallery icon=Y | Gallery starts=<<max 1.25>>";
    let steps = example
        .run(&[APPS, "Apps: App=Library", "Library: Fling=Y | Frame rate=<<min 1>>", "Any: Home=Y", APPS, launch], 3);
    // The phone reacts after 0.05 s and takes 1.2 s to open the gallery; it scrolls at 10 frames a second.
    for (object, truth) in [("Gallery starts", 1.25), ("Frame rate", 10.0)] {
        let figures: Vec<f64> = seen(&steps, object).split(' ').filter_map(|word| word.parse().ok()).collect();
        assert!((figures[0] - truth).abs() <= figures[1] + 0.01 && figures[1] < truth / 8.0, "{object}: {figures:?}");
    }
    assert_eq!(steps.last().unwrap()["outcome"], "unreadable");
}

#[test]
fn a_toast_that_must_not_come_fails_though_it_has_gone() {
    let example = Example::new("");
    example.run(&[APPS, "Apps: App=Gallery", "Gallery: Photo=long press", "Any CHK: Toast=<<not Photo copied>>"], 1);
    assert_eq!(example.findings(), ["Toast: Photo copied"]);
}

#[test]
fn what_cannot_be_done_is_refused_before_anything_moves() {
    let example = Example::new("");
    let blocks = [
        "Browser: Address=5 € | Address=<<contains x>> | Go=maybe",
        "Calculator: Keys=2^3",
        "Settings: Brightness=101 | Theme=Drak | Volume=loud",
        "Phone ATR: Call=focused:1 | Call=checked:1 | Call=colour:mauve",
        "Gallery: Photo=pinch",
        "Weather: Forecast=5",
        "Library: Frame rate=30",
    ];
    let mut ran = example.tests(&[("t", &blocks)]).tapsheet("check t.xlsx").exits(2);
    let messages = [
        "no key for '€'",
        "takes a plain text",
        "neither yes nor no",
        "no key for '^'",
        "goes from 0 to 100",
        "did you mean \"Dark\"?",
        "not one plain number",
        "a camera cannot see the attribute \"focused\"",
        "has no mark",
        "is no colour",
        "is no gesture",
        "is a whole table",
        "give a limit",
    ];
    for message in messages {
        ran = ran.says(message);
    }
}

#[test]
fn a_map_s_mistakes_are_named_by_line() {
    let mistakes = [
        ("A = { type = 'labell', box = [0, 0, 9, 9] }", "did you mean \"label\"?"),
        ("A = { type = 'label', bax = [0, 0, 9, 9] }", "unknown field `bax`"),
        ("A = { type = 'label', box = [400, 0, 90, 9] }", "does not lie on a screen of 480 x 800"),
        ("A = { type = 'label' }", "needs a place"),
        ("A = { type = 'icon', icon = 'gone.png' }", "there is no \"gone.png\""),
        ("A = { type = 'edit', box = [0, 0, 9, 9], keyboard = 'none' }", "has no keyboard"),
        ("A = { type = 'slider', box = [0, 0, 200, 20], min = 0, max = 100 }", "cannot tell its positions apart"),
    ];
    let example = Example::new("");
    let project = example.tests(&[("t", &["S CHK: A=1"])]);
    for (object, message) in mistakes {
        project.write("gui-maps/phone.toml", format!("size = [480, 800]\n[screen.S.objects]\n{object}"));
        project.tapsheet("check t.xlsx").exits(2).says(message).says("phone.toml, line 3");
    }
    let long_form = "size = [480, 800]\n[screen.S.objects.A]\ntype = 'label'\nbox = [0, 0, 9, 9]\nplus = [1, 1]\n";
    project.write("gui-maps/phone.toml", long_form);
    project.tapsheet("check t.xlsx").exits(0);
    project.write("gui-maps/phone.toml", format!("{long_form}glyps = 'a'"));
    project.tapsheet("check t.xlsx").exits(2).says("phone.toml, line 6").says("did you mean \"glyphs\"?");
    project.write("gui-maps/phone.toml", "extend = 'phone-large'");
    project.tapsheet("check t.xlsx").exits(2).says("in a circle");
}
