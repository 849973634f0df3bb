//! Defines where the phones really lie on the bed. The rig file's taught corners are a little off, as a person's would
//! be.

use nalgebra::{Rotation2, Vector2};

use crate::base::Size;

pub type Placement = Vector2<f32>;

/// The body reaches this far beyond the screen: at the sides, above and below.
pub const BEZEL_MM: [f32; 3] = [5.0, 7.0, 9.0];
const KEY_RADIUS_MM: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PhoneMount {
    pub centre: Placement,
    pub glass_z: f32,
    turn: Rotation2<f32>,
    pub mm_per_px: f32,
    /// Half the screen's width and height, in millimetres.
    pub half: Placement,
}

impl PhoneMount {
    /// For the first phone or the second.
    pub fn new(index: usize, size: Size) -> PhoneMount {
        let (centre, glass_z, degrees, width_mm) = match index {
            0 => (Placement::new(-230.0, -102.0), -30.0, 2.0f32, 62.4),
            _ => (Placement::new(-110.0, -105.0), -29.0, -1.5, 72.0),
        };
        let mm_per_px = width_mm / size.width as f32;
        let half = Placement::new(size.width as f32, size.height as f32) * mm_per_px / 2.0;
        PhoneMount { centre, glass_z, turn: Rotation2::new(degrees.to_radians()), mm_per_px, half }
    }

    /// Millimetres right of and below the middle of the screen.
    pub fn local(&self, bed: Placement) -> Placement {
        let local = self.turn.inverse() * (bed - self.centre);
        Placement::new(local.x, -local.y)
    }

    pub fn bed(&self, local: Placement) -> Placement {
        self.centre + self.turn * Placement::new(local.x, -local.y)
    }

    pub fn pixel(&self, local: Placement) -> Placement {
        (local + self.half) / self.mm_per_px
    }

    pub fn on_screen(&self, local: Placement) -> bool {
        local.x.abs() < self.half.x && local.y.abs() < self.half.y
    }

    /// How far inside the body's outline a point is; negative beside it.
    pub fn inside_body(&self, local: Placement) -> f32 {
        let [side, above, below] = BEZEL_MM;
        (self.half.x + side - local.x.abs()).min(self.half.y + above + local.y).min(self.half.y + below - local.y)
    }

    /// Two opposite corners of the light above the screen.
    pub fn light(&self) -> [Placement; 2] {
        [-1.0, 1.0].map(|side| Placement::new(0.0, -1.07 * self.half.y).add_scalar(side * 0.05 * self.half.x))
    }

    pub fn key_at(&self, local: Placement) -> Option<&'static str> {
        let near = |x: f32| (local - Placement::new(x, self.half.y + 4.5)).norm() < KEY_RADIUS_MM;
        [("back", -20.0), ("home", 0.0), ("power", 20.0)].into_iter().find(|&(_, x)| near(x)).map(|(name, _)| name)
    }
}
