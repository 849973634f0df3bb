//! Times `map`, its repair, and `explore`.

use crate::inputs::screenshot;
use crate::meter::cost;
use crate::table::Table;

pub fn rows(table: &Table) {
    for (name, repairs) in [("`map`", false), ("`map --update`", true)] {
        table.once(name, "a camera's picture, 480 × 800", |example| {
            let map = "map screen.png --map new --screen Calculator";
            screenshot().save(example.0.path("screen.png")).unwrap();
            if repairs {
                example.0.tapsheet(map).exits(0);
            }
            cost(&example.0, &format!("{map} {}", if repairs { "--update" } else { "" }), 0)
        });
    }
    table.tenfold("`explore`", 3, "step", |example, presses| {
        cost(&example.0, &format!("explore --unattended --model m.xlsx --steps {presses}"), 0)
    });
}
