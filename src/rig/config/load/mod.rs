//! Reads a rig file and gathers all that is wrong with it, each problem with its line.

mod instruments;
mod links;
mod tables;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::time::Duration;

use toml::Spanned;

use super::command::Command;
use super::links::{CameraEntry, Driver, UsbMode};
use super::{DeviceEntry, DeviceLink, RigFile, RobotDevice, RobotEntry};
use crate::base::{Place, Problem, Problems, Project, name_key, read_text, shown_path, toml_problem};
use crate::rig::geometry::coordinates::{BedMm, Tip};
use tables::{CameraTable, DeviceTable, Heights, Named, RobotKind, RobotTable, Tables};

/// No bench is this large, so a greater number is a typing mistake.
const REACH_MM: f64 = 5000.0;
/// How far a taught corner may lie from where the other three put it.
const CORNER_SLACK_MM: f64 = 4.0;

pub fn parse(path: &Path, text: &str) -> Result<RigFile, Problems> {
    let tables: Tables =
        toml::from_str(text).map_err(|error| toml_problem(path, text, error.message(), error.span()))?;
    let mut reader = Reader { path, text, manual: false, problems: Problems::default() };
    let commands = reader.commands(tables.commands);
    let mut file = RigFile {
        path: Some(path.into()),
        robot: None,
        sim: tables.sim,
        devices: Vec::new(),
        instruments: reader.instruments(tables.instrument),
        commands,
        is_manual: false,
    };
    if file.sim.is_some() {
        if let Some(robot) = &tables.robot {
            reader.refuse(robot, "a simulated rig has its own robot", "remove either [robot] or [sim]");
        }
        reader.validate_simulated(&file);
        let bench = parse(Path::new(RigFile::BUILT_IN), include_str!("sim.toml"))?;
        file.devices = reader.simulated_devices(tables.device, &bench);
        let is_marlin = file.sim.as_ref().is_some_and(|sim| sim.firmware.is_marlin());
        file.robot =
            bench.robot.map(|it| RobotEntry { driver: if is_marlin { Driver::Marlin } else { it.driver }, ..it });
        return reader.problems.or(file);
    }
    if let Some(table) = tables.robot.map(Spanned::into_inner) {
        reader.manual = *table.kind.get_ref() == RobotKind::Manual;
        (file.is_manual, file.robot) = (reader.manual, reader.robot(table));
        // Reading the devices would only add that the robot is missing.
        if file.robot.is_none() && !reader.manual {
            return Err(reader.problems);
        }
    }
    let camera = tables.camera.map(|table| reader.camera(table));
    if tables.device.is_empty() {
        let problem = Problem::new("the rig has no device").help("add a table such as [device.A]; see docs/rig.md");
        reader.problems.0.push(problem.at(path));
    }
    for (name, table) in reader.entries(tables.device) {
        file.devices.extend(reader.device(&name, table, file.robot.as_ref(), camera.as_ref()));
    }
    reader.problems.or(file)
}

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    /// Whether a person stands in for the robot.
    manual: bool,
    problems: Problems,
}

impl Reader<'_> {
    fn place<T>(&self, value: &Spanned<T>) -> Place {
        Place::in_text(self.path, self.text, value.span().start)
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn refuse<T>(&mut self, value: &Spanned<T>, message: impl Into<String>, help: impl Into<String>) {
        self.problems.0.push(Problem::new(message).at(self.place(value)).help(help));
    }

    /// The entries in the order of the file. A name that is used twice is a problem.
    fn entries<T>(&mut self, named: Named<T>) -> Vec<(Spanned<String>, T)> {
        let mut entries: Vec<_> = named.into_iter().collect();
        entries.sort_by_key(|(name, _)| name.span().start);
        let mut seen = HashSet::new();
        for (name, _) in entries.iter().filter(|(name, _)| !seen.insert(name_key(name.get_ref()))) {
            self.refuse(
                name,
                format!("\"{name}\" is used twice"),
                "rename one of them; names that differ only in case or blanks count as the same",
            );
        }
        entries
    }

    fn number(&mut self, name: &str, value: Option<Spanned<f64>>, [least, usual, most]: [f64; 3]) -> f64 {
        let Some(value) = value else { return usual };
        if (least..=most).contains(value.get_ref()) {
            return value.into_inner();
        }
        self.refuse(&value, format!("{name} is {}", value.get_ref()), format!("give {least} to {most}"));
        usual
    }

    fn validate_millimetres<T>(&mut self, value: &Spanned<T>, numbers: &[f64]) {
        if let Some(number) = numbers.iter().find(|number| !(-REACH_MM..=REACH_MM).contains(*number)) {
            self.refuse(
                value,
                format!("{number} is not a position on a robot"),
                "give machine millimetres after homing",
            );
        }
    }

    fn robot(&mut self, table: RobotTable) -> Option<RobotEntry> {
        let (driver, port) = self.validate_robot_keys(&table).then(|| self.driver(&table))??;
        let (baud, homing, safe_z, park) = (table.baud, table.homing, table.safe_z?, table.park?);
        self.validate_millimetres(&safe_z, &[*safe_z.get_ref()]);
        self.validate_millimetres(&park, &park.get_ref().axes());
        if park.get_ref().z < *safe_z.get_ref() {
            self.refuse(&park, "the park position is below safe_z", "raise its third number; z grows upwards");
        }
        if homing == Some(false) && *park.get_ref() != Tip::default() {
            self.refuse(&park, "a robot with no homing switches must park on its mark", "write park = [0, 0, 0]");
        }
        if let Some(baud) = baud.as_ref().filter(|baud| *baud.get_ref() == 0) {
            self.refuse(baud, "baud is 0", "most controllers use 115200");
        }
        Some(RobotEntry {
            driver,
            place: self.place(&port),
            port: self.port(&port)?,
            baud: baud.map_or(115_200, Spanned::into_inner),
            homing: homing.unwrap_or(true),
            safe_z: safe_z.into_inner(),
            park: park.into_inner(),
        })
    }

    fn camera(&mut self, CameraTable { source, latency_ms, size, fps, format }: CameraTable) -> CameraEntry {
        let latency = Duration::from_secs_f64(self.number("latency_ms", latency_ms, [0.0, 0.0, 5000.0]) / 1000.0);
        let usb = UsbMode { size, fps, format };
        let camera = CameraEntry { place: self.place(&source), source: source.get_ref().trim().into(), latency, usb };
        self.validate_camera(&source, &camera);
        camera
    }

    fn commands(&mut self, named: Named<Vec<String>>) -> BTreeMap<String, Command> {
        let entries = self.entries(named).into_iter();
        entries
            .filter_map(|(name, words)| {
                Some((name.to_string(), self.command(&name, &format!("the command \"{name}\""), &words)?))
            })
            .collect()
    }

    fn command<T>(&mut self, at: &Spanned<T>, what: &str, words: &[String]) -> Option<Command> {
        let command = Command::new(what, words, self.folder()).map_err(|problem| problem.at(self.place(at)));
        self.problems.note(command)
    }

    /// The simulated bench is fixed: a file can only choose among its phones, and give them other maps.
    fn simulated_devices(&mut self, named: Named<DeviceTable>, bench: &RigFile) -> Vec<DeviceEntry> {
        if named.is_empty() {
            return bench.devices.clone();
        }
        let mut devices = Vec::new();
        for (name, table) in self.entries(named) {
            match bench.device(name.get_ref()) {
                _ if table.connect.as_ref().is_some_and(|connect| connect.get_ref().contains("://")) => self.refuse(
                    &name,
                    "a simulated rig cannot include a real device, because it runs on a virtual clock",
                    "give it a rig file of its own",
                ),
                _ if table.connect.is_some() => devices.extend(self.device(&name, table, None, None)),
                Some(device) if table.robot_corners.is_none() && table.glass_z.is_none() => {
                    let (map, has_touchscreen) = (table.map, table.touchscreen != Some(false));
                    devices.push(DeviceEntry { map, has_touchscreen, place: self.place(&name), ..device.clone() });
                }
                _ => self.refuse(
                    &name,
                    "the simulated bench cannot be changed",
                    "its devices are A and B; give only their `map`",
                ),
            }
        }
        devices
    }

    fn device(
        &mut self,
        name: &Spanned<String>,
        table: DeviceTable,
        robot: Option<&RobotEntry>,
        camera: Option<&CameraEntry>,
    ) -> Option<DeviceEntry> {
        let (map, has_touchscreen, restarts) = (table.map.clone(), table.touchscreen != Some(false), table.restarts);
        if restarts && table.connect.as_ref().is_none_or(|connect| !connect.get_ref().contains("://")) {
            self.refuse(name, "`restarts` is for a device that is reached by VNC or adb", "remove it");
        }
        let link = match &table.connect {
            Some(connect) if table.robot_corners.is_some() => {
                self.refuse(connect, "the device has both `connect` and `robot_corners`", "keep one of them");
                return None;
            }
            Some(connect) => self.connection(connect, &table)?,
            // Relays may press the keys of a device that only a camera watches.
            None if self.manual || !has_touchscreen && table.robot_corners.is_none() => {
                self.watched(name, table, camera)?
            }
            None => DeviceLink::Robot(self.taught(name, table, robot, camera)?.into()),
        };
        Some(DeviceEntry {
            name: name.get_ref().clone(),
            map,
            place: self.place(name),
            link,
            has_touchscreen,
            restarts,
        })
    }

    fn taught(
        &mut self,
        name: &Spanned<String>,
        table: DeviceTable,
        robot: Option<&RobotEntry>,
        camera: Option<&CameraEntry>,
    ) -> Option<RobotDevice> {
        let camera = table.camera.map(|own| self.camera(own)).or(camera.cloned());
        let needs = [
            ("a [robot] table", robot.is_some()),
            ("a [camera] table", camera.is_some()),
            ("glass_z", table.glass_z.is_some()),
            ("robot_corners", table.robot_corners.is_some()),
        ];
        for (need, _) in needs.iter().filter(|(_, there)| !there) {
            let help = "docs/rig.md shows a whole rig file; a device with `connect` needs no robot and no camera";
            self.refuse(name, format!("the device \"{name}\" needs {need}"), help);
        }
        let hover_mm = self.number("hover_mm", table.hover_mm, [0.3, 2.0, 50.0]);
        let press_mm = self.number("press_mm", table.press_mm, [0.05, 0.5, 1.0]);
        let (safe_z, heights, corners) = (robot?.safe_z, table.glass_z?, table.robot_corners?);
        let glass_z = match *heights.get_ref() {
            Heights::Level(z) => [z; 4],
            Heights::Corners(each) => each,
        };
        self.validate_millimetres(&heights, &glass_z);
        self.validate_corners(&corners);
        if glass_z.iter().any(|z| z + hover_mm > safe_z + 1e-6) {
            let message = format!("safe_z ({safe_z}) is less than hover_mm ({hover_mm}) above this glass");
            self.refuse(&heights, message, "z grows upwards: raise safe_z, or check the sign of glass_z");
        }
        if (glass_z[0] - glass_z[1] + glass_z[2] - glass_z[3]).abs() > 1.0 {
            self.refuse(&heights, "these four heights are not those of a flat glass", "teach them again");
        }
        let mut keys = BTreeMap::new();
        for (key, tip) in self.entries(table.keys) {
            self.validate_millimetres(&key, &tip.axes());
            if tip.z + hover_mm > safe_z + 1e-6 {
                self.refuse(&key, format!("safe_z is less than hover_mm above the key \"{key}\""), "raise safe_z");
            }
            keys.insert(key.into_inner(), tip);
        }
        Some(RobotDevice {
            corners: corners.into_inner(),
            glass_z,
            hover_mm,
            press_mm,
            keys,
            camera: camera?,
            calibration: table.calibration,
        })
    }

    fn validate_corners(&mut self, corners: &Spanned<[BedMm; 4]>) {
        let [a, b, c, d] = *corners.get_ref();
        self.validate_millimetres(corners, [a, b, c, d].map(|corner| [corner.x, corner.y]).as_flattened());
        let (across, down) = (b - a, d - a);
        let square = across.length().min(down.length()) >= 5.0 && across.unit().dot(down.unit()).abs() < 0.15;
        if !square || (a + across + down - c).length() > CORNER_SLACK_MM {
            let help =
                "teach the corners of the lit screen in this order: top left, top right, bottom right, bottom left";
            self.refuse(corners, "these corners do not make a rectangle", help);
        }
    }
}

impl RigFile {
    /// The rig that `--rig` names, else `TAPSHEET_RIG`, else the project's settings.
    pub fn choose(project: &Project, flag: Option<&str>) -> Result<RigFile, Problems> {
        let variable = std::env::var("TAPSHEET_RIG").ok().filter(|name| !name.is_empty());
        let given = flag.or(variable.as_deref()).map(|name| (name, Path::new("")));
        let settings = project.root.join(Project::FILE);
        let (name, folder) =
            given.or(project.settings.rig.as_deref().map(|name| (name, &*project.root))).ok_or_else(|| {
                Problem::new("no rig is chosen").at(settings.as_path()).help(
                "give --rig FILE, set TAPSHEET_RIG, or add rig = \"FILE\" to the settings; `sim` is the simulated rig",
            )
            })?;
        if name == RigFile::BUILT_IN {
            return RigFile::built_in();
        }
        // If the file is not in the current folder, it may be in the project's root.
        let path = [folder.join(name), project.root.join(name)].into_iter().find(|path| path.is_file());
        RigFile::load(&path.ok_or_else(|| {
            let help = "`tapsheet teach` writes one, or see docs/rig.md; `sim` is the simulated rig";
            Problem::new(format!("there is no rig file {}", shown_path(&folder.join(name))))
                .at(if given.is_some() { Path::new(name) } else { &settings })
                .help(if name.contains(char::is_control) { Problem::BACKSLASH } else { help })
        })?)
    }

    pub(in crate::rig) fn built_in() -> Result<RigFile, Problems> {
        Ok(RigFile { path: None, ..RigFile::parse(Path::new(RigFile::BUILT_IN), "[sim]")? })
    }

    pub fn parse(path: &Path, text: &str) -> Result<RigFile, Problems> {
        parse(path, text)
    }

    pub fn load(path: &Path) -> Result<RigFile, Problems> {
        parse(&std::path::absolute(path).map_err(|error| Problem::io("read", path, error))?, &read_text(path)?)
    }
}
