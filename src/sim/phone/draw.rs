//! Draws a phone's widgets.

use ab_glyph::{Font, FontRef, ScaleFont, point};
use image::RgbImage;
use tiny_skia::{FillRule, LineCap, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

use super::description::{Align, DRAWN, Shape};
use super::logic::Shown;
use crate::base::{Point, Rect, Size};

pub const ROW_HEIGHT: f32 = 64.0;

type Colour = [u8; 4];
const PAGE: Colour = [246, 247, 249, 255];
const WHITE: Colour = [255, 255, 255, 255];
const INK: Colour = [24, 28, 34, 255];
const KEY: Colour = [222, 227, 234, 255];
const LINE: Colour = [150, 156, 166, 255];
const FAINT: Colour = [160, 166, 174, 255];
const ACCENT: Colour = [20, 100, 210, 255];
const CHOSEN: Colour = [160, 200, 255, 255];

/// The state of the animations, which change the picture without changing the phone's state.
#[derive(PartialEq)]
pub struct Motion {
    pub caret: bool,
    pub spin: u32,
    pub scrolled: Vec<(usize, f32)>,
}

/// The boxes of a grid's items, row by row.
pub fn cells(shown: &Shown) -> impl Iterator<Item = Rect> {
    let (area, count) = (shown.widget.area, shown.items.len());
    let columns = shown.widget.columns.map_or(count, usize::from).max(1);
    let (width, height) = (area.width / columns as f32, area.height / count.div_ceil(columns) as f32);
    (0..count).map(move |i| {
        Rect::new(area.x + (i % columns) as f32 * width, area.y + (i / columns) as f32 * height, width, height)
    })
}

/// The line along which a slider's knob moves.
pub fn track(area: Rect) -> Rect {
    Rect::around(area.centre(), area.width - area.height, 6.0)
}

pub struct Painter {
    font: FontRef<'static>,
    pixmap: Pixmap,
    scale: f32,
}

impl Painter {
    pub fn new(size: Size) -> Painter {
        Painter {
            font: FontRef::try_from_slice(include_bytes!("data/NotoSans-Regular.ttf"))
                .expect("the built-in font is valid"),
            pixmap: Pixmap::new(size.width, size.height).expect("a model has pixels"),
            scale: size.width as f32 / DRAWN.width as f32,
        }
    }

    pub fn paint(&mut self, widgets: &[Shown], motion: &Motion) -> RgbImage {
        self.rounded(DRAWN.rect(), 0.0, PAGE);
        widgets.iter().for_each(|shown| self.widget(shown, motion));
        let mut picture = RgbImage::new(self.pixmap.width(), self.pixmap.height());
        for (to, from) in picture.as_chunks_mut::<3>().0.iter_mut().zip(self.pixmap.data().as_chunks::<4>().0) {
            *to = [from[0], from[1], from[2]];
        }
        picture
    }

    fn widget(&mut self, shown: &Shown, motion: &Motion) {
        let (widget, area) = (&shown.widget, shown.widget.area);
        let colour = widget.colour.as_deref().map(parse_colour);
        let size = widget.size.unwrap_or(24.0);
        let mark = Rect::around(Point::new(area.x + 18.0, area.centre().y), 28.0, 28.0);
        let beside_mark = Rect::from_edges(mark.right() + 14.0, area.y, area.right(), area.bottom());
        match widget.shape {
            Shape::Label => drop(self.text(&shown.text, area, area, size, widget.align, colour.unwrap_or(INK))),
            Shape::Button => self.button(&shown.text, area, size, colour, shown.enabled),
            Shape::Keys => cells(shown).zip(&shown.items).for_each(|(cell, (item, text))| {
                self.button(text, cell.grown(-3.0), size, (*item == shown.value).then_some(ACCENT), true);
            }),
            Shape::Cells => cells(shown).zip(&shown.items).for_each(|(cell, (_, text))| {
                self.text(text, cell.grown(-8.0), cell, size, widget.align, INK);
            }),
            Shape::List => {
                let scrolled = motion.scrolled.iter().find(|(id, _)| *id == shown.id).map_or(0.0, |(_, by)| *by);
                self.list(shown, scrolled.round(), size);
            }
            Shape::Field => {
                self.rounded(area, 6.0, if shown.on { ACCENT } else { LINE });
                self.rounded(area.grown(-2.0), 4.0, WHITE);
                let end = self.text(&shown.text, area.grown(-14.0), area.grown(-4.0), size, Align::Left, INK);
                if shown.on && motion.caret {
                    self.rounded(Rect::around(Point::new(end + 3.0, area.centre().y), 2.0, size * 1.25), 0.0, ACCENT);
                }
            }
            Shape::Checkbox | Shape::Radio => {
                self.mark(mark, widget.shape == Shape::Radio, shown.on);
                self.text(&shown.text, beside_mark, area, size, Align::Left, INK);
            }
            Shape::Switch => {
                let pill = Rect::around(Point::new(area.right() - 40.0, area.centre().y), 64.0, 34.0);
                self.rounded(pill, 17.0, if shown.on { ACCENT } else { LINE });
                self.disc(pill.at(if shown.on { 0.73 } else { 0.27 }, 0.5), 13.0, WHITE);
                self.text(&shown.text, area, area, size, Align::Left, INK);
            }
            Shape::Slider => {
                let (track, share) = (track(area), shown.value.parse::<f32>().unwrap_or_default() / 100.0);
                self.rounded(track, 3.0, LINE);
                self.rounded(Rect { width: track.width * share, ..track }, 3.0, ACCENT);
                self.disc(track.at(share, 0.5), 14.0, ACCENT);
            }
            Shape::Panel => self.rounded(area, widget.size.unwrap_or_default(), colour.unwrap_or(PAGE)),
            Shape::Polygon => {
                let corners = widget.corners.chunks_exact(2).map(|xy| area.at(xy[0] / 100.0, xy[1] / 100.0));
                self.fill(polyline(corners), colour.unwrap_or(INK));
            }
            Shape::Led => self.disc(area.centre(), area.height / 2.0, colour.unwrap_or(INK)),
            Shape::Spinner => {
                let angles = (0..8).map(|step| (motion.spin + step) as f32 * std::f32::consts::TAU / 12.0);
                self.stroke(
                    polyline(angles.map(|angle| area.at(0.5 + 0.4 * angle.cos(), 0.5 + 0.4 * angle.sin()))),
                    ACCENT,
                );
            }
        }
    }

    fn button(&mut self, text: &str, area: Rect, size: f32, colour: Option<Colour>, enabled: bool) {
        if text.is_empty() {
            return;
        }
        let (ground, ink) = match colour {
            _ if !enabled => (KEY, FAINT),
            Some(colour) => (colour, WHITE),
            None => (KEY, INK),
        };
        self.rounded(area, 8.0, ground);
        self.text(text, area, area, size, Align::Centre, ink);
    }

    fn list(&mut self, shown: &Shown, scrolled: f32, size: f32) {
        let area = shown.widget.area;
        for (index, (item, text)) in shown.items.iter().enumerate() {
            let row = Rect::new(area.x, area.y + index as f32 * ROW_HEIGHT - scrolled, area.width, ROW_HEIGHT);
            if !row.overlaps(area) {
                continue;
            }
            if *item == shown.value {
                self.rounded(row.clipped(area), 0.0, CHOSEN);
            }
            self.rounded(Rect::new(row.x, row.bottom() - 1.0, row.width, 1.0).clipped(area), 0.0, KEY);
            self.text(text, row.grown(-20.0), area, size, Align::Left, INK);
        }
    }

    fn mark(&mut self, area: Rect, round: bool, on: bool) {
        let radius = if round { area.width / 2.0 } else { 4.0 };
        self.rounded(area, radius, if on { ACCENT } else { LINE });
        if round || !on {
            self.rounded(area.grown(-3.0), (radius - 3.0).max(0.0), WHITE);
        }
        match (on, round) {
            (true, true) => self.disc(area.centre(), 7.0, ACCENT),
            (true, false) => {
                self.stroke(polyline([(0.24, 0.52), (0.43, 0.7), (0.77, 0.3)].map(|(x, y)| area.at(x, y))), WHITE)
            }
            (false, _) => {}
        }
    }

    /// Draws a line of text in the middle of `area`'s height, as far as it lies in `clip`. Gives where it ends.
    fn text(&mut self, text: &str, area: Rect, clip: Rect, size: f32, align: Align, colour: Colour) -> f32 {
        let font = self.font.as_scaled(size * 1.36 * self.scale);
        let width = text.chars().map(|c| font.h_advance(font.glyph_id(c))).sum::<f32>() / self.scale;
        let left = match align {
            Align::Left => area.x,
            Align::Centre => area.centre().x - width / 2.0,
            Align::Right => area.right() - width,
        };
        let mut pen = point(left * self.scale, ((area.centre().y + size * 0.36) * self.scale).round());
        let (clip, stride) = (clip.clipped(DRAWN.rect().grown(-1.0)), self.pixmap.width() as usize);
        let pixels = self.pixmap.data_mut().as_chunks_mut::<4>().0;
        for id in text.chars().map(|c| font.glyph_id(c)) {
            if let Some(outline) = font.outline_glyph(id.with_scale_and_position(font.scale(), pen)) {
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, cover| {
                    let (x, y) = (corner.x + x as f32, corner.y + y as f32);
                    if clip.holds(Point::new(x / self.scale, y / self.scale)) {
                        for (old, new) in pixels[y as usize * stride + x as usize].iter_mut().zip(colour) {
                            *old =
                                (f32::from(*old) + (f32::from(new) - f32::from(*old)) * cover.min(1.0)).round() as u8;
                        }
                    }
                });
            }
            pen.x += font.h_advance(id);
        }
        left + width
    }

    fn disc(&mut self, centre: Point, radius: f32, colour: Colour) {
        self.fill(PathBuilder::from_circle(centre.x, centre.y, radius), colour);
    }

    fn rounded(&mut self, area: Rect, radius: f32, colour: Colour) {
        let centres = area.grown(-radius).corners();
        // A quarter of a circle round each corner, clockwise from the top left.
        let outline = (0..4u8).flat_map(|corner| {
            (0..=5u8).map(move |step| {
                let angle = (2.0 + f32::from(corner) + f32::from(step) / 5.0) * std::f32::consts::FRAC_PI_2;
                let centre = centres[usize::from(corner)];
                Point::new(centre.x + radius * angle.cos(), centre.y + radius * angle.sin())
            })
        });
        if !area.is_empty() {
            self.fill(polyline(outline), colour);
        }
    }

    fn fill(&mut self, path: Option<Path>, colour: Colour) {
        if let Some(path) = path {
            self.pixmap.fill_path(
                &path,
                &paint(colour),
                FillRule::Winding,
                Transform::from_scale(self.scale, self.scale),
                None,
            );
        }
    }

    fn stroke(&mut self, path: Option<Path>, colour: Colour) {
        let stroke = Stroke { width: 4.0, line_cap: LineCap::Round, ..Stroke::default() };
        if let Some(path) = path {
            self.pixmap.stroke_path(
                &path,
                &paint(colour),
                &stroke,
                Transform::from_scale(self.scale, self.scale),
                None,
            );
        }
    }
}

fn polyline(points: impl IntoIterator<Item = Point>) -> Option<Path> {
    let mut path = PathBuilder::new();
    for point in points {
        if path.is_empty() { path.move_to(point.x, point.y) } else { path.line_to(point.x, point.y) }
    }
    path.finish()
}

fn paint([red, green, blue, alpha]: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, alpha);
    paint
}

fn parse_colour(hex: &str) -> Colour {
    u32::from_str_radix(&format!("{:f<8}", &hex[1..]), 16).expect("a built-in colour is valid").to_be_bytes()
}
