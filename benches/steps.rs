//! What the commands, and a step of each object type, cost through the command line on the simulated rig.
//!
//! A step's cost is the difference between a test that repeats it and one that does not. It includes drawing the
//! simulated camera's frames. Arguments choose rows by a part of their name.

#![allow(dead_code, unused_imports, unused_macros, reason = "the tests' helpers offer more than is used here")]

#[path = "../tests/it/example.rs"]
mod example;
#[path = "../tests/it/support.rs"]
mod support;

use std::time::Instant;

use example::Example;

const ROUNDS: usize = 5;

/// The row's name, the app, the block that prepares it, and the block that is repeated.
const STEPS: [(&str, &str, &str, &str); 22] = [
    ("label", "Calculator", "Calculator: Keys=1", "Calculator: Keys=+1= | Display=<<min 1>>"),
    ("button by box", "Calculator", "Calculator: Clear=Y", "Calculator: Clear=Y | Clear=Y"),
    ("button by text", "Calculator", "Calculator: Keys=81", "Calculator: Root=Y"),
    ("keypad", "Calculator", "Calculator: Clear=Y", "Calculator: Keys=1+2= | Keys=3+4="),
    ("keypad by sight", "Bank", "Bank: PIN=1", "Bank: PIN=2 | PIN=4"),
    ("edit", "Browser", "Browser: Address=a", "Browser: Address=one.com | Address=two.org"),
    ("edit by sight", "Notes", "Notes: Note=tea", "Notes: Note=milk | Note=bread"),
    ("switch", "Settings", "Settings: Tab=Network", "Settings: Flight mode=Y | Flight mode=N"),
    ("radio", "Settings", "Settings: Tab=Display", "Settings: Theme=Dark | Theme=Light"),
    ("slider", "Settings", "Settings: Tab=Display", "Settings: Brightness=20 | Brightness=70"),
    ("stepper", "Settings", "Settings: Tab=Sound", "Settings: Volume=3 | Volume=7"),
    ("list", "Settings", "Settings: Tab=Sound", "Settings: Ringtone=Drum | Ringtone=Echo"),
    ("dropdown", "Settings", "Settings: Tab=Display", "Language: Language=Deutsch | Language=English"),
    ("tabs", "Settings", "Settings: Tab=Network", "Settings: Tab=Sound | Tab=Display"),
    ("checkbox", "People", "Bench: Add=Y", "Bench: Favourite=Y | Favourite=N"),
    ("menu", "People", "Bench: First=Y", "Bench: More=Delete;Cancel"),
    ("table", "Weather", "Weather CHK: Forecast[Oslo;Rain]=80 %", "Weather CHK: Forecast[Rome;Temp]=14.5 °C"),
    ("icon", "Settings", "Settings: Flight mode=Y", "Any CHK: Plane=Y"),
    ("led", "Maps", "Any CHK: Unread=off", "Any CHK: Unread=off"),
    ("gesture", "Gallery", "Gallery: Photo=tap", "Gallery: Photo=swipe left | Photo=long press"),
    ("attributes", "Phone", "Phone: Keys=5", "Phone ATR: Call=enabled:1⏎colour:green"),
    ("script", "Clock", "Clock: Hour=08", "Clock: Hour=10 | Hour=08"),
];

const MORE_OBJECTS: &str = "[screen.Bench.objects]
    Add = { type = 'button', box = [360, 52, 104, 52] }
    First = { type = 'button', box = [0, 190, 480, 50] }
    Favourite = { type = 'checkbox', box = [22, 362, 32, 32] }
    More = { type = 'menu', text = 'More' }";

/// The best of two, in milliseconds.
fn time(example: &Example, command: &str) -> f64 {
    let once = |_| {
        let start = Instant::now();
        example.0.tapsheet(command).exits(0);
        start.elapsed().as_secs_f64() * 1000.0
    };
    (0..2).map(once).fold(f64::MAX, f64::min)
}

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|part| name.contains(part.as_str()));
    let example = Example::new("").mapping(MORE_OBJECTS);
    for command in ["--help", "check workbooks/suite.xlsx", "steps workbooks/suite.xlsx", "run workbooks/suite.xlsx"] {
        if is_wanted(command) {
            println!("{command:30}{:8.0} ms", time(&example, command));
        }
    }
    for (name, app, prepare, repeated) in STEPS.into_iter().filter(|(name, ..)| is_wanted(name)) {
        let open = format!("Apps: App={app}");
        let [without, with] = [0, ROUNDS].map(|rounds| {
            example.tests(&[("t", &[vec!["Home: All apps=Y", &open, prepare], vec![repeated; rounds]].concat())]);
            time(&example, "run t.xlsx")
        });
        let steps = ROUNDS * if name == "label" { 1 } else { repeated.split('|').count() };
        println!("{name:30}{:8.0} ms a step", (with - without).max(0.0) / steps as f64);
    }
}
