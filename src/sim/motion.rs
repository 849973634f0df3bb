//! Simulates the motors. They make queued straight moves within limits on speed and acceleration, and slow down for
//! corners.

use std::collections::VecDeque;

use nalgebra::Vector3;

pub type Mm = Vector3<f64>;

/// In millimetres and seconds, for each axis.
pub const TOP_SPEED: [f64; 3] = [200.0, 200.0, 100.0];
pub const ACCELERATION: [f64; 3] = [1500.0, 1500.0, 1200.0];
/// How far a corner may be thought of as rounded, which decides how fast it is taken.
const JUNCTION_MM: f64 = 0.01;

struct QueuedMove {
    target: Mm,
    direction: Mm,
    left: f64,
    top_speed: f64,
    acceleration: f64,
    entry_speed: f64,
    exit_speed: f64,
}

#[derive(Default)]
pub struct Motors {
    /// What the controller has counted, which is not always where the arm is.
    pub position: Mm,
    pub speed: f64,
    blocks: VecDeque<QueuedMove>,
}

fn along(limits: [f64; 3], direction: Mm) -> f64 {
    limits.iter().zip(&direction).map(|(limit, share)| limit / share.abs()).fold(f64::INFINITY, f64::min)
}

impl Motors {
    pub fn queued(&self) -> usize {
        self.blocks.len()
    }

    /// Where the queued moves end.
    pub fn end(&self) -> Mm {
        self.blocks.back().map_or(self.position, |block| block.target)
    }

    pub fn stop_dead(&mut self) {
        self.blocks.clear();
        self.speed = 0.0;
    }

    /// Shifts all coordinates. The real motion does not change.
    pub fn renumber(&mut self, by: Mm) {
        self.position += by;
        self.blocks.iter_mut().for_each(|block| block.target += by);
    }

    pub fn push(&mut self, target: Mm, speed: f64) {
        let path = target - self.end();
        let Some(direction) = path.try_normalize(1e-6) else { return };
        let (top_speed, acceleration) = (speed.min(along(TOP_SPEED, direction)), along(ACCELERATION, direction));
        let entry_speed = self.blocks.back().map_or(0.0, |last| {
            let half_sine = ((1.0 + last.direction.dot(&direction)) / 2.0).clamp(0.0, 1.0).sqrt();
            (acceleration * JUNCTION_MM * half_sine / (1.0 - half_sine)).sqrt().min(last.top_speed).min(top_speed)
        });
        let left = path.norm();
        self.blocks.push_back(QueuedMove {
            target,
            direction,
            left,
            top_speed,
            acceleration,
            entry_speed,
            exit_speed: 0.0,
        });
        let mut next_entry = 0.0;
        for block in self.blocks.iter_mut().rev() {
            block.exit_speed = next_entry;
            next_entry = block.entry_speed.min(block.braking_speed());
        }
    }

    /// Moves on for a short while. Under a feed hold it brakes.
    pub fn step(&mut self, seconds: f64, holding: bool) {
        let Some(block) = self.blocks.front_mut() else { return };
        let change = block.acceleration * seconds;
        let wanted = if holding { (self.speed - change).max(0.0) } else { self.speed + change };
        self.speed = wanted.min(block.top_speed).min(block.braking_speed());
        block.left = (block.left - self.speed * seconds).max(0.0);
        self.position = block.target - block.direction * block.left;
        if block.left == 0.0 {
            self.speed = self.speed.min(block.exit_speed);
            self.blocks.pop_front();
        }
    }
}

impl QueuedMove {
    /// The highest speed from which it can still slow down in time.
    fn braking_speed(&self) -> f64 {
        (self.exit_speed.powi(2) + 2.0 * self.acceleration * self.left).sqrt()
    }
}
