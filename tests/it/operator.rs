//! The questions that a run asks at a terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Command, Stdio};

use crate::running::{RIGHT, WRONG, cells, project, results, table};
use crate::support::{Project, Ran};

/// Runs a command at a terminal. Whenever it shows the next text of the dialogue, the line that goes with it is typed.
fn converse(project: &Project, arguments: &str, dialogue: &[(&str, &str)]) -> Ran {
    converse_with(project.command(arguments), dialogue)
}

pub fn converse_with(mut command: Command, dialogue: &[(&str, &str)]) -> Ran {
    let pty = nix::pty::openpty(None, None).unwrap();
    let side = || Stdio::from(pty.slave.try_clone().unwrap());
    let mut child = command.env_remove("CI").stdin(side()).stdout(side()).stderr(side()).spawn().unwrap();
    let (mut keyboard, screen) = (File::from(pty.master.try_clone().unwrap()), File::from(pty.master));
    drop((pty.slave, command));
    let (mut shown, mut dialogue) = (Vec::new(), dialogue.iter().peekable());
    let (sender, bytes) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        std::io::BufReader::new(screen).bytes().map_while(Result::ok).try_for_each(|byte| sender.send(byte))
    });
    while let Ok(byte) = bytes.recv_timeout(std::time::Duration::from_secs(120)) {
        shown.push(byte);
        if let Some((_, answer)) = dialogue.next_if(|(question, _)| shown.ends_with(question.as_bytes())) {
            writeln!(keyboard, "{answer}").unwrap();
        }
    }
    // It has ended, unless it waits for an answer that the dialogue does not have.
    let patience = std::time::Instant::now() + std::time::Duration::from_secs(5);
    while child.try_wait().unwrap().is_none() && std::time::Instant::now() < patience {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    _ = child.kill();
    let stdout = String::from_utf8_lossy(&shown).into();
    assert_eq!(dialogue.next(), None, "never asked in\n{stdout}");
    Ran { code: child.wait().unwrap().code().unwrap_or(-1), stdout, stderr: String::new() }
}

#[test]
fn stepping_says_what_comes_and_what_was_seen_and_quitting_presses_no_more() {
    let project = project(&[("T", &table(&[RIGHT, WRONG]))]);
    let dialogue = [
        ("Test right, T!C4  set Calculator: Y", "what?"),
        ("(q)uit? [s]", "t"),
        ("Test wrong, T!C4", ""),
        ("T!C7  set Clear", "s"),
        ("T!F8  set Keys: 7*6=", ""),
        ("T!F10  check Display: 43", ""),
        ("saw \"42\"\r\nTest wrong, T!F11", "q"),
    ];
    converse(&project, "run a.xlsx --out out --step", &dialogue).exits(130);
    assert_eq!(cells(&project, 1), "C4 C7 F8 F10");
    assert_eq!(results(&project), ["right passed", "wrong failed"]);
    project.tapsheet("run a.xlsx --step").exits(2).says("need an operator");
}

#[test]
fn a_failure_pauses_before_the_teardown_and_the_operator_may_end_the_run() {
    let project = project(&[("T", &table(&[WRONG, RIGHT]))]);
    converse(&project, "run a.xlsx --out out --pause-on-failure", &[("left as it is", "q")]).exits(1).says("1 not run");
    assert_eq!(cells(&project, 0), "C4 C7 E8 E10 E11 D5");
    converse(&project, "run a.xlsx --out out --on-fail ask --tests wrong", &[("(a)ll? [t]", "c")]).exits(1);
    assert_eq!(cells(&project, 0), "C4 C7 E8 E10 E11 E12 D5");
}

#[test]
fn a_suite_asks_once_for_all_rigs_and_a_pause_waits() {
    let tests = "IDX|Name|one|two\nx|Testsequence|<<PAUSE>>|WAIT~1";
    let project = project(&[("S", "run?|table|testset\nY|#T|one\n?Y|#T|two"), ("T", tests)]);
    let dialogue = [("[Y]", "n"), ("Press Enter to go on:", "")];
    converse(&project, "run a.xlsx --out out --rig sim --rig sim", &dialogue).exits(0);
    assert_eq!(results(&project), ["one passed"]);
}
