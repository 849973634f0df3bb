//! Finds an icon by its picture: at about its size, in any light, in its own colours, and with every stroke in place.

mod places;

use std::path::Path;

use image::{RgbImage, Rgba, RgbaImage};

use crate::base::{Point, Problem, Rect, Size};
use crate::vision::compare::fit::Pose;
use crate::vision::compare::{Comparison, Likeness, NEARBY, Planes, SMOOTHING, correlation};
use crate::vision::pixels::gray::{Bounds, GrayF32, mean, quantile};
use crate::vision::pixels::picture::{Picture, decode};
use crate::vision::pixels::raster::resized;
use crate::vision::text::find::Found;
use crate::vision::text::quality::clearest_mix;

/// So many places are compared in detail. Comparing ends earlier after `MOST_MISSES` that hold something else.
const MOST_PLACES: usize = 200;
const MOST_MISSES: usize = 24;
/// A place that correlates less once it is aligned holds something else.
const UNRELATED: f32 = 0.65;
/// A copy is dimmed below the first share of the contrast that it should have, and is not above the second. A camera
/// loses contrast by itself.
const DIMMED: [f32; 2] = [0.72, 0.8];
const DIMMED_IN_CAMERA: [f32; 2] = [0.42, 0.52];
/// The same for its lightest tone in a camera, as a share of the lightest on the screen.
const DARKENED_IN_CAMERA: [f32; 2] = [0.66, 0.74];
/// Behind a transparent icon is a picture if this share of its surroundings has texture, and may be from the first.
const TEXTURED: [f32; 2] = [0.35, 0.7];

#[derive(Clone, Debug)]
pub struct Icon {
    image: RgbaImage,
    /// From 0 to 1.
    opacity: GrayF32,
    /// The screen units that one pixel covers.
    scale: f32,
}

/// What a place shows, compared with the icon.
#[derive(Clone, Copy, Debug)]
pub struct IconMatch {
    pub place: Rect,
    pub likeness: Likeness,
    /// The greatest difference, as a multiple of the allowed one.
    pub difference: f32,
}

/// A part of the screen, with the pixel size of the icon.
struct Scene {
    picture: Picture,
    /// The lightest tone of the whole picture, from 0 to 1. A pop-up keeps its own while it dims what lies behind.
    white: f32,
}

impl Icon {
    /// `scale` is the screen units that one pixel of the file covers. Transparent parts match any background.
    pub fn load(path: &Path, scale: f32) -> Result<Icon, Problem> {
        let image = decode(path)?.into_rgba8();
        let opacity = GrayF32::from_fn(image.width() as i32, image.height() as i32, |x, y| {
            f32::from(image[(x as u32, y as u32)][3]) / 255.0
        });
        let icon = Icon { image, opacity, scale };
        let has_shape = |ground: f32| {
            let planes = GrayF32::channels(&icon.over(|_, _| [ground; 3]));
            planes.iter().any(|plane| plane.range(NEARBY).peak(plane.bounds()) > 8.0)
        };
        if icon.opacity.width.min(icon.opacity.height) < 4 || !(has_shape(0.0) || has_shape(255.0)) {
            return Err(Problem::new("this icon's picture has no shape to look for")
                .at(path)
                .help("cut it out with some background around it; for a plain patch of colour, use the type led"));
        }
        Ok(icon)
    }

    /// Every place that shows one of these icons.
    pub fn find(icons: &[&Icon], picture: &Picture, within: Rect) -> Found {
        let mut matches: Vec<IconMatch> = icons.iter().flat_map(|icon| icon.matches(picture, within)).collect();
        matches.sort_by_key(|found| std::cmp::Reverse(found.likeness));
        let mut places: Vec<Rect> = Vec::new();
        for found in matches.iter().filter(|found| found.likeness != Likeness::Different) {
            if places.iter().any(|place| place.holds(found.place.centre())) {
                continue;
            }
            if found.likeness == Likeness::Unsure {
                let why = format!(
                    "what is at {} looks almost like the icon; improve the picture, or cut the icon out again",
                    found.place
                );
                return if places.is_empty() { Found::Unsure(why) } else { Found::AtLeast(places, why) };
            }
            places.push(found.place);
        }
        crate::vision::text::boxes::sort_places(&mut places);
        Found::among(places)
    }

    /// The thing in a box that differs least from the icon.
    pub fn best_match(&self, picture: &Picture, area: Rect) -> Option<IconMatch> {
        self.matches(picture, area).into_iter().min_by(|a, b| a.difference.total_cmp(&b.difference))
    }

    fn matches(&self, picture: &Picture, within: Rect) -> Vec<IconMatch> {
        let size = (self.opacity.width as f32 * self.scale, self.opacity.height as f32 * self.scale);
        let scene = Scene::new(picture, within.grown(0.7 * size.0.max(size.1)), self.scale);
        let correlating =
            |(pattern, plane): (GrayF32, GrayF32)| places::correlating(&pattern, size, &plane, scene.picture.area);
        let mut proposed: Vec<(f32, Rect)> = self.search_planes(&scene).into_iter().flat_map(correlating).collect();
        proposed.retain(|(_, place)| within.holds(place.centre()));
        let (mut matches, mut misses): (Vec<IconMatch>, _) = (Vec::new(), 0);
        for (_, place) in places::distinct(proposed, MOST_PLACES) {
            let is_known = |found: &IconMatch| found.likeness == Likeness::Same && found.place.holds(place.centre());
            if misses < MOST_MISSES && !matches.iter().any(is_known) {
                let found = self.compare(&scene, place);
                misses += usize::from(found.is_none_or(|found| found.likeness == Likeness::Different));
                matches.extend(found);
            }
        }
        matches
    }

    fn is_transparent(&self) -> bool {
        mean(self.opacity.values.iter().copied()) < 0.9
    }

    /// The icon as it looks on a background.
    fn over(&self, ground: impl Fn(i32, i32) -> [f32; 3]) -> RgbImage {
        RgbImage::from_fn(self.image.width(), self.image.height(), |x, y| {
            let (Rgba(own), ground) = (self.image[(x, y)], ground(x as i32, y as i32));
            let opacity = f32::from(own[3]) / 255.0;
            [0, 1, 2].map(|at| (f32::from(own[at]) * opacity + ground[at] * (1.0 - opacity)).round() as u8).into()
        })
    }

    /// Pairs of a pattern and a plane of the scene in which it shows.
    fn search_planes(&self, scene: &Scene) -> Vec<(GrayF32, GrayF32)> {
        let on_plain = |&ground: &f32| {
            let look = self.over(|_, _| [ground; 3]);
            let mix = clearest_mix(&look);
            (GrayF32::mixed(&look, mix), GrayF32::mixed(&scene.picture.image, mix))
        };
        if !self.is_transparent() {
            return vec![on_plain(&0.0)];
        }
        // On any background, the icon is where the screen comes closest to its colour.
        let distance = self.distance_from_own_colour(&scene.picture.image);
        let closeness = distance.map(|distance| 255.0 * (1.0 - distance / 128.0).max(0.0));
        [0.0, 255.0].iter().map(on_plain).chain([(self.opacity.map(|opacity| 255.0 * opacity), closeness)]).collect()
    }

    fn distance_from_own_colour(&self, image: &RgbImage) -> GrayF32 {
        let opaque = || self.image.pixels().filter(|pixel| pixel[3] > 127);
        let own = [0, 1, 2].map(|at| quantile(opaque().map(|pixel| f32::from(pixel[at])), 0.5));
        GrayF32::from_fn(image.width() as i32, image.height() as i32, |x, y| {
            super::ink::apart(image[(x as u32, y as u32)].0.map(f32::from), own)
        })
    }

    /// Nothing if the place does not even have the icon's rough shape.
    fn compare(&self, scene: &Scene, place: Rect) -> Option<IconMatch> {
        let near = scene.picture.crop(place.grown(0.3 * place.width.min(place.height) + 6.0 * self.scale));
        let pixels = near.to_pixels(place);
        let mut pose = Pose::at([pixels.centre().x, pixels.centre().y], pixels.width / self.opacity.width as f32);
        let channels = GrayF32::channels(&near.image);
        let ground = channels.each_ref().map(|plane| {
            let sampled = pose.sampled(plane, &self.opacity).values.into_iter().zip(&self.opacity.values);
            quantile(sampled.filter(|(_, opacity)| **opacity < 0.1).map(|(value, _)| value), 0.5)
        });
        let on_plain = self.compare_look(&self.over(|_, _| ground), &near, &mut pose, scene.white);
        if !self.is_transparent() || on_plain.is_some_and(|found| found.likeness == Likeness::Same) {
            return on_plain;
        }
        let texture = texture_around(&near, Bounds::nearest(pixels));
        if texture < TEXTURED[0] {
            return on_plain;
        }
        let mut on_picture = self.compare_on_picture(&near, &mut pose, scene.white)?;
        if texture < TEXTURED[1] {
            on_picture.likeness = on_picture.likeness.min(Likeness::Unsure);
        }
        Some(on_picture)
    }

    /// Compares a transparent icon that lies on a picture. That picture is taken from the screen, and continued under
    /// the icon. So only the icon's own pixels and its outline are evidence.
    fn compare_on_picture(&self, near: &Picture, pose: &mut Pose, white: f32) -> Option<IconMatch> {
        let closeness = self.distance_from_own_colour(&near.image).map(|distance| (128.0 - distance).max(0.0));
        self.align(&self.opacity.map(|opacity| 128.0 * opacity), &closeness, pose)?;
        let bare = self.opacity.spread(2).map(|opacity| f32::from(opacity < 0.1));
        let behind =
            GrayF32::channels(&near.image).map(|plane| {
                let seen = pose.sampled(&plane, &self.opacity);
                let spread_under = |sigma: f32| {
                    let sum = seen.zip(&bare, |seen, bare| seen * bare).blurred(sigma);
                    sum.zip(&bare.blurred(sigma), |sum, share| sum / share.max(1e-6))
                };
                let under = spread_under(3.0);
                GrayF32::from_fn(seen.width, seen.height, |x, y| {
                    if bare.at(x, y) > 0.0 { seen.at(x, y) } else { under.at(x, y) }
                })
            });
        let ground = |x: i32, y: i32| behind.each_ref().map(|plane| plane.at(x, y));
        let mut found = self.compare_look(&self.over(ground), near, pose, white)?;
        let apart = pose.sampled(&self.distance_from_own_colour(&near.image), &self.opacity);
        let outline = bare.zip(&self.opacity.spread(4), |bare, near_icon| bare * f32::from(near_icon > 0.5));
        let clear_outline = outline.zip(&apart, |outline, apart| outline * f32::from(apart > 40.0));
        if clear_outline.values.iter().sum::<f32>() < 0.75 * outline.values.iter().sum::<f32>() {
            found.likeness = found.likeness.min(Likeness::Unsure);
        }
        Some(found)
    }

    /// Moves a pose until the pattern fits best. Nothing if even then it hardly correlates.
    fn align(&self, pattern: &GrayF32, seen: &GrayF32, pose: &mut Pose) -> Option<()> {
        let longest = pattern.width.max(pattern.height) as f32;
        let coarse = (longest / 20.0).powi(2).max(1.0);
        let blurs = std::iter::successors(Some(coarse), |blur| Some(blur / 3.0)).take_while(|blur| *blur > SMOOTHING);
        for (round, extra) in [coarse].into_iter().chain(blurs).chain([SMOOTHING; 3]).enumerate() {
            pose.improve(pattern, seen, None, extra);
            pose.keep_upright(pattern, 0.3 + 0.01 * longest);
            if round == 1 {
                let [pattern, seen] = pose.alike(pattern, &pose.sampled(seen, pattern), extra);
                (correlation(&pattern, &seen) >= UNRELATED).then_some(())?;
            }
        }
        (0.78..1.28).contains(&pose.scale()).then_some(())
    }

    fn compare_look(&self, look: &RgbImage, near: &Picture, pose: &mut Pose, white: f32) -> Option<IconMatch> {
        let mix = clearest_mix(look);
        let (reference, seen) = (Planes::of(look, mix), Planes::of(&near.image, mix));
        self.align(&reference.detail, &seen.detail, pose)?;
        let comparison = Comparison::of(&reference, &seen, pose, None);
        let (width, height) = (look.width() as f32 * pose.scale(), look.height() as f32 * pose.scale());
        let place = near.to_screen(Rect::around(Point::new(pose.centre[0], pose.centre[1]), width, height));
        let fullness = fullness(&comparison, white);
        tracing::trace!("icon at {place}: difference {:.2}, gain {:.2}, {pose:?}", comparison.worst(), comparison.gain);
        let difference = comparison.worst().max(if fullness == Likeness::Same { 0.0 } else { 2.0 });
        Some(IconMatch { place, likeness: comparison.likeness().min(fullness), difference })
    }
}

/// Whether a copy has its full strength. A disabled one has not, nor has one behind a dialog.
fn fullness(comparison: &Comparison, white: f32) -> Likeness {
    let rate = |share: f32, [dimmed, full]: [f32; 2]| match share {
        _ if share < dimmed => Likeness::Different,
        _ if share < full => Likeness::Unsure,
        _ => Likeness::Same,
    };
    if comparison.is_exact {
        return rate(comparison.gain, DIMMED);
    }
    let [own, seen] =
        [&comparison.reference, &comparison.seen].map(|plane| quantile(plane.values.iter().copied(), 0.98));
    rate(comparison.gain / white.max(0.6), DIMMED_IN_CAMERA)
        .min(rate((seen + 10.0) / (own * white + 10.0), DARKENED_IN_CAMERA))
}

/// The share of the pixels around a place that lie in a texture.
fn texture_around(near: &Picture, place: Bounds) -> f32 {
    const FAINTEST: f32 = 14.0;
    let [red, green, blue] = GrayF32::channels(&near.image).map(|plane| plane.blurred(1.5).range(NEARBY));
    let around = red.bounds().points().filter(|&(x, y)| !place.meets(Bounds::new(x..x + 1, y..y + 1)));
    mean(around.map(|(x, y)| f32::from(red.at(x, y).max(green.at(x, y)).max(blue.at(x, y)) > FAINTEST)))
}

impl Scene {
    fn new(whole: &Picture, area: Rect, scale: f32) -> Scene {
        let Picture { image, area } = whole.crop(area);
        let size =
            Size::new(((area.width / scale).round() as u32).max(1), ((area.height / scale).round() as u32).max(1));
        let tones = whole.image.pixels().step_by(3).map(|pixel| f32::from(pixel.0.into_iter().fold(255, u8::min)));
        Scene {
            picture: Picture { image: resized(image, size).unwrap_or_default(), area },
            white: quantile(tones, 0.98) / 255.0,
        }
    }
}
