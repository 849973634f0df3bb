//! One fuzz program for all the parsers; `make fuzz` builds and runs it. `FUZZ_TARGET` names the parser.
//!
//! Each module's `fuzz.rs` has what is done with an input, what must hold for it, and the inputs to start from.
//! libFuzzer is linked from the system: its crate changes the features of others, which would all be built twice.

#![no_main]

use std::ffi::{c_int, c_void};
use std::path::Path;
use std::sync::LazyLock;

use tapsheet::fuzz::{model, plan, rig, sheet};

/// Its name, what is done with an input, and the first inputs.
type Target = (&'static str, fn(&[u8]), fn() -> Vec<Vec<u8>>);

const TARGETS: [Target; 16] = [
    ("cells", plan::cell, plan::cells),
    ("lists", plan::list, plan::lists),
    ("tables", plan::table, plan::tables),
    ("formats", sheet::format, sheet::formats),
    ("formulas", sheet::formula, sheet::formulas),
    ("xlsx", sheet::xlsx, sheet::xlsx_files),
    ("ods", sheet::ods, sheet::ods_files),
    ("xls", sheet::xls, sheet::xls_files),
    ("guards", model::guard_or_goal, model::guards_and_goals),
    ("graphs", model::graph, model::graphs),
    ("firmware", rig::firmware, rig::replies),
    ("mjpeg", rig::mjpeg, rig::streams),
    ("vnc", rig::vnc, rig::sessions),
    ("console", rig::console, rig::dialogues),
    ("answers", rig::answer, rig::answers),
    ("sound", rig::sound, rig::sounds),
];

/// With no name, it lists them all and ends.
static CHOSEN: LazyLock<Target> = LazyLock::new(|| {
    let Ok(name) = std::env::var("FUZZ_TARGET") else {
        TARGETS.iter().for_each(|(name, ..)| println!("{name}"));
        std::process::exit(0);
    };
    TARGETS.into_iter().find(|(known, ..)| *known == name).expect("FUZZ_TARGET names no target")
});

/// libFuzzer brings `main`, and calls this before it reads its corpus.
#[unsafe(no_mangle)]
extern "C" fn LLVMFuzzerInitialize(_count: *const c_int, _arguments: *const c_void) -> c_int {
    let (.., seeds) = *CHOSEN;
    let Some(corpus) = std::env::var_os("FUZZ_CORPUS") else { return 0 };
    for (number, seed) in seeds().into_iter().enumerate() {
        std::fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).expect("FUZZ_CORPUS is no folder");
    }
    0
}

/// A panic cannot leave this function, so it aborts, which libFuzzer takes for a finding.
#[unsafe(no_mangle)]
unsafe extern "C" fn LLVMFuzzerTestOneInput(input: *const u8, length: usize) -> c_int {
    // SAFETY: libFuzzer lends that many bytes for the call, at an address that is never null.
    CHOSEN.1(unsafe { std::slice::from_raw_parts(input, length) });
    0
}
