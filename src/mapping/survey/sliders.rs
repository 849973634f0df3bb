//! Recognises sliders and steppers, with their numbers.

use super::pool::Pool;
use crate::base::{Point, Rect, one_number};
use crate::mapping::element::{Kind, box_json, point_json};
use crate::vision::FoundText;
use crate::vision::layout::{Shape, Symbol};

/// The shortest track, in units.
const SHORTEST_TRACK: f32 = 6.0;
/// A number agrees with a range of 0 to 100 if it is within so many per cent of the knob's place.
const AGREEMENT: f64 = 5.0;
/// A stepper's buttons stand at most so many units from its number.
const FARTHEST_BUTTON: f32 = 8.0;

pub fn sliders(pool: &mut Pool) {
    for knob in pool.layout.knobs.clone() {
        if let Some(track) = track_of(pool, knob) {
            add_slider(pool, knob, track);
        }
    }
}

/// The level lines that lead away from a knob. It is as high as the knob.
fn track_of(pool: &Pool, knob: Rect) -> Option<Rect> {
    let reach = Rect::around(knob.centre(), knob.width + 2.0 * pool.unit, knob.height.max(pool.unit) + 2.0);
    let lines = pool.layout.lines.iter().filter(|line| line.overlaps(reach));
    let (left, right) = lines.fold((knob.x, knob.right()), |(left, right), it| (left.min(it.x), right.max(it.right())));
    let track = Rect::from_edges(left, knob.y, right, knob.bottom());
    (track.width >= SHORTEST_TRACK * pool.unit).then_some(track)
}

fn add_slider(pool: &mut Pool, knob: Rect, track: Rect) {
    pool.frames.retain(|frame| !frame.holds(knob.centre()) && !track.grown(3.0).contains(*frame));
    let number = number_of(pool, track);
    let label = pool.label_of(track);
    let mut slider = pool.element(Kind::Slider, label.as_ref(), track.grown(3.0)).with("min", 0).with("max", 100);
    let inset = knob.width / 2.0;
    let [from, to] = [track.x + inset, track.right() - inset].map(|x| Point::new(x, knob.centre().y));
    slider = slider.with("from", point_json(from)).with("to", point_json(to));
    let per_cent = f64::from(100.0 * (knob.centre().x - from.x) / (to.x - from.x));
    let Some(number) = number else {
        let step = if to.x - from.x >= 80.0 { 10 } else { 25 };
        return pool.add(slider.with("step", step).for_review("no number shows, so give its real min, max and step"));
    };
    slider = slider.with("value", box_json(pool.room_around(number.area))).showing(&number);
    if one_number(&number.text).is_none_or(|shown| (shown - per_cent).abs() > AGREEMENT) {
        slider = slider.for_review("its range is not 0 to 100, so give its real min and max");
    }
    pool.take_area(pool.frame_of(number.area).filter(|it| it.width < track.width).unwrap_or(number.area));
    pool.add(slider);
}

/// A slider's number stands after its track, or above the track's right half.
fn number_of(pool: &Pool, track: Rect) -> Option<FoundText> {
    let unit = pool.unit;
    let after =
        Rect::from_edges(track.right(), track.y - 0.3 * unit, track.right() + 6.0 * unit, track.bottom() + 0.3 * unit);
    let above = Rect::from_edges(track.centre().x, track.y - 3.2 * unit, track.right() + unit, track.y);
    [after, above].into_iter().find_map(|area| pool.texts_in(area).into_iter().rfind(is_number))
}

fn is_number(text: &FoundText) -> bool {
    one_number(&text.text).is_some()
}

pub fn steppers(pool: &mut Pool) {
    for number in pool.texts_where(is_number) {
        let button = |shape: Shape| {
            let is_near = |it: &&Symbol| {
                it.area.centre().distance(number.area.centre()) < number.area.width / 2.0 + FARTHEST_BUTTON * pool.unit
            };
            let symbols = pool.layout.symbols.iter().filter(is_near);
            symbols.filter(|it| it.shape == shape && pool.is_level(it.area, number.area)).map(|it| it.area).next()
        };
        let Some((minus, plus)) = button(Shape::Minus).zip(button(Shape::Plus)) else { continue };
        let parts = [minus, plus, number.area].map(|part| pool.frame_of(part).unwrap_or(part));
        let all = parts.into_iter().fold(number.area, Rect::union);
        let label = pool.label_of(all);
        let stepper =
            pool.element(Kind::Stepper, label.as_ref(), all).with("box", box_json(pool.room_around(number.area)));
        let stepper = stepper.with("minus", point_json(minus.centre())).with("plus", point_json(plus.centre()));
        pool.add(stepper.showing(&number));
    }
}
