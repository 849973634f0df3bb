//! Proposes the places where an icon may be, by the correlation of small copies.

use crate::base::Rect;
use crate::vision::pixels::gray::{GrayF32, mean};

/// The longer side, in pixels, at which an icon is searched for.
const ROUGH: f32 = 14.0;
/// The sizes that are tried, as multiples of the taught one. Comparing then follows the size further.
const SIZES: [f32; 3] = [0.87, 1.0, 1.15];
/// The correlation from which a place is proposed.
const LEAST: f32 = 0.5;

/// Where `pattern`, which has `size` screen units, correlates with `scene`, which shows `area`.
pub fn correlating(pattern: &GrayF32, size: (f32, f32), scene: &GrayF32, area: Rect) -> Vec<(f32, Rect)> {
    let side = |length: f32| ((length / size.0.max(size.1) * ROUGH).round() as i32).max(4);
    let pattern = pattern.resized(side(size.0), side(size.1));
    let mut places = Vec::new();
    for (width, height) in SIZES.map(|factor| (size.0 * factor, size.1 * factor)) {
        let shrunk = |length: f32, pixels: i32, side: f32| (length * pixels as f32 / side).round().min(2048.0) as i32;
        let small =
            scene.resized(shrunk(area.width, pattern.width, width), shrunk(area.height, pattern.height, height));
        let Some(scores) = correlations(&small, &pattern) else { continue };
        let highest = scores.spread(2);
        for (x, y) in scores.bounds().points().filter(|&(x, y)| scores.at(x, y) >= highest.at(x, y).max(LEAST)) {
            let corner = area.at(x as f32 / small.width as f32, y as f32 / small.height as f32);
            places.push((scores.at(x, y), Rect::new(corner.x, corner.y, width, height)));
        }
    }
    places
}

/// The best first, without those that lie nearly at a better one's place.
pub fn distinct(mut places: Vec<(f32, Rect)>, most: usize) -> Vec<(f32, Rect)> {
    places.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut kept: Vec<(f32, Rect)> = Vec::new();
    for place in places {
        let core = |other: &Rect| Rect::around(other.centre(), 0.3 * other.width, 0.3 * other.height);
        if kept.len() < most && !kept.iter().any(|(_, better)| core(better).holds(place.1.centre())) {
            kept.push(place);
        }
    }
    kept
}

/// Of a pattern with the scene, for each place of its top left corner; nothing if it does not fit.
fn correlations(scene: &GrayF32, pattern: &GrayF32) -> Option<GrayF32> {
    let (width, height) = (scene.width - pattern.width + 1, scene.height - pattern.height + 1);
    if width.min(height) < 1 {
        return None;
    }
    let (level, count) = (mean(pattern.values.iter().copied()), pattern.values.len() as f32);
    let own: f32 = pattern.values.iter().map(|value| (value - level).powi(2)).sum();
    let mut values = Vec::new();
    for y in 0..height {
        let [mut shared, mut sums, mut squares] = [(); 3].map(|()| vec![0.0_f32; width as usize]);
        for (right, down) in pattern.bounds().points() {
            let weight = pattern.at(right, down) - level;
            let row = &scene.values[((y + down) * scene.width + right) as usize..];
            for (((shared, sum), square), value) in shared.iter_mut().zip(&mut sums).zip(&mut squares).zip(row) {
                (*shared, *sum, *square) = (*shared + weight * value, *sum + value, *square + value * value);
            }
        }
        // A plain background correlates with nothing, whatever its noise happens to look like.
        let spread = |x: usize| (squares[x] - sums[x] * sums[x] / count).max(9.0 * count);
        values.extend((0..width as usize).map(|x| shared[x] / (own * spread(x)).sqrt().max(1.0)));
    }
    Some(GrayF32 { width, height, values })
}
