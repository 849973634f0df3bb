//! Tells a person which gestures to make on a device, while a camera watches its screen.

use std::sync::Arc;

use image::RgbImage;

use super::connection::{Connection, Scale};
use crate::base::{Interrupt, Point, Problem, Rect, RigFault, Size, Stop, Time};
use crate::gui_map::Object;
use crate::rig::camera::CameraHandle;
use crate::rig::config::{DeviceEntry, ManualDevice, hard_keys};
use crate::rig::geometry::coordinates::CameraPx;
use crate::rig::geometry::lens::Lens;
use crate::rig::geometry::rectify::View;
use crate::rig::geometry::screen_plane::ScreenPlane;
use crate::rig::geometry::shape;
use crate::rig::hardware::{Hardware, OperatorPrompt};
use crate::rig::screen::{Feed, Gesture};
use crate::rig::tracking::edges::Scene;
use crate::rig::tracking::landmarks::{DevicePosition, Landmark, STILL_MM, device_position};
use crate::vision::Picture;

pub struct Person {
    name: String,
    camera: CameraHandle,
    corners: [CameraPx; 4],
    landmarks: Option<Vec<Landmark>>,
    /// The screen's place now, relative to where it was calibrated.
    plane: ScreenPlane,
    size: Size,
    operator_prompt: OperatorPrompt,
    interrupt: Interrupt,
    /// The object of the current step.
    object: Object,
    has_been_opened: bool,
    /// The camera's newest frame, and where the screen is in it.
    last: Option<(Arc<RgbImage>, View)>,
}

impl Person {
    pub fn new(
        device: &DeviceEntry,
        seen: &ManualDevice,
        size: Size,
        hardware: &mut Hardware,
    ) -> Result<Person, Problem> {
        let corners = seen.corners.ok_or_else(|| {
            let help = "show a white picture on it and run `tapsheet calibrate`, or write its camera_corners";
            device.problem(Problem::new("it has not been calibrated").help(help))
        })?;
        shape::validate_seen(corners, size).map_err(|problem| device.problem(problem))?;
        Ok(Person {
            name: device.name.clone(),
            camera: hardware.camera(&seen.camera)?,
            corners,
            landmarks: Some(seen.landmarks.clone()).filter(|marks| !marks.is_empty()),
            plane: ScreenPlane::flat(size),
            size,
            operator_prompt: hardware.operator_prompt.clone(),
            interrupt: hardware.interrupt.clone(),
            object: Object::default(),
            has_been_opened: false,
            last: None,
        })
    }

    /// Describes a point, as in `the key "7", at the bottom left (10 % from the left, 80 % from the top)`.
    fn place(&self, at: Point) -> String {
        let (across, down) = (at.x / self.size.width as f32, at.y / self.size.height as f32);
        let third = |share: f32| ((share * 3.0) as usize).min(2);
        let region = [
            ["at the top left", "at the top", "at the top right"],
            ["on the left", "in the middle", "on the right"],
            ["at the bottom left", "at the bottom", "at the bottom right"],
        ][third(down)][third(across)];
        let labels = self.object.key_labels_at(at);
        let key = if labels.is_empty() { String::new() } else { format!("the key {}, ", labels.join(" or ")) };
        format!("{key}{region} ({:.0} % from the left, {:.0} % from the top)", across * 100.0, down * 100.0)
    }

    fn instruction(&self, gesture: &Gesture) -> Result<String, Problem> {
        let way = |from: Point, to: Point| {
            let direction = match (to.x - from.x, to.y - from.y) {
                (across, down) if across.abs() > down.abs() => ["left", "right"][usize::from(across > 0.0)],
                (_, down) => ["up", "down"][usize::from(down > 0.0)],
            };
            format!("{direction}: start {}, and end {}", self.place(from), self.place(to))
        };
        let action = match *gesture {
            Gesture::Tap(at) => format!("Tap {}", self.place(at)),
            Gesture::DoubleTap(at) => format!("Tap twice, quickly, {}", self.place(at)),
            Gesture::LongPress(at, span) => format!("Hold for {:.1} s {}", span.as_secs_f32(), self.place(at)),
            Gesture::Drag(from, to) => format!("Drag slowly {}; rest there before you let go", way(from, to)),
            Gesture::Swipe(from, to) => format!("Flick {}", way(from, to)),
            Gesture::HardKey(ref key) => format!("Press the device's \"{key}\" button"),
            Gesture::HeldKey(ref key, span) => {
                format!("Hold the device's \"{key}\" button for {:.1} s", span.as_secs_f32())
            }
            Gesture::TypeText(_) | Gesture::ClearText(_) => return Err(hard_keys::cannot_type()),
        };
        let subject =
            if self.object.name.is_empty() { String::new() } else { format!(", for \"{}\"", self.object.name) };
        Ok(format!(
            "Device {}{subject}: {action}.\nTake your hand out of the camera's view, then press Enter:",
            self.name
        ))
    }
}

impl Connection for Person {
    fn open(&mut self) -> Result<String, Stop> {
        if std::mem::replace(&mut self.has_been_opened, true) {
            self.camera.reconnect();
        }
        Ok(format!("the camera {} sees it", self.camera.entry.shown_source()))
    }

    fn grab(&mut self) -> Result<RgbImage, Stop> {
        let image = self.camera.fresh()?.image;
        let lens = lens_for(self.corners, self.size, &image).map_err(|problem| Stop::rig(RigFault::Camera, problem))?;
        // Corners that were written by hand come with no landmarks.
        let landmarks =
            self.landmarks.get_or_insert_with(|| Scene { picture: &image, lens, plane: &self.plane }.landmarks());
        // A finger can push the device, and a box would then show its neighbour's text.
        match device_position(landmarks, &lens, &self.plane, &image, STILL_MM) {
            DevicePosition::InPlace => {}
            DevicePosition::Moved(by) => self.plane = self.plane.displaced(&by),
            DevicePosition::Lost => {
                self.plane = ScreenPlane::flat(self.size);
                let problem = Problem::new("the camera does not see it where it was calibrated");
                return Err(Stop::rig(
                    RigFault::Position,
                    problem.help("put it back and light the bench, or run `tapsheet calibrate`"),
                ));
            }
        }
        let (image, view) = self.last.insert((image, View { lens, plane: self.plane, size: self.size }));
        Ok(view.picture(image, self.size.rect()).image)
    }

    fn with_bezel(&self, area: Rect) -> Option<Result<Picture, Problem>> {
        self.last.as_ref().map(|(image, view)| view.picture_with_bezel(image, area))
    }

    fn make(&mut self, gesture: &Gesture, _: Scale) -> Result<Time, Stop> {
        let start = self.camera.clock.now();
        let ask = self.operator_prompt.get().ok_or_else(|| Stop::Test(no_operator()))?;
        ask(&self.instruction(gesture).map_err(Stop::Test)?);
        self.interrupt.check().map(|()| start)
    }

    fn exclusive_address(&self) -> Option<String> {
        None
    }

    fn feed(&self) -> Feed {
        Feed::Camera
    }

    fn introduce(&mut self, object: &Object) {
        self.object = object.clone();
    }
}

pub fn lens_for(corners: [CameraPx; 4], size: Size, image: &RgbImage) -> Result<Lens, Problem> {
    let frame = Size::new(image.width(), image.height());
    let inside = corners.iter().all(|corner| frame.rect().holds(Point::new(corner.x as f32, corner.y as f32)));
    Lens::through(ScreenPlane::flat(size).corners(), corners, frame, 0.0).filter(|_| inside).ok_or_else(|| {
        let what = format!("its camera_corners do not fit into a picture of {}x{}", frame.width, frame.height);
        Problem::new(what).help("run `tapsheet calibrate`")
    })
}

pub fn no_operator() -> Problem {
    Problem::new("on this rig a person presses, but there is no operator")
        .help("run it in a terminal, without --batch and without the variable CI")
}
