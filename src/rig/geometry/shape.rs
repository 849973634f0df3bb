//! Refuses a screen whose shape differs from its GUI map's. A stretched map would look and press in the wrong places.

use image::RgbImage;

use super::coordinates::CameraPx;
use super::screen_plane::ScreenPlane;
use crate::base::{Problem, Size};

/// How much the ratio of width to height may differ, as a share. A picture's size is exact, but a map's may be rounded.
const PICTURE_TOLERANCE: f64 = 0.02;
/// Taught corners are some tenths of a millimetre off, and the pixels of many 7 inch panels are 7 % from square.
const TAUGHT_TOLERANCE: f64 = 0.1;
/// A camera that leans by 35 degrees shortens one side by this much.
const CAMERA_TOLERANCE: f64 = 0.2;

/// `screen` describes the screen's size in words.
fn validate(ratio: f64, map: Size, tolerance: f64, screen: impl Fn() -> String, help: &str) -> Result<(), Problem> {
    let Size { width, height } = map;
    if (ratio * f64::from(height) / f64::from(width)).ln().abs() <= tolerance {
        return Ok(());
    }
    let message = format!("its screen ({}) has another shape than its GUI map ({width}x{height})", screen());
    Err(Problem::new(message).help(help))
}

/// For a picture of the whole screen.
pub fn validate_picture(picture: &RgbImage, map: Size) -> Result<(), Problem> {
    let (width, height) = picture.dimensions();
    let help = "if the screen has turned, turn it back; otherwise use a map whose `size` has the screen's shape";
    validate(f64::from(width) / f64::from(height), map, PICTURE_TOLERANCE, || format!("{width}x{height} pixels"), help)
}

/// For a screen under the robot.
pub fn validate_taught(plane: &ScreenPlane, map: Size) -> Result<(), Problem> {
    let (width, height) = (plane.across.length(), plane.down.length());
    let help = "start robot_corners at the corner that is the map's top left, or correct the map's `size`";
    validate(width / height, map, TAUGHT_TOLERANCE, || format!("{width:.0}x{height:.0} mm"), help)
}

/// For a screen that is known only by its corners in a camera's picture.
pub fn validate_seen([a, b, c, d]: [CameraPx; 4], map: Size) -> Result<(), Problem> {
    let (width, height) = ((b - a + c - d).length() / 2.0, (d - a + c - b).length() / 2.0);
    let help = "start camera_corners at the corner that is the map's top left, or correct the map's `size`";
    validate(width / height, map, CAMERA_TOLERANCE, || format!("{width:.0}x{height:.0} camera pixels"), help)
}
