//! Makes seeded inputs of any size, which several benchmarks share.

use std::sync::LazyLock;

use image::RgbImage;

use crate::example::Example;
use crate::support::Project;

/// A test of a large table has so many inputs, and as many outputs.
const FIELDS: usize = 20;

/// The run of the calculator's tests on a phone that multiplies wrong, in the folder `out`.
pub fn failed_run() -> &'static Project {
    static RUN: LazyLock<Project> = LazyLock::new(|| {
        let project = Example::new("bugs = ['calculator-multiplies-wrong']").0;
        project.tapsheet("run workbooks/calculator.xlsx --out out").exits(1);
        project
    });
    &RUN
}

/// The camera's picture of a calculator that shows 43.
pub fn screenshot() -> RgbImage {
    let steps = failed_run().events("out", "step");
    let file = steps.iter().find_map(|step| step["screen"].as_str()).unwrap();
    image::open(failed_run().path("out").join(file)).unwrap().into_rgb8()
}

/// A table whose rows each have a name, and a text for each test by its number.
pub fn grid(tests: usize, rows: impl IntoIterator<Item = (String, Box<dyn FnMut(usize) -> String>)>) -> String {
    let header: (_, Box<dyn FnMut(usize) -> String>) = ("IDX|Name".into(), Box::new(|test| format!("t{test}")));
    let line = |(name, cell): (String, _)| format!("{name}|{}\n", (0..tests).map(cell).collect::<Vec<_>>().join("|"));
    [header].into_iter().chain(rows).map(line).collect()
}

/// A row that is the same for every test.
pub fn alike(name: &str, text: &'static str) -> (String, Box<dyn FnMut(usize) -> String>) {
    (name.into(), Box::new(move |_| text.into()))
}

/// `workbooks/many.xlsx`, whose tests each fill a form and check its result. `last` is the cell that ends each.
pub fn many_tests(example: Example, tests: usize, last: &'static str) -> Project {
    let objects = |name: &str, kind: &str| -> String {
        (0..FIELDS).map(|at| format!("{name}{at} = {{ type = '{kind}', box = [9, {}, 99, 20] }}\n", 30 * at)).collect()
    };
    let (inputs, outputs) = (objects("In", "edit"), objects("Out", "label"));
    let project = example.mapping(&format!("[screen.Form.objects]\n{inputs}[screen.Result.objects]\n{outputs}")).0;
    let values = |name: &'static str| {
        (0..FIELDS).map(move |at| {
            let mut rng = fastrand::Rng::with_seed((at + FIELDS * name.len()) as u64);
            (format!("|{name}{at}"), Box::new(move |_| format!("item {}", rng.u32(..50_000))) as Box<_>)
        })
    };
    let rows = [alike("x|Testsequence", "Form⏎Result"), alike("x|Form", "SET")].into_iter().chain(values("In"));
    let rows = rows.chain([alike("x|Result", "CHK")]).chain(values("Out")).chain([alike("|Out0", last)]);
    project.book("workbooks/many.xlsx", &[("Many", &grid(tests, rows))]);
    project
}

/// `still.xlsx`, whose tests each compare or capture the display of the screenshot, which is the project's device.
pub fn still_tests(example: Example, tests: usize, mode: &'static str) -> Project {
    let project = example.0;
    screenshot().save(project.path("screen.png")).unwrap();
    project.write("rig.toml", "[device.A]\nmap = 'still'\nconnect = 'screen.png'");
    project.write(
        "gui-maps/still.toml",
        "size = [480, 800]\nscreen.S.objects.Sum = { type = 'label', box = [18, 118, 444, 88] }",
    );
    let rows = [alike("x|Testsequence", "S"), alike("x|S", mode), alike("|Sum", if mode == "GEN" { "" } else { "43" })];
    project.book("still.xlsx", &[("Still", &grid(tests, rows))]);
    project
}
