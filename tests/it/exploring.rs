//! Explores a mock Android device whose screens are drawn here, and runs the models that come of it.
#![cfg(target_os = "linux")]

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::operator::converse_with;
use crate::support::{Project, Ran};
use crate::text_images::{BLACK, BLUE, SANS, Screen, WHITE};

/// A line of `links` is a screen, a row, the row's label, and the screen that it leads to.
const MOCK_ADB: &str = r#"#!/bin/sh
set -- $3 $4
case "$1 $2 $3" in
"exec-out screencap -p") cat "screens/$(cat here).png" ;;
"shell input tap")
    link=$(grep "^$(cat here)|$((($5 - 70) / 60))|" links) || exit 0
    echo "$link" | cut -d '|' -f 1,3 >> pressed
    echo "${link##*|}" > next && mv next here ;;
esac
"#;

const EXPLORE: &str = "explore --model workbooks/m.xlsx --out out";
const WALK: &str = "model run workbooks/m.xlsx --shrink-for 0 --seed 1";

/// Each line is a screen's title and its buttons, as in `Oven: Settings>Setup, About>Info`. The first one shows.
struct Device(Project);

impl Device {
    fn new(screens: &[&str]) -> Device {
        let project = Project::new("rig = 'rig.toml'\nquiet_ms = 150\nsettle_ms = 0\nnever_press = ['secret']");
        // A device is locked by its name, and tests run side by side.
        let serial = tapsheet::base::short_fingerprint(&project.path("").to_string_lossy());
        let rig = format!("[device.A]\nmap = 'panel'\nconnect = 'adb://{serial}'");
        project.write("rig.toml", rig + "\n[commands]\nreboot = ['cp', 'first', 'here']");
        project.write("bin/adb", MOCK_ADB);
        std::fs::set_permissions(project.path("bin/adb"), PermissionsExt::from_mode(0o755)).unwrap();
        ["here", "first"].into_iter().for_each(|file| project.write(file, screens[0].split(':').next().unwrap()));
        let device = Device(project);
        device.install(screens);
        device
    }

    fn install(&self, screens: &[&str]) {
        let mut links = String::new();
        std::fs::create_dir_all(self.0.path("screens")).unwrap();
        for (name, buttons) in screens.iter().map(|line| line.split_once(':').unwrap()) {
            let mut screen = Screen::new(480, 400, if name == "Black" { BLACK } else { WHITE });
            // Two screens that look alike differ in what follows a #.
            screen.write(name.split('#').next().unwrap(), SANS, 28.0, [20.0, 42.0], BLACK);
            for (row, (label, to)) in (0..).zip(buttons.split(',').filter_map(|it| it.trim().split_once('>'))) {
                let width = Screen::new(1, 1, WHITE).write(label, SANS, 22.0, [0.0, 0.0], WHITE);
                screen.fill([60, 70 + 60 * row, 360, 48], BLUE).text(
                    label,
                    [240.0 - width / 2.0, 102.0 + 60.0 * row as f32],
                    WHITE,
                );
                links += &format!("{name}|{row}|{label}|{to}\n");
            }
            screen.image.save(self.0.path(&format!("screens/{name}.png"))).unwrap();
        }
        self.0.write("links", links);
        self.0.write("pressed", "");
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.0.command(arguments);
        command.env("PATH", format!("{}:{}", self.0.path("bin").display(), std::env::var("PATH").unwrap()));
        command
    }

    fn tapsheet(&self, arguments: &str) -> Ran {
        Ran::from(&mut self.command(arguments))
    }

    fn explore(&self, options: &str) -> Ran {
        self.tapsheet(&format!("{EXPLORE} --unattended {options}"))
    }

    fn has_pressed(&self, button: &str) -> bool {
        self.0.read("pressed").lines().any(|line| line.ends_with(button))
    }
}

#[test]
fn the_model_passes_and_then_finds_what_new_firmware_has_changed() {
    let mut screens = [
        "Oven: Programs>Menu, Settings>Setup",
        "Menu: Help>Advice#1, Back>Oven",
        "Setup: Help>Advice#2, Lamp>Setup, Back>Oven",
        "Advice#1: Back>Menu",
        "Advice#2: Back>Setup",
    ];
    let device = Device::new(&screens);
    device.explore("--steps 3").exits(0).says("add --resume");
    device.explore("--resume").exits(0).says("Found 4 screens").says("No visible effect:\n  Setup > Lamp");
    assert!(device.0.read("out/explored.html").contains("data:image/jpeg"));
    device.tapsheet("model check workbooks/m.xlsx").exits(0);
    // Back depends on the way to the screen, and the second walk begins wherever the first one has ended.
    device.0.write("here", "Advice#2");
    device.tapsheet(WALK).exits(0);

    screens[0] = "Oven: Programs>Setup, Settings>Setup";
    device.install(&screens);
    device.tapsheet(WALK).exits(1);
    device.0.write("here", "Oven");
    device
        .explore("")
        .exits(0)
        .says("Oven > Programs: leads to Setup, and led to Menu")
        .says("Menu is no longer reached");
}

#[test]
fn unattended_it_presses_nothing_risky_and_confirms_no_dialog() {
    let device = Device::new(&[
        "Washer: Factory reset>Washer, Secret menu>Washer, Service>Open the valve?, Konto>Löschen",
        "Open the valve?: Do it>Washer, Cancel>Washer",
        "Löschen: Los>Washer, Zurück>Washer",
    ]);
    let ran = device
        .explore("")
        .exits(0)
        .says("Factory reset: it looks destructive")
        .says("Secret menu: it is in never_press");
    ran.says("Do it: it may confirm a dialog").says("Los: the text with it looks destructive");
    assert!(device.has_pressed("Cancel") && device.has_pressed("Zurück"));
    assert!(!["Factory reset", "Secret menu", "Do it", "Los"].iter().any(|button| device.has_pressed(button)));
}

#[test]
fn a_crash_and_a_screen_with_no_way_out_are_reported() {
    let device =
        Device::new(&["Radio: Tuner>Black, Clock>Trap, About>Info", "Black:", "Trap: Back>Trap", "Info: Back>Radio"]);
    device.0.write("tapsheet.toml", device.0.read("tapsheet.toml") + "\ntimeout_s = 2");
    let ran = device.explore("--restart reboot").exits(1).says("Radio > Tuner: the screen goes blank");
    ran.says("Screens with no way out:\n  Trap").says("the model has 2 states");
}

#[test]
fn by_default_each_first_press_is_asked_for() {
    let device = Device::new(&["Oven: Erase>Oven, Timer>Clock, About>Oven", "Clock: Back>Oven"]);
    device.tapsheet(EXPLORE).exits(2).says("--unattended");
    assert_eq!(device.0.read("pressed"), "");
    let dialogue =
        [("\"Erase\"? Take care", ""), ("press \"Timer\"?", "y"), ("press \"Back\"?", "y"), ("press \"About\"?", "q")];
    converse_with(device.command(EXPLORE), &dialogue).exits(0).says("Erase: you said no");
    assert_eq!(device.0.read("pressed"), "Oven|Timer\nClock|Back\n");
}

#[test]
fn a_workbook_of_the_tester_s_is_never_replaced() {
    let device = Device::new(&["Oven: About>Oven"]);
    device.explore("--resume").exits(2).says("no exploration has been begun");
    device.0.write("workbooks/m.xlsx", "mine");
    device.explore("").exits(2).says("no exploration wrote it");
    device.0.write("workbooks/m.explored.json", "{}");
    device.explore("").exits(2).says("no record of an exploration");
    assert_eq!([device.0.read("workbooks/m.xlsx"), device.0.read("pressed")], ["mine", ""]);
}
