//! Remembers how high the devices are while a person jogs, so that jogging can keep the finger from crushing them.

use crate::rig::config::{DeviceEntry, RigFile};
use crate::rig::geometry::coordinates::{BedMm, Tip};
use crate::rig::geometry::screen_plane::ScreenPlane;

/// A device's body, with its keys, is assumed to reach this far beyond its screen.
const BODY_MM: f64 = 15.0;
/// A path is checked at points this far apart, which is less than the size of any device.
const PATH_STEP_MM: f64 = 2.0;

#[derive(Clone, PartialEq)]
struct TaughtDevice {
    corners: [BedMm; 4],
    glass_z: [f64; 4],
    keys: Vec<Tip>,
}

impl TaughtDevice {
    fn height(&self, at: BedMm) -> Option<f64> {
        let plane = ScreenPlane::new(self.corners, self.glass_z);
        let glass = plane.inset(at, 0.0);
        let surfaces = self.keys.iter().copied().chain([glass.at_height(plane.height(glass))]);
        nearest(surfaces, at).filter(|surface| (surface.at - at).length() <= BODY_MM).map(|surface| surface.z)
    }
}

fn nearest(places: impl Iterator<Item = Tip>, to: BedMm) -> Option<Tip> {
    // Of two marks at one place, the later counts.
    places.reduce(|best, next| if (next.at - to).length() <= (best.at - to).length() { next } else { best })
}

/// It belongs to the person's session and not to a connection, so it outlasts homing, a stop and a lost cable.
#[derive(Default)]
pub struct KnownSurfaces {
    taught: Vec<TaughtDevice>,
    /// Devices of the rig file that the person says are gone.
    removed: Vec<TaughtDevice>,
    /// Where the person has said that the finger touches.
    touched: Vec<Tip>,
}

impl KnownSurfaces {
    /// From what [`KnownSurfaces::touches`] has given.
    pub fn touched_at(places: Vec<[f64; 3]>) -> KnownSurfaces {
        KnownSurfaces { touched: places.into_iter().map(Tip::from).collect(), ..KnownSurfaces::default() }
    }

    /// Where the person has said that the finger touches.
    pub fn touches(&self) -> Vec<[f64; 3]> {
        self.touched.iter().map(|tip| tip.axes()).collect()
    }

    /// Replaces the devices that are known from a rig file.
    pub fn read_rig_file(&mut self, file: Option<&RigFile>) {
        let devices = file.iter().flat_map(|file| file.devices()).filter_map(DeviceEntry::taught).map(|device| {
            // A height that was lowered after the calibration may be a typing mistake.
            let raised = |z: f64| z + device.lowered_mm();
            let keys = device.keys.values().map(|key| key.at.at_height(raised(key.z))).collect();
            TaughtDevice { corners: device.corners, glass_z: device.glass_z.map(raised), keys }
        });
        self.taught = devices.filter(|device| !self.removed.contains(device)).collect();
    }

    pub(in crate::rig) fn add_touch(&mut self, at: Tip) {
        self.touched.push(at);
    }

    /// Forgets the marks, and the taught device under this place.
    pub(in crate::rig) fn forget(&mut self, at: BedMm) {
        self.touched.clear();
        self.removed.extend(self.taught.extract_if(.., |device| device.height(at).is_some()));
    }

    /// The height of what lies under a place. The nearest mark counts everywhere, because a mark has no known size.
    pub(in crate::rig) fn height(&self, at: BedMm) -> Option<f64> {
        let marked = nearest(self.touched.iter().copied(), at).map(|mark| mark.z);
        self.taught.iter().filter_map(|device| device.height(at)).chain(marked).reduce(f64::max)
    }

    pub(in crate::rig) fn highest_mark(&self) -> Option<f64> {
        self.touched.iter().map(|mark| mark.z).reduce(f64::max)
    }

    pub(in crate::rig) fn highest_along(&self, from: BedMm, to: BedMm) -> Option<f64> {
        let steps = ((to - from).length() / PATH_STEP_MM).ceil().max(1.0) as u32;
        let places = (0..=steps).map(|step| from + (to - from) * (f64::from(step) / f64::from(steps)));
        places.filter_map(|at| self.height(at)).reduce(f64::max)
    }
}
