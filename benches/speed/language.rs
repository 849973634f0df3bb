//! Times loops, conditions, and the checks of values that move.

use crate::example::Example;
use crate::inputs::{alike, grid, many_tests, still_tests};
use crate::meter::{Cost, cost};
use crate::table::Table;

/// The row's name, and the cell for a running stopwatch.
const MOVING: [(&str, &str); 4] = [
    ("language: a limit on a running time", "<<max 59:00>>"),
    ("language: `<<rising>>`", "<<rising>>"),
    ("language: `<<stays 2>>`, running", "<<stays 2 <<max 59:00>>>>"),
    ("language: `<<store>>`, running", "<<wait 0 <<store time>>>>"),
];

pub fn rows(table: &Table) {
    table.tenfold("language: `check`, arithmetic in each", 1000, "test", |example, tests| {
        let cell = "<<wait 1:30 <<near (20 + 0.5)*2 5%>>>>";
        cost(&many_tests(example, tests, cell), "check workbooks/many.xlsx", 0)
    });
    table.tenfold("language: `check`, loops in each", 1000, "test", |example, tests| {
        let sequence = "REPEAT~10⏎UNTIL~Stopwatch~20⏎IF~Stopwatch⏎WAIT~1⏎<<ELSE>>⏎WAIT~2⏎<<END>>⏎<<END>>⏎<<END>>";
        let rows = [alike("x|Testsequence", sequence), alike("x|Stopwatch", "CHK"), alike("|Laps", "<<min ${n}>>")];
        example.0.book("t.xlsx", &[("T", &grid(tests, rows))]);
        cost(&example.0, "check t.xlsx --var n=5", 0)
    });
    table.tenfold("language: `REPEAT`, a still picture", 1000, "round", |example, rounds| {
        let project = still_tests(example, 1, "CHK");
        let table = format!("IDX|Name|1\nx|Testsequence|REPEAT~{rounds}⏎S⏎<<END>>\nx|S|CHK\n|Sum|43");
        project.book("still.xlsx", &[("T", &table)]);
        cost(&project, "run still.xlsx", 0)
    });
    table.tenfold("language: `UNTIL`", 3, "round", |example, rounds| {
        stopwatch(example, &format!("UNTIL~Stopwatch:is~{rounds}⏎Stopwatch"), "Lap", &format!("Laps|<<min {rounds}>>"))
    });
    table.tenfold("language: a press and `<<whole>>`", 3, "round", |example, rounds| {
        stopwatch(example, &format!("REPEAT~{rounds}⏎Stopwatch⏎Stopwatch:is"), "Lap", "Laps|<<whole>>")
    });
    for (name, cell) in MOVING {
        table.tenfold(name, 2, "step", |example, steps| {
            stopwatch(example, &format!("Stopwatch⏎REPEAT~{steps}⏎Stopwatch:is"), "Start", &format!("Time|{cell}"))
        });
    }
}

/// Runs a sequence that ends in a loop. `Stopwatch` presses the button, and `Stopwatch:is` has the row to check.
fn stopwatch(example: Example, sequence: &str, button: &str, row: &str) -> Cost {
    let blocks =
        format!("x|Home\n|All apps|Y\nx|Apps\n|App|Clock\nx|Stopwatch\n|{button}|Y\nx|Stopwatch:is|CHK\n|{row}");
    let table = format!("IDX|Name|1\nx|Testsequence|Home⏎Apps⏎{sequence}⏎<<END>>\n{blocks}");
    example.0.book("t.xlsx", &[("T", &table)]);
    cost(&example.0, "run t.xlsx", 0)
}
