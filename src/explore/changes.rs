//! Lists what has changed on the device since the earlier exploration.

use super::learn::has_checkable_value;
use super::record::{Record, Screen};
use crate::mapping::Element;

/// A screen counts as gone only after a complete exploration.
pub fn changes(record: &Record) -> Vec<String> {
    let Some(earlier) = record.earlier.as_deref() else { return Vec::new() };
    let mut lines = Vec::new();
    for (index, screen) in record.screens.iter().enumerate() {
        let Some(old) = earlier.screen_named(&screen.name) else {
            lines.push(format!("new screen {}", screen.name));
            continue;
        };
        lines.extend(changed_controls(&earlier.screens[old], screen));
        lines.extend(changed_transitions((earlier, old), (record, index)));
    }
    let gone = earlier.screens.iter().filter(|old| record.is_complete && record.screen_named(&old.name).is_none());
    lines.extend(gone.map(|old| format!("the screen {} is no longer reached", old.name)));
    lines
}

fn changed_controls(old: &Screen, new: &Screen) -> Vec<String> {
    let title = |element: &Element| format!("{} > {}", new.name, element.name);
    let only_in = |own: &Screen, other: &Screen, word: &str| -> Vec<String> {
        let missing = own.view.controls().filter(|element| other.view.element(element).is_none());
        missing.map(|element| format!("{}: {word} {}", title(element), element.kind.type_name())).collect()
    };
    let mut lines = [only_in(new, old, "new"), only_in(old, new, "no longer a")].concat();
    for (before, now) in old.view.elements.iter().filter_map(|before| Some((before, new.view.element(before)?))) {
        if before.is_labelled && !now.area.overlaps(before.core) {
            lines.push(format!("{}: moved from {} to {}", title(now), before.area, now.area));
        }
        let values = before.value.as_ref().zip(now.value.as_ref()).filter(|_| has_checkable_value(now));
        let cells =
            before.cells.iter().filter_map(|(place, old)| Some((old, &now.cells.iter().find(|it| it.0 == *place)?.1)));
        let changed = values.into_iter().chain(cells).filter(|(old, new)| old != new);
        lines.extend(changed.map(|(old, new)| format!("{}: shows \"{new}\", and showed \"{old}\"", title(now))));
    }
    lines
}

fn changed_transitions(old: (&Record, usize), new: (&Record, usize)) -> Vec<String> {
    let targets = |(record, screen): (&Record, usize), label: &str| {
        let own = record.transitions.iter().filter(|it| it.from == screen && record.action(it).label() == label);
        let mut names: Vec<String> =
            own.map(|it| it.to.map_or("nothing".into(), |to| record.screens[to].name.clone())).collect();
        names.sort();
        names.dedup();
        names
    };
    let screen = &new.0.screens[new.1];
    let changed = |label: String| {
        let (before, now) = (targets(old, &label), targets(new, &label));
        let differs = !before.is_empty() && !now.is_empty() && now.iter().all(|target| !before.contains(target));
        differs.then(|| {
            format!("{} > {label}: leads to {}, and led to {}", screen.name, now.join(" or "), before.join(" or "))
        })
    };
    screen.actions.iter().filter_map(|action| changed(action.label())).collect()
}
