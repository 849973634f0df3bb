//! Runs many calculator tests on the simulated rig. Some expected values are wrong, and faults come at random moments.
//!
//! `make test` runs a short one. `make night` runs 20,000 steps and prints its figures.

use std::process::Stdio;
use std::time::Duration;

use crate::example::Example;

const SUMS_A_TEST: usize = 5;
/// Somewhat less than a sum takes on the simulated clock, so that every fault falls within the run.
const SECONDS_A_SUM: f64 = 2.0;

/// Writes the workbook, and says of each test whether all its expectations are right.
fn write_sums(example: &Example, tests: usize, rng: &mut fastrand::Rng) -> Vec<bool> {
    let mut rows = vec!["IDX|Name".to_string(), "x|Testsequence".into(), "x|Sums".into()];
    rows.extend((0..SUMS_A_TEST).flat_map(|_| ["|Clear", "|Keys", "|Display"]).map(String::from));
    let test = |name: usize| {
        let wrong = (rng.u8(..8) == 0).then(|| rng.usize(..SUMS_A_TEST));
        let mut column = vec![name.to_string(), "Sums".into(), String::new()];
        for sum in 0..SUMS_A_TEST {
            let (a, b) = (rng.i32(1..100), rng.i32(100..999));
            // The lost sign, what shows before `=`, or one too many.
            let expected = if wrong == Some(sum) { [b - a, b, a - b + 1][rng.usize(..3)] } else { a - b };
            column.extend(["Y".into(), format!("{a}-{b}="), expected.to_string()]);
        }
        rows.iter_mut().zip(column).for_each(|(row, cell)| row.push_str(&format!("|{cell}")));
        wrong.is_none()
    };
    let right = (0..tests).map(test).collect();
    example.0.book("t.xlsx", &[("Night", &rows.join("\n"))]);
    right
}

/// The memory that a process holds, in kilobytes, where the system tells.
fn resident(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split("VmRSS:").nth(1)?.split_whitespace().next()?.parse().ok()
}

fn bytes_in(folder: &std::path::Path) -> u64 {
    let size = |entry: std::fs::DirEntry| {
        if entry.path().is_dir() { bytes_in(&entry.path()) } else { entry.metadata().unwrap().len() }
    };
    std::fs::read_dir(folder).unwrap().flatten().map(size).sum()
}

fn night(steps: usize, faults: usize, seed: u64) -> Vec<u64> {
    let (mut rng, tests) = (fastrand::Rng::with_seed(seed), steps.div_ceil(3 * SUMS_A_TEST));
    let kinds = ["unplug", "nudge:2", "freeze-camera", "drift:2", "reset"].into_iter().cycle();
    let apart = (tests * SUMS_A_TEST) as f64 * SECONDS_A_SUM / faults as f64;
    let fault = |(index, kind)| format!("{kind}@{:.2}", 15.0 + (index as f64 + rng.f64() * 0.8) * apart);
    let planted: Vec<String> = kinds.take(faults).enumerate().map(fault).collect();
    let example = Example::new(&format!("seed = {seed}\nfaults = {planted:?}"));
    let right = write_sums(&example, tests, &mut rng);
    let project = &example.0;
    // The calculator's objects, with no text to await and no pop-up to look for.
    let map = project.read("gui-maps/phone.toml").replace("screen.Calculator.objects", "screen.Sums.objects");
    project.write(
        "gui-maps/phone.toml",
        [&map[..map.find("[popup.").unwrap()], &map[map.find("[keyboard.").unwrap()..]].concat(),
    );
    project.book(
        "open.xlsx",
        &[("Open", "IDX|Name|open\nx|Testsequence|Home\nx|Home\n|Calculator|Y"), ("Suite", "table\n#Open\nt.xlsx")],
    );

    let log = std::fs::File::create(project.path("log")).unwrap();
    let mut run = project.command("run open.xlsx --out out").stdout(Stdio::null()).stderr(log).spawn().unwrap();
    let mut memory = Vec::new();
    while run.try_wait().unwrap().is_none() {
        memory.extend(resident(run.id()));
        std::thread::sleep(Duration::from_millis(100));
    }

    assert!(!project.read("log").contains("the simulated robot"), "{}", project.read("log"));
    let ended = project.events("out", "test-ended");
    let statuses: Vec<&str> = ended[1..].iter().map(|test| test["status"].as_str().unwrap()).collect();
    assert_eq!(statuses.len(), tests);
    for (test, (status, right)) in statuses.iter().zip(&right).enumerate() {
        assert_ne!(*status, if *right { "failed" } else { "passed" }, "test {test}: {}", ended[test + 1]);
    }
    let count = |status: &str| statuses.iter().filter(|seen| **seen == status).count();
    assert!(count("failed") > 0, "no wrong sum was reached");
    let lost = tests - count("passed") - count("failed");
    assert!(lost <= faults, "{lost} tests lost to {faults} faults, {} unreadable", count("unreadable"));
    let folder = bytes_in(&project.path("out"));
    assert!(folder < 200_000_000, "{folder} bytes");
    println!(
        "{} steps in {:.1} simulated hours: {} passed, {} failed rightly, {} unreadable, {} lost to {faults} faults, {} recoveries; {} MB of reports",
        project.events("out", "step").len(),
        ended[tests]["at"].as_f64().unwrap() / 3600.0,
        count("passed"),
        count("failed"),
        count("unreadable"),
        count("error"),
        project.events("out", "recovered").len(),
        folder / 1_000_000,
    );
    memory
}

#[test]
fn each_fault_costs_at_most_one_test_and_no_verdict_is_false() {
    night(300, 5, 3);
}

#[test]
#[ignore = "takes minutes; `make night` runs it"]
fn a_whole_night_keeps_its_memory_flat() {
    let memory = night(22_000, 50, 2);
    // Before the reports are written, at the very end.
    if let (Some(early), Some(late)) = (memory.get(memory.len() / 5), memory.get(memory.len() * 9 / 10)) {
        println!("memory: {} MB after a fifth of the night, {} MB near its end", early / 1000, late / 1000);
        assert!(*late < early + early / 10);
    }
}
