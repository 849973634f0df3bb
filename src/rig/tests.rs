//! Tests the whole rig on the simulated bench, by what really happened there.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;

use super::config::RigFile;
use super::hardware::Hardware;
use super::open::Rig;
use super::recovery_limit::RecoveryLimit;
use super::screen::{Gesture, Screen};
use crate::base::{Interrupt, Point, Rect, Size, Stop, Time};
use crate::sim::{Bench, Fault, Touchscreen};
use crate::vision::Picture;

pub const SIZES: [(&str, Size); 2] = [("A", Size::new(480, 800)), ("B", Size::new(600, 1000))];
/// The middles of the squares that the test card shows.
pub const SPOTS: [Point; 5] = [
    Point::new(40.0, 60.0),
    Point::new(440.0, 60.0),
    Point::new(240.0, 400.0),
    Point::new(40.0, 760.0),
    Point::new(440.0, 760.0),
];

/// A test screen that shows the spots, and inverts its colours at each touch.
pub struct Card {
    faces: [Arc<RgbImage>; 2],
}

impl Card {
    pub fn boxed(size: Size, paper: impl Fn(u32) -> u8) -> Box<dyn Touchscreen> {
        let face = |flip: u8| {
            let mut image = RgbImage::from_fn(size.width, size.height, |_, y| [paper(y) ^ flip; 3].into());
            for spot in SPOTS {
                for (x, y) in (0..256).map(|n| (spot.x as u32 - 8 + n % 16, spot.y as u32 - 8 + n / 16)) {
                    image[(x, y)] = [if paper(y) ^ flip > 127 { 0 } else { 255 }; 3].into();
                }
            }
            Arc::new(image)
        };
        Box::new(Card { faces: [face(0), face(255)] })
    }
}

impl Touchscreen for Card {
    fn size(&self) -> Size {
        Size::new(self.faces[0].width(), self.faces[0].height())
    }

    fn finger(&mut self, at: Option<Point>, _: Time) {
        self.faces.rotate_left(usize::from(at.is_none()));
    }

    fn hard_key(&mut self, _: &str, now: Time) {
        self.finger(None, now);
    }

    fn display(&mut self, _: Time) -> Arc<RgbImage> {
        self.faces[0].clone()
    }
}

pub fn hardware(options: &str, paper: impl Fn(u32) -> u8) -> Hardware {
    hardware_of(Path::new("rig.toml"), options, paper)
}

/// A safety stop is recorded under the rig file's path, so a test that causes one needs a path of its own.
pub fn hardware_of(path: &Path, options: &str, paper: impl Fn(u32) -> u8) -> Hardware {
    let file = RigFile::parse(path, &format!("[sim]\n{options}")).unwrap();
    let bench = Bench::new(file.sim.as_ref().unwrap(), SIZES.map(|(_, size)| Card::boxed(size, &paper)).into());
    Hardware::on(&file, Some(bench), Interrupt::default())
}

fn around(spot: Point) -> Rect {
    Rect::around(spot, 48.0, 48.0)
}

/// How far the spot in a picture of its surroundings is from the middle.
fn miss(picture: &Picture) -> f32 {
    let paper = picture.image[(0, 0)][1];
    let ink: Vec<_> = picture.image.enumerate_pixels().filter(|(.., pixel)| pixel[1].abs_diff(paper) > 70).collect();
    let (x, y) = ink.iter().fold((0.0, 0.0), |sum, (x, y, _)| (sum.0 + *x as f32, sum.1 + *y as f32));
    let seen = picture.to_screen(Rect::new(x / ink.len() as f32, y / ink.len() as f32, 1.0, 1.0));
    assert!((180.0..380.0).contains(&(ink.len() as f32 * seen.width * seen.height)), "{} pixels of ink", ink.len());
    seen.centre().distance(picture.area.centre())
}

/// The worst miss of a look at each spot, in the screen's pixels.
pub fn worst_miss(screen: &mut dyn Screen) -> f32 {
    SPOTS.map(|spot| miss(&screen.look(around(spot), Duration::ZERO).unwrap().picture)).into_iter().fold(0.0, f32::max)
}

pub struct Trial {
    pub rig: Rig,
    pub bench: Bench,
    pub interrupt: Interrupt,
    pub screen: Box<dyn Screen>,
}

impl Trial {
    pub fn new(options: &str) -> Trial {
        Trial::on(hardware(options, |_| 250))
    }

    pub fn on(hardware: Hardware) -> Trial {
        let (bench, interrupt) = (hardware.bench.clone().unwrap(), hardware.interrupt.clone());
        let rig = Rig::on(hardware, &SIZES).unwrap();
        Trial { screen: rig.screen("a").unwrap(), rig, bench, interrupt }
    }

    /// Taps a spot and looks at it: gives whether the card is light.
    pub fn tap_and_look(&mut self, spot: Point) -> Result<bool, Stop> {
        self.screen.touch(&Gesture::Tap(spot))?;
        Ok(self.screen.look(around(spot), Duration::from_millis(150))?.picture.image[(0, 0)][1] > 127)
    }

    pub fn assert_true_aim(&mut self) {
        for spot in SPOTS {
            self.tap_and_look(spot).unwrap();
            let landed = self.bench.record().touches.last().unwrap().from;
            assert!(landed.distance(spot) < 4.0, "{landed:?} for {spot:?}");
        }
        assert!(worst_miss(&mut *self.screen) < 1.5);
        self.screen.verify_position().unwrap();
    }

    pub fn plan_fault(&self, fault: &str, in_seconds: f64) {
        self.bench
            .plant(Fault::try_from(format!("{fault}@{}", self.rig.clock().now().seconds() + in_seconds)).unwrap());
    }

    pub fn finish(mut self) {
        self.rig.finish();
        let record = self.bench.record();
        assert!(!record.finger_down && record.unsafe_moves.is_empty(), "{record:?}");
    }
}

#[test]
fn taps_land_and_looks_are_true_on_each_firmware() {
    for firmware in ["grbl", "grblhal", "grblhal-wpos", "fluidnc", "fluidnc-wifi", "marlin", "marlin-printer", "prusa"]
    {
        let mut trial = Trial::new(&format!("firmware = '{firmware}'"));
        trial.assert_true_aim();
        trial.finish();
    }
}

#[test]
fn a_look_shows_what_the_last_tap_did_and_never_the_arm() {
    let (mut trial, mut rng, mut light) = (Trial::new(""), fastrand::Rng::with_seed(1), true);
    for _ in 0..60 {
        trial.screen.touch(&Gesture::Tap(Point::new(rng.f32() * 480.0, rng.f32() * 800.0))).unwrap();
        light = !light;
        let picture =
            trial.screen.look(Rect::around(SPOTS[rng.usize(..5)], 80.0, 80.0), Duration::ZERO).unwrap().picture;
        assert_eq!(picture.image[(0, 0)][1] > 127, light);
        assert!(miss(&picture) < 1.5);
    }
    trial.finish();
}

#[test]
fn two_phones_share_the_robot() {
    let mut trial = Trial::new("");
    let mut other = trial.rig.screen("B").unwrap();
    for spot in SPOTS {
        trial.screen.touch(&Gesture::Tap(spot)).unwrap();
        other.touch(&Gesture::Tap(spot)).unwrap();
        assert!(worst_miss(&mut *trial.screen).max(worst_miss(&mut *other)) < 1.5);
    }
    let touches = trial.bench.record().touches;
    assert_eq!(touches.iter().map(|touch| touch.phone).collect::<Vec<_>>(), [0, 1].repeat(5));
    assert!(touches.iter().enumerate().all(|(index, touch)| touch.from.distance(SPOTS[index / 2]) < 4.0));
    trial.finish();
}

#[test]
fn each_gesture_touches_where_and_as_long_as_it_should() {
    let mut trial = Trial::new("");
    let (low, high) = (Point::new(240.0, 650.0), Point::new(240.0, 200.0));
    let gestures = [
        (Gesture::Tap(low), 1, low, 40..90),
        (Gesture::DoubleTap(low), 2, low, 40..90),
        (Gesture::LongPress(low, Duration::from_millis(800)), 1, low, 790..900),
        (Gesture::Drag(low, high), 1, high, 850..1100),
        (Gesture::Swipe(low, high), 1, high, 300..500),
    ];
    for (gesture, count, end, milliseconds) in gestures {
        let before = trial.bench.record().touches.len();
        trial.screen.touch(&gesture).unwrap();
        let lift = trial.screen.last_lift().unwrap().unwrap();
        let touches = trial.bench.record().touches.split_off(before);
        let touch = touches[count - 1];
        assert!(
            touches.len() == count && touch.from.distance(low) < 4.0 && touch.to.distance(end) < 6.0,
            "{touches:?}"
        );
        assert!(milliseconds.contains(&(touch.up - touch.down).as_millis()), "{gesture:?} {touch:?}");
        assert!((lift.at - touch.up).max(touch.up - lift.at) <= lift.uncertainty, "{gesture:?} {lift:?} {touch:?}");
    }
    trial.finish();
}

#[test]
fn a_taught_key_is_pressed_but_nothing_else_off_the_screen() {
    let mut trial = Trial::new("");
    trial.screen.touch(&Gesture::HardKey("Home".into())).unwrap();
    for refused in [
        Gesture::HardKey("volume".into()),
        Gesture::Tap(Point::new(240.0, 830.0)),
        Gesture::Tap(Point::new(f32::NAN, 1.0)),
    ] {
        assert!(matches!(trial.screen.touch(&refused), Err(Stop::Test(_))));
    }
    assert!(trial.tap_and_look(SPOTS[2]).unwrap(), "the key and the tap should each have turned the card");
    trial.finish();
}

#[test]
fn watching_skips_no_frame() {
    let mut trial = Trial::new("fps = 50");
    trial.screen.touch(&Gesture::Tap(SPOTS[0])).unwrap();
    let times = [(); 20].map(|()| trial.screen.watch(around(SPOTS[4])).unwrap().exposed);
    assert!(times.windows(2).all(|pair| pair[1] - pair[0] == Duration::from_millis(20)), "{times:?}");
    assert!(times[0] - trial.bench.record().touches[0].up < Duration::from_millis(120));
}

#[test]
fn each_fault_is_the_rigs_and_one_recovery_fixes_it() {
    let faults = ["unplug", "reset", "freeze-camera", "drift:2", "drift:12", "nudge:4", "nudge:0.8", "bump-camera:3"];
    for (seed, fault) in faults.into_iter().enumerate() {
        let mut trial = Trial::new(&format!("seed = {seed}"));
        trial.tap_and_look(SPOTS[2]).unwrap();
        trial.plan_fault(fault, 0.1);
        let noticed = trial.tap_and_look(SPOTS[2]).and_then(|_| trial.screen.verify_position());
        assert!(matches!(noticed, Err(Stop::Rig(_))), "{fault}: {noticed:?}");
        let done = trial.rig.recover().unwrap();
        assert_eq!(done.contains("camera of device A has moved"), fault.starts_with("bump"), "{fault}: {done}");
        assert_eq!(done.contains("; device A has moved"), fault.starts_with("nudge"), "{fault}: {done}");
        trial.rig.check().unwrap();
        trial.assert_true_aim();
        trial.finish();
    }
}

#[test]
fn a_phone_pushed_far_away_is_neither_read_nor_followed() {
    let mut trial = Trial::new("");
    trial.tap_and_look(SPOTS[2]).unwrap();
    trial.plan_fault("nudge:25", 0.0);
    assert!(matches!(trial.screen.look(around(SPOTS[2]), Duration::ZERO), Err(Stop::Rig(_))));
    assert!(trial.rig.recover().unwrap_err().to_string().contains("does not see it where it was calibrated"));
    assert!(trial.screen.touch(&Gesture::Tap(SPOTS[0])).is_err());
    trial.finish();
}

#[test]
fn small_pushes_are_followed_while_the_screen_is_in_the_picture_though_the_body_is_not() {
    let mut furthest = 0.0f64;
    for seed in 0..3 {
        // A black screen has no edge of its own, so only the body's outline tells.
        let hardware = hardware(&format!("seed = {seed}"), |_| 0);
        let bench = hardware.bench.clone().unwrap();
        let mut rig = Rig::on(hardware, &SIZES).unwrap();
        rig.screen("A").unwrap().verify_position().unwrap();
        let plane = |rig: &Rig| rig.backend("A").unwrap().0.borrow().view().unwrap().plane;
        let taught = plane(&rig);
        for _ in 0..25 {
            bench.plant(Fault::try_from(format!("nudge:2@{}", rig.clock().now().seconds())).unwrap());
            rig.recoveries = RecoveryLimit::default();
            let done = rig.recover().unwrap_or_else(|stop| stop.to_string());
            if done.contains("out of the camera's picture") {
                break;
            }
            assert!(done.contains("device A has moved by 2.0 mm"), "{seed}, from {furthest} mm: {done}");
            furthest = furthest.max(plane(&rig).distance(&taught));
        }
    }
    assert!(furthest > 12.0, "{furthest}");
}

#[test]
fn a_phone_that_was_pushed_during_a_pause_is_not_tapped() {
    let mut trial = Trial::new("");
    trial.tap_and_look(SPOTS[2]).unwrap();
    trial.plan_fault("nudge:5", 1.0);
    trial.rig.clock().sleep(Duration::from_secs(5));
    assert!(trial.screen.touch(&Gesture::Tap(SPOTS[0])).unwrap_err().to_string().contains("has moved by 5.0 mm"));
    let bench = trial.bench.clone();
    trial.finish();
    assert_eq!(bench.record().touches.len(), 1);
}

#[test]
fn whenever_it_is_stopped_the_finger_ends_up_and_no_queued_tap_is_made() {
    for (index, firmware) in
        ["grbl", "grblhal", "fluidnc", "marlin", "marlin-printer"].repeat(8).into_iter().enumerate()
    {
        let mut trial = Trial::new(&format!("firmware = '{firmware}'"));
        trial.screen.touch(&Gesture::LongPress(SPOTS[2], Duration::from_millis(100))).unwrap();
        SPOTS[..4].iter().for_each(|&spot| trial.screen.touch(&Gesture::Tap(spot)).unwrap());
        trial.rig.clock().sleep(Duration::from_millis(index as u64 * 37));
        let (bench, made) = (trial.bench.clone(), trial.bench.record().touches.len());
        if index % 4 == 3 {
            trial.plan_fault("reset", 0.0)
        } else {
            assert!(!trial.interrupt.raise())
        }
        trial.finish();
        assert!(bench.record().touches.len() <= made + 1, "{firmware} {index}");
    }
}

#[test]
fn under_random_faults_no_look_is_stale_and_no_move_unsafe() {
    let (mut trial, mut rng, mut recoveries) = (Trial::new(""), fastrand::Rng::with_seed(1), 0);
    let faults = ["unplug", "reset", "freeze-camera", "drift:1.5", "nudge:0.7", "bump-camera:0.7"];
    for round in 0..240 {
        if round % 8 == 0 {
            trial.plan_fault(faults[rng.usize(..faults.len())], rng.f64() * 3.0);
        }
        let seen = trial.tap_and_look(SPOTS[rng.usize(..5)]);
        let light = trial.bench.record().touches.len().is_multiple_of(2);
        assert!(seen != Ok(!light), "round {round}");
        if seen.and_then(|_| if round % 8 == 7 { trial.screen.verify_position() } else { Ok(()) }).is_err() {
            trial.rig.recoveries = RecoveryLimit::default();
            trial.rig.recover().unwrap();
            recoveries += 1;
        }
    }
    assert!((20..=30).contains(&recoveries), "{recoveries} recoveries from 30 faults");
    trial.assert_true_aim();
    trial.finish();
}
