//! A device that a person presses while a camera watches: gestures in, instructions out.

use std::cell::OnceCell;
use std::rc::Rc;

use image::RgbImage;

use super::{Connection, Scale, outline};
use crate::base::{Interrupt, Point, Problem, Size, Stop, Time, shown_path};
use crate::gui_map::{Keys, Object};
use crate::rig::calibrate::Scene;
use crate::rig::camera::Eye;
use crate::rig::file::{Address, DeviceEntry, Link, Watched, write_camera_corners};
use crate::rig::findings::Finding;
use crate::rig::glass::Glass;
use crate::rig::hardware::Hardware;
use crate::rig::landmarks::{Landmark, STILL_MM, Whereabouts, whereabouts};
use crate::rig::lens::Lens;
use crate::rig::rectify::View;
use crate::rig::space::CameraPx;
use crate::rig::{Feed, Gesture, OpenError};

/// Shows an instruction, and returns when the operator says that it has been followed. Empty if there is nobody.
pub type Attendant = Rc<OnceCell<Box<dyn Fn(&str)>>>;

pub struct Manual {
    name: String,
    eye: Eye,
    corners: [CameraPx; 4],
    landmarks: Vec<Landmark>,
    /// Where it has been pushed to, counted from where it was calibrated.
    glass: Glass,
    size: Size,
    attendant: Attendant,
    interrupt: Interrupt,
    /// What the step at hand is about.
    object: Object,
    has_been_opened: bool,
}

impl Manual {
    pub fn new(device: &DeviceEntry, seen: &Watched, size: Size, hardware: &mut Hardware) -> Result<Manual, Problem> {
        let corners = seen.corners.ok_or_else(|| {
            Problem::new(format!("device {}: it has not been calibrated", device.name))
                .at(device.place.clone())
                .help("show a white picture on it and run `tapsheet calibrate`, or write its camera_corners")
        })?;
        Ok(Manual {
            name: device.name.clone(),
            eye: hardware.eye(&seen.camera)?,
            corners,
            landmarks: seen.landmarks.clone(),
            glass: Glass::flat(size),
            size,
            attendant: hardware.attendant.clone(),
            interrupt: hardware.interrupt.clone(),
            object: Object::default(),
            has_been_opened: false,
        })
    }

    /// As in `the key "7", at the bottom left (10 % from the left, 80 % from the top)`.
    fn place(&self, at: Point) -> String {
        let (across, down) = (at.x / self.size.width as f32, at.y / self.size.height as f32);
        let third = |share: f32| ((share * 3.0) as usize).min(2);
        let region = [
            ["at the top left", "at the top", "at the top right"],
            ["on the left", "in the middle", "on the right"],
            ["at the bottom left", "at the bottom", "at the bottom right"],
        ][third(down)][third(across)];
        let mut labels = self.object.keyboard.as_ref().map(|keyboard| keyboard.labels_at(at)).unwrap_or_default();
        if let Some(Keys::Taught(keys)) = &self.object.keys {
            labels.extend(keys.iter().filter(|(_, key)| **key == at).map(|(label, _)| format!("\"{label}\"")));
        }
        let key = if labels.is_empty() { String::new() } else { format!("the key {}, ", labels.join(" or ")) };
        format!("{key}{region} ({:.0} % from the left, {:.0} % from the top)", across * 100.0, down * 100.0)
    }

    fn instruction(&self, gesture: &Gesture) -> String {
        let way = |from: Point, to: Point| {
            let direction = match (to.x - from.x, to.y - from.y) {
                (across, down) if across.abs() > down.abs() => ["left", "right"][usize::from(across > 0.0)],
                (_, down) => ["up", "down"][usize::from(down > 0.0)],
            };
            format!("{direction}: start {}, and end {}", self.place(from), self.place(to))
        };
        let deed = match *gesture {
            Gesture::Tap(at) => format!("Tap {}", self.place(at)),
            Gesture::DoubleTap(at) => format!("Tap twice, quickly, {}", self.place(at)),
            Gesture::LongPress(at, span) => format!("Hold for {:.1} s {}", span.as_secs_f32(), self.place(at)),
            Gesture::Drag(from, to) => format!("Drag slowly {}; rest there before you let go", way(from, to)),
            Gesture::Swipe(from, to) => format!("Flick {}", way(from, to)),
            Gesture::HardKey(ref key) => format!("Press the device's \"{key}\" button"),
        };
        let subject =
            if self.object.name.is_empty() { String::new() } else { format!(", for \"{}\"", self.object.name) };
        format!("Device {}{subject}: {deed}.\nTake your hand out of the camera's view, then press Enter:", self.name)
    }
}

impl Connection for Manual {
    fn open(&mut self) -> Result<String, Stop> {
        if std::mem::replace(&mut self.has_been_opened, true) {
            self.eye.camera.borrow_mut().reconnect();
        }
        Ok(format!("a person presses it, and the camera {} sees it", self.eye.entry.shown_source()))
    }

    fn grab(&mut self) -> Result<RgbImage, Stop> {
        let image = self.eye.fresh()?.image;
        let lens = lens_for(self.corners, self.size, &image).map_err(Stop::Rig)?;
        // A finger pushes what it presses, and a box that has slipped may show its neighbour's text.
        match whereabouts(&self.landmarks, &lens, &self.glass, &image, STILL_MM) {
            Whereabouts::InPlace => {}
            Whereabouts::Moved(by) => self.glass = self.glass.displaced(&by),
            Whereabouts::Lost => {
                self.glass = Glass::flat(self.size);
                let problem = Problem::new("the camera does not see it where it was calibrated");
                return Err(Stop::Rig(problem.help("put it back and light the bench, or run `tapsheet calibrate`")));
            }
        }
        Ok(View { lens, glass: self.glass, size: self.size }.picture(&image, self.size.rect()).image)
    }

    fn make(&mut self, gesture: &Gesture, _: Scale) -> Result<Time, Stop> {
        let start = self.eye.clock.now();
        let ask = self.attendant.get().ok_or_else(|| Stop::Test(no_operator()))?;
        ask(&self.instruction(gesture));
        self.interrupt.check().map(|()| start)
    }

    fn feed(&self) -> Feed {
        Feed::Camera
    }

    fn introduce(&mut self, object: &Object) {
        self.object = object.clone();
    }
}

fn lens_for(corners: [CameraPx; 4], size: Size, image: &RgbImage) -> Result<Lens, Problem> {
    let frame = Size::new(image.width(), image.height());
    let inside = corners.iter().all(|corner| frame.rect().holds(Point::new(corner.x as f32, corner.y as f32)));
    Lens::through(Glass::flat(size).corners(), corners, frame, 0.0).filter(|_| inside).ok_or_else(|| {
        let what = format!("its camera_corners are no screen in a picture of {}x{}", frame.width, frame.height);
        Problem::new(what).help("run `tapsheet calibrate`")
    })
}

pub fn no_operator() -> Problem {
    Problem::new("on this rig a person presses, but there is no operator")
        .help("run it in a terminal, without --batch and without the variable CI")
}

/// Finds the lit screen in the camera's picture, and writes its corners into the rig file.
pub fn calibrate(
    hardware: &mut Hardware,
    name: &str,
    size: Size,
    tell: &mut dyn FnMut(Finding),
) -> Result<(), OpenError> {
    let file = hardware.file.clone();
    let (Some(device), Some(path)) = (file.device(name), &file.path) else { return Ok(()) };
    let Link::Remote(Address::Manual(seen)) = &device.link else { return Ok(()) };
    let frame = hardware.eye(&seen.camera)?.fresh()?;
    match outline::find(&frame.image, size, seen.corners) {
        Ok(corners) => {
            let scene = Scene {
                picture: &frame.image,
                lens: lens_for(corners, size, &frame.image)?,
                glass: &Glass::flat(size),
            };
            write_camera_corners(path, &device.name, corners, &scene.landmarks())?;
            tell(Finding::Fine(format!("device {name}: its screen was found, and written into {}", shown_path(path))));
        }
        Err(why) => tell(Finding::Fault(
            Problem::new(format!("device {name}: the screen was not found in the camera's picture: {why}"))
                .at(device.place.clone())
                .help("show a picture that is white right up to its edges, on a dark mat; or write its camera_corners"),
        )),
    }
    Ok(())
}
