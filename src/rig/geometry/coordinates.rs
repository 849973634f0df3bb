//! Defines the rig's coordinate spaces. Each is a type, so a camera's pixel cannot be sent to a motor.

use std::marker::PhantomData;
use std::ops::{Add, Mul, Sub};

use serde::Deserialize;

/// A point or a shift in the plane of one space. Written `[x, y]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "[f64; 2]", bound = "")]
pub struct Xy<Space> {
    pub x: f64,
    pub y: f64,
    space: PhantomData<Space>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OnBed;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct InFrame;

/// Machine millimetres after homing.
pub type BedMm = Xy<OnBed>;

/// Pixels of a camera's frame, from its top left corner; the middle of the first is (0.5, 0.5).
pub type CameraPx = Xy<InFrame>;

impl<S: Copy> Xy<S> {
    pub const fn new(x: f64, y: f64) -> Self {
        Xy { x, y, space: PhantomData }
    }

    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    pub fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub fn unit(self) -> Self {
        self * (1.0 / self.length())
    }

    /// A quarter turn, from x towards y.
    pub fn across(self) -> Self {
        Xy::new(-self.y, self.x)
    }

    pub fn turned(self, radians: f64) -> Self {
        self * radians.cos() + self.across() * radians.sin()
    }

    pub fn mean(points: impl IntoIterator<Item = Self>) -> Option<Self> {
        let (sum, count) = points.into_iter().fold((Xy::new(0.0, 0.0), 0.0), |(sum, n), point| (sum + point, n + 1.0));
        (count > 0.0).then(|| sum * (1.0 / count))
    }
}

impl BedMm {
    pub fn at_height(self, z: f64) -> Tip {
        Tip { at: self, z }
    }
}

impl<S> From<[f64; 2]> for Xy<S> {
    fn from([x, y]: [f64; 2]) -> Self {
        Xy { x, y, space: PhantomData }
    }
}

impl<S: Copy> Add for Xy<S> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Xy::new(self.x + other.x, self.y + other.y)
    }
}

impl<S: Copy> Sub for Xy<S> {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Xy::new(self.x - other.x, self.y - other.y)
    }
}

impl<S: Copy> Mul<f64> for Xy<S> {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Xy::new(self.x * factor, self.y * factor)
    }
}

/// Where the finger's tip is, in machine millimetres; z grows upwards. Written `[x, y, z]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "[f64; 3]")]
pub struct Tip {
    pub at: BedMm,
    pub z: f64,
}

impl Tip {
    pub fn axes(self) -> [f64; 3] {
        [self.at.x, self.at.y, self.z]
    }

    pub fn distance(self, other: Tip) -> f64 {
        (self.at - other.at).length().hypot(self.z - other.z)
    }
}

impl From<[f64; 3]> for Tip {
    fn from([x, y, z]: [f64; 3]) -> Tip {
        BedMm::new(x, y).at_height(z)
    }
}

impl std::fmt::Display for Tip {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "[{:.2}, {:.2}, {:.2}]", self.at.x, self.at.y, self.z)
    }
}
