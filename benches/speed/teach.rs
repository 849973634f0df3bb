//! Times the server of the teach page on the simulated rig, with the requests that the page would send.

use serde_json::{Value, json};

use crate::inputs::many_tests;
use crate::meter::{Cost, ask_to_end, last_cost, metered};
use crate::support::Project;
use crate::table::Table;
use crate::teach_client::Page;

pub fn rows(table: &Table) {
    table.once("teach: opening the page", "the example project", |example| {
        sitting(&example.0, |page| _ = page.order(json!({ "do": "state" })))
    });
    let connected = |name: &str, count, unit, work: &dyn Fn(&Page, usize)| {
        table.tenfold(name, count, unit, |example, count| {
            sitting(&example.0, |page| {
                page.order(json!({ "do": "connect" }));
                (0..count).for_each(|turn| work(page, turn));
            })
        });
    };
    connected("teach: serving the picture", 4, "frame", &|page, _| {
        let (status, _) =
            page.request(&format!("GET /{}/frame/screen/0", page.token), &format!("Host: {}", page.host), "");
        assert_eq!(status, 200);
    });
    connected("teach: reading a screen", 1, "screen", &|page, turn| {
        let [calculator, home] = [[128, 455], [240, 775]];
        page.order(json!({ "do": "touch", "from": if turn % 2 == 0 { calculator } else { home } }));
        assert_ne!(page.order(json!({ "do": "survey" }))["lines"], json!([]));
    });
    connected("teach: recording", 3, "step", &|page, turn| {
        let steps = [step("Any", "Home", "Y"), step("Home", "Calculator", "Y"), step("Calculator", "Display", "0")];
        let verdict = page.order(json!({ "do": "step", "step": steps[turn % 3], "arriving": true }));
        assert_eq!(verdict["outcome"], "passed");
    });
    table.tenfold("teach: saving into a table", 1000, "test", |example, tests| {
        let test = json!({ "name": "new", "description": "", "steps": [step("Form", "In0", "tea")] });
        let order = json!({ "do": "save-test", "book": "many.xlsx", "sheet": "Many", "test": test });
        sitting(&many_tests(example, tests, ""), |page| _ = page.order(order))
    });
    table.tenfold("teach: checking and listing", 1000, "test", |example, tests| {
        sitting(&many_tests(example, tests, ""), |page| {
            assert_eq!(page.post("query", &json!({ "do": "check", "book": "workbooks/many.xlsx" })).0, 200);
        })
    });
    table.tenfold("teach: naming the tests that a change breaks", 1000, "test", |example, tests| {
        let change = json!({ "patch": { "screen": { "Form": { "objects": { "In0": null } } } } });
        let order = json!({ "do": "change-map", "change": change });
        sitting(&many_tests(example, tests, ""), |page| page.refuses(order, "breaks-tests"))
    });
}

fn step(screen: &str, object: &str, value: &str) -> Value {
    json!({ "screen": screen, "object": object, "mode": "SET", "value": value })
}

pub fn sitting(project: &Project, work: impl FnOnce(&Page)) -> Cost {
    let mut page = Page::served_by(metered(project, "teach"));
    work(&page);
    ask_to_end(page.server.id());
    assert!(page.server.wait().unwrap().success());
    last_cost(project)
}
