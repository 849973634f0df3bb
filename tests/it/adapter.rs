//! `adapter`, with a mock of TEMA's engine on this machine's loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::example::Example;
use crate::support::{Project, Ran};

/// The engine answers each GET with the next line, and then with BYE. Gives all else that it heard.
fn served(project: &Project, options: &str, answers: &[&str]) -> (Ran, Vec<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let mut answers = answers.iter().map(ToString::to_string).collect::<Vec<_>>().into_iter();
    let engine = std::thread::spawn(move || {
        let (mut stream, mut heard) = (listener.accept().unwrap().0, Vec::new());
        for line in BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok) {
            let answer = if line == "GET" { answers.next().unwrap_or("BYE".into()) } else { "ACK".into() };
            _ = stream.write_all(format!("{answer}\n").as_bytes());
            heard.extend(Some(line).filter(|line| line != "GET"));
        }
        heard
    });
    let ran = project.tapsheet(&format!("adapter {address} --out out {options}"));
    assert_ne!(ran.code, 2, "{ran:?}");
    (ran, engine.join().unwrap())
}

#[test]
fn keywords_tap_type_verify_and_launch_on_both_phones() {
    let project = Example::new("").0;
    let keywords = [
        ("kw_LaunchApp 'Calculator'", true),
        ("TapCoordinate 69,372,2", true),
        ("kw_VerifyText '77', Calculator.Display", true),
        ("WaitText '78', 0.5", false),
        ("LaunchApp 'Browser'", true),
        ("WaitText 'Go'", true),
        ("TapObject Browser.Address", true),
        ("Type 'tea, milk'", true),
        ("VerifyText partial:'mil', Address", true),
        ("SetTarget 'B'", true),
        ("Delay 0.1", true),
        ("TapObject 'Settings'", true),
        ("WaitObject 'Flight mode', 3", true),
    ];
    let answers = keywords.map(|(keyword, _)| format!("ACK {keyword}"));
    let (ran, heard) = served(&project, "", &answers.each_ref().map(String::as_str));
    let results = keywords.map(|(_, result)| if result { "PUT TRUE" } else { "PUT FALSE" });
    assert_eq!(heard, [&["HELO"], &results[..], &["ACK"]].concat(), "{ran:?}");
    assert!(!ran.exits(0).stdout.contains("tea"), "what is typed may be a password");
    assert!(!project.read("out/journal.jsonl").contains("tea, milk"));
}

#[test]
fn keywords_take_their_arguments_in_the_order_of_temas_own_adapter() {
    let project = Example::new("").0;
    let keywords = [
        "LaunchApp 'appmenu:Calculator'",
        "TapObject 2,'7'",
        "WaitText '77',15,Calculator.Display",
        "VerifyText <NoUpdate> '77',root",
        "PressKey home,2",
        "WaitObject 3,'Settings'",
        "WaitObject ,'Settings'",
        "LongTapObject 2,'Settings'",
        "Drag 240,600 --> 'Flight mode'",
        "LongPressKey back,1",
    ];
    let answers = keywords.map(|keyword| format!("ACK {keyword}"));
    let (ran, heard) = served(&project, "", &answers.each_ref().map(String::as_str));
    assert_eq!(heard, [&["HELO"], &["PUT TRUE"; 10][..], &["ACK"]].concat(), "{ran:?}");
    let steps = project.events("out", "step");
    assert!(steps[7]["seconds"].as_f64() > Some(2.0), "the long tap lasts as long as it says");
}

#[test]
fn a_mismatch_fails_and_keeps_the_screen() {
    let project = Example::new("").0;
    let (ran, heard) = served(
        &project,
        "--launch Home.Phone,Phone.Keys",
        &["ACK LaunchApp '42'", "ACK VerifyText '42', Phone.Number", "ACK IsTrue no", "ERR"],
    );
    assert_eq!(heard, ["HELO", "PUT TRUE", "PUT TRUE", "PUT FALSE", "ACK"]);
    ran.exits(1).says("does not allow the last answer");
    let steps = project.events("out", "step");
    let answers: Vec<_> = steps.iter().map(|step| step["seen"].as_str().unwrap_or("-")).collect();
    assert_eq!(answers, ["TRUE", "TRUE", "FALSE", "-"]);
    assert!(project.path(&format!("out/{}", steps[3]["screen"].as_str().unwrap())).is_file());
    assert!(project.read("out/junit.xml").contains("<failure") && project.read("out/robot.log").contains("> G"));
}

#[test]
fn what_cannot_be_carried_out_is_never_answered_with_false() {
    let project = Example::new("").0;
    for (keyword, why) in [
        ("VerifyTxt 'a'", "did you mean \"VerifyText\"?"),
        ("TapCoordinate 5000,1", "not on the screen"),
        ("LaunchApp 'com.android.mms.Inbox'", "cannot start the activity"),
    ] {
        let (ran, heard) = served(&project, "", &[&format!("ACK {keyword}")]);
        assert!(heard.len() == 3 && heard[1].starts_with("LOG tapsheet stops") && heard[2] == "BYE", "{heard:?}");
        ran.exits(3).says(why);
    }
}
