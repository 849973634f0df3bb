//! The type `label` compares the text that an object shows.

use std::sync::Arc;

use crate::base::{Outcome, Problem, Rect, Value, Verdict};
use crate::device::FrameQuery;
use crate::device::step_result::{StepResult, caught, passing};
use crate::gui_map::{Capabilities, Object};
use crate::vision;
use crate::wrappers::built_in::{BuiltIn, Control};
use crate::wrappers::cell::{CellInput, Compiled, placed};
use crate::wrappers::text_source::TextSource;
use crate::wrappers::wrapper::ObjectKind;

pub const LABEL: BuiltIn = BuiltIn {
    name: "label",
    kind: ObjectKind::Output,
    hint: "the text that it shows, or a pattern such as <<contains TEXT>>",
    read: |_, settings| Ok(Arc::new(Label(TextSource::read(settings)?))),
};

/// A text that ends within this share of its height from the edge of its box touches that edge.
const TOUCHING_GAP: f32 = 0.12;
/// A field may cut a text at a blank, or a little inside its own frame. A wider gap shows that the text has ended.
const CLEAR_GAP: f32 = 0.5;
/// A text that is cut off fills its box. A shorter one at the edge may only be aligned there.
const FILLED_SHARE: f32 = 0.7;
/// A text that leaves half its box empty has all the room that it needs.
const ALIGNED_SHARE: f32 = 0.5;

struct Label(TextSource);

impl Control for Label {
    fn capabilities(&self, _: &Object) -> Capabilities {
        Capabilities { shows_free_text: true, ..self.0.capabilities() }
    }

    fn validate(&self, object: &Object) -> Result<(), Problem> {
        placed(object).and(self.0.validate())
    }

    fn compile(self: Arc<Self>, cell: CellInput) -> Compiled {
        if let Value::Whole = cell.value.innermost() {
            let is_negated = cell.value.unwanted().is_some();
            return cell.check(move |query, object| self.judge_whole(query, object, is_negated));
        }
        let value = match cell.value {
            // The place of a toast is empty before it comes, which must not be captured.
            Value::Capture if cell.object.transient => Value::matching(r"(?s).*\S.*")?,
            value => value.clone(),
        };
        cell.check(move |query, object| self.0.judge(query, &object.locator, &value))
    }
}

impl Label {
    fn judge_whole(&self, query: &mut FrameQuery, object: &Object, is_negated: bool) -> StepResult<Verdict> {
        let read = caught(self.0.judge(query, &object.locator, &Value::Whole))?.unwrap_or_else(|verdict| verdict);
        let seen = read.seen.clone().unwrap_or_default();
        let verdict = match (read.outcome, place_in_box(query, query.area)) {
            (Outcome::Failed, _) if seen.trim().is_empty() => return Err(read.into()),
            (Outcome::Failed, _) => Verdict::failed("it is shortened with dots").seeing(seen),
            (_, Some(cut)) if cut.outcome == Outcome::Failed || read.is_pass() => cut.seeing(seen),
            _ => read,
        };
        passing(match verdict.outcome {
            Outcome::Passed | Outcome::Failed if is_negated => {
                Verdict::compared(!verdict.is_pass(), verdict.seen.unwrap_or_default())
            }
            _ => verdict,
        })
    }
}

/// What is wrong with how the texts of a box end, if anything.
fn place_in_box(query: &mut FrameQuery, area: Rect) -> Option<Verdict> {
    let texts = query.words(area.grown(vision::margin(area)).clipped(query.picture.area));
    let texts: Vec<_> = texts.iter().filter(|text| text.area.overlaps(area)).collect();
    let all = texts.iter().map(|text| text.area).reduce(Rect::union);
    let (Some(all), Some(height)) = (all, texts.iter().map(|text| text.area.height).reduce(f32::max)) else {
        return Some(Verdict::unreadable("the end of the text was not found"));
    };
    // What is left of a cut glyph is no word, but it is ink.
    let ink = vision::text_boxes(query.picture, area).into_iter().filter(|ink| all.grown(height).overlaps(*ink));
    let all = ink.fold(all, |all, ink| all.union(Rect { y: all.y, height: all.height, ..ink }));
    let is_right_to_left = texts.iter().any(|text| text.text.contains(|c| matches!(c, '\u{590}'..'\u{900}')));
    let gap = if is_right_to_left { all.x - area.x } else { area.right() - all.right() };
    if gap <= TOUCHING_GAP * height && all.width >= FILLED_SHARE * area.width {
        return Some(Verdict::failed("it runs up to the edge of its box, so it is cut off"));
    }
    let is_aligned = gap > TOUCHING_GAP * height && all.width < ALIGNED_SHARE * area.width;
    let is_near_edge = gap < CLEAR_GAP * height && !is_aligned || all.y <= area.y || all.bottom() >= area.bottom();
    is_near_edge.then(|| Verdict::unreadable("it ends so near the edge of its box that it may be cut off"))
}

pub fn validate_whole(object: &Object) -> Result<(), Problem> {
    if object.kind == LABEL.name && object.locator.fixed().is_some() {
        return Ok(());
    }
    Err(Problem::new(format!("<<whole>> needs a label with a box, which \"{}\" is not", object.name))
        .help("add a label to the map, with a box that ends where the device's field ends"))
}
