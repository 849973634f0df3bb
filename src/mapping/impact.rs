//! Finds the tests that a change touches.

use super::change::{Change, ChangeKind, Subject};
use crate::base::{name_key, shown_path};
use crate::gui_map::GuiMap;
use crate::plan::authoring::uses::{MapUse, columns_of};
use crate::sheet::Workbook;

impl Change {
    /// The columns that use its object, each as `book.xlsx#Sheet~column`. `map` is the map before the change.
    pub fn tests(&self, books: &[Workbook], map: &GuiMap, screen: &str) -> Vec<String> {
        let Some(own) = map.screen(screen).ok().filter(|_| self.kind != ChangeKind::New) else { return Vec::new() };
        let is_its = |name: &str| {
            own.object(name.split('[').next().unwrap_or(name)).or(own.object(name)).is_ok_and(|it| it.name == self.name)
        };
        let uses = |used: MapUse| {
            let is_meant = self.subject == Subject::Shows || used.cell.is_some_and(|(name, _)| is_its(name));
            (is_meant && name_key(used.screen) == name_key(screen)).then(String::new)
        };
        let columns = books.iter().flat_map(|book| columns_of(book, uses)).filter(|column| column.finding.is_some());
        columns.map(|it| format!("{}#{}~{}", shown_path(&it.title.sheet.book), it.title.sheet.name, it.name)).collect()
    }
}
