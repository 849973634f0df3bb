//! Reads a list of requirements.

use crate::base::glyphs;

/// The names of the row in a table, and of the column in a suite.
pub const TITLES: &[&str] = &["requirements", "requirement", "req"];

/// Blanks separate only between numbered names, as in `SRS-1 SRS-2`. So `REQ 12` and `Fast start` are one name each.
pub fn listed_in(text: &str) -> impl Iterator<Item = &str> {
    let items = text.split([',', ';', '\n', '\r']).filter(|item| !glyphs(item).is_empty());
    items.flat_map(|item| {
        let are_numbered = item.split_whitespace().all(|word| word.contains(|c: char| c.is_ascii_digit()));
        if are_numbered { item.split_whitespace().collect() } else { vec![item.trim()] }
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_blank_separates_only_numbered_names() {
        let names: Vec<&str> = super::listed_in("SRS-1 SRS-2, REQ 12;\r\nFast start ,").collect();
        assert_eq!(names, ["SRS-1", "SRS-2", "REQ 12", "Fast start"]);
    }
}
