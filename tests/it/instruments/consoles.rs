//! Tests consoles, the device's log and the output of a `CALL`, on the real clock.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serialport::SerialPort;

use super::peers::{bench, console, null_modem, server, shell};
use crate::example::Example;
use crate::mocks::free_port;
use crate::support::{Project, Ran};

const OBJECTS: &str = r"Send = { type = 'send', instrument = 'c' }
Password = { type = 'send', instrument = 'c', secret = true }
Reply = { type = 'reply', instrument = 'c' }
Soon = { type = 'reply', instrument = 'c', timeout_s = 0.5 }
Number = { type = 'reply', instrument = 'c', pattern = '^n=(\d+)$' }
Token = { type = 'reply', instrument = 'c', pattern = '^token (.*)', secret = true }";

fn over_tcp(address: &str, more: &str) -> Example {
    bench(&format!("[instrument.c]\nkind = 'tcp'\naddress = '{address}'\n{more}"), OBJECTS)
}

pub fn statuses(project: &Project) -> String {
    let ended = project.events("out", "test-ended");
    ended.iter().map(|test| test["status"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_real_shell_answers_and_neither_its_echo_nor_an_old_line_is_a_reply() {
    let ports = null_modem();
    let _shell = shell(&ports[0]);
    let example = bench(&format!("[instrument.c]\nkind = 'serial'\nport = '{}'", ports[1].name().unwrap()), OBJECTS);
    let long = format!("S: Send=test -e /{} && echo FOUND|Soon=<<contains FOUND>>", "missing/".repeat(20));
    let project = example.tests(&[
        ("sum", &["S: Send=echo n=$((6*7))|Number=<<store n>>|Send=echo \"<${n}>\" é|Reply=<42> é|Reply=<<not 43>>"]),
        ("colour", &[r"S: Send=printf '\e[31mred\e[0m\n'|Reply=red|Send=read -p 'Sure? ' it|Reply=Sure?|Send=y"]),
        ("echo", &["S: Send=true hello|Soon=<<contains hello>>"]),
        ("long echo", &[&long]),
        ("old", &["S: Send=echo one|Reply=one|Send=echo two|Soon=one"]),
    ]);
    for _ in 0..2 {
        project.tapsheet("run t.xlsx --out out").exits(1);
        assert_eq!(statuses(project), "passed passed failed failed failed", "{}", project.read("out/device.log"));
    }
    assert!(project.read("out/device.log").contains("c > echo one\n"));
    project.tapsheet("doctor").exits(0).says("the instrument \"c\" is connected");
}

#[test]
fn a_late_prompt_is_no_part_of_the_next_reply() {
    let address = server(|mut client| {
        _ = client.write_all(b"> ");
        for line in BufReader::new(client.try_clone().unwrap()).lines().map_while(Result::ok) {
            _ = client.write_all(format!("got {line}\n").as_bytes());
            std::thread::sleep(Duration::from_millis(150));
            _ = client.write_all(b"> ");
        }
    });
    over_tcp(&address, "").run(&["S: Reply=>|Send=a|Reply=got a|Send=b|Reply=got b|Send=c|Reply=got c"], 0);
}

#[test]
fn a_silent_serial_port_proves_no_absence() {
    let ports = null_modem();
    let example = bench(&format!("[instrument.c]\nkind = 'serial'\nport = '{}'", ports[1].name().unwrap()), OBJECTS);
    example.run(&["S: Send=hello|Soon=<<not <<contains error>>>>"], 3);
    assert_eq!(statuses(&example.0), "unreadable");
}

#[test]
fn a_dead_link_is_refused_at_the_start_and_recovered_later() {
    let example = over_tcp(&format!("127.0.0.1:{}", free_port()), "");
    example.tests(&[("t", &["S: Send=a"])]).tapsheet("run t.xlsx").exits(2).says("\"c\" cannot be reached");

    let example = over_tcp(&console(|line| (line != "quit").then(|| format!("got {line}\n"))), "");
    let project = example.tests(&[("lost", &["S: Send=quit|Reply=got quit"]), ("back", &["S: Send=a|Reply=got a"])]);
    project.tapsheet("run t.xlsx --out out").exits(3).says("is no longer connected");
    assert_eq!(statuses(project), "error passed");
}

#[test]
fn a_console_that_restarts_with_the_device_is_awaited() {
    let mut boots = 0;
    let address = server(move |mut client| {
        boots += 1;
        writeln!(client, "boot {boots}").unwrap();
        _ = std::io::Read::read(&mut client, &mut [0; 64]);
    });
    over_tcp(&address, "restarts = true")
        .run(&["S: Reply=boot 1|Send=reboot|Reply=boot 2|Send=reboot|Reply=boot 3"], 0);
}

#[test]
fn a_run_that_could_never_have_heard_a_panic_is_not_good() {
    let example = over_tcp(&format!("127.0.0.1:{}", free_port()), "restarts = true\nfail_on = ['PANIC']");
    example.tests(&[("t", &["WAIT~0.1"])]).tapsheet("run t.xlsx").exits(3).says("was never connected");
}

#[test]
fn endless_binary_output_hides_no_panic_and_keeps_the_report_small() {
    let address = server(|mut client| {
        let noise: Vec<u8> = (0..50_000).map(|_| fastrand::u8(..)).collect();
        _ = client.write_all(b"\nKernel panic\n");
        while client.write_all(&noise).is_ok() {}
    });
    let example = over_tcp(&address, "fail_on = ['^Kernel panic']");
    example.run(&["WAIT~1", "S: Soon=never"], 1);
    assert_eq!(example.findings()[0], "c: Kernel panic");
    assert!(example.0.read("out/journal.jsonl").len() < 100_000);
}

#[test]
fn a_secret_is_in_no_log_in_whatever_form_the_device_repeats_it() {
    let answer = |line: &str| match line {
        "new" => Some("token t0k3n\n".into()),
        _ => Some(format!("backwards {}\nok\n", line.chars().rev().collect::<String>())),
    };
    let example = over_tcp(&console(answer), "");
    example.run(
        &[
            "S: Password=hunter22|Reply=ok|Send=new|Token=<<store t>>",
            "WAIT~0.5",
            "S: Send=abc|Reply=backwards cba|Soon=no",
        ],
        1,
    );
    assert_eq!(example.findings(), ["Soon: ok"]);
    let recorded = ["out/device.log", "out/journal.jsonl"].map(|file| example.0.read(file)).concat();
    assert!(["hunter22", "22retnuh", "t0k3n"].iter().all(|secret| !recorded.contains(secret)), "{recorded}");
    example.run(&["S: Password=hunter22|Reply=<<not <<contains backwards>>>>"], 1);
    assert_eq!(example.findings(), ["Reply: (secret)"]);
}

#[test]
fn androids_log_is_a_console_that_takes_no_lines() {
    let example = bench(
        "[instrument.c]\nkind = 'logcat'\nserial = 'e1'\nfilter = ['App:I']\n[commands]\ngo = ['touch', 'go']",
        OBJECTS,
    );
    let adb = "#!/bin/sh\necho 'I/App: old'\nuntil [ -e go ]; do sleep 0.05; done\necho \"I/App: $*\"\nexec sleep 60";
    example.0.write("bin/adb", adb);
    std::fs::set_permissions(example.0.path("bin/adb"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", example.0.path("bin").display(), std::env::var("PATH").unwrap());
    let project = example.tests(&[("t", &["CALL~go", "S: Reply=I/App: -s e1 logcat -v tag -T 1 App:I"])]);
    Ran::from(project.command("run t.xlsx").env("PATH", path)).exits(0);
    example.tests(&[("t", &["S: Send=a"])]).tapsheet("check t.xlsx").exits(2).says("is Android's log");
}

#[test]
fn the_output_of_a_call_is_checked_and_stored_within_its_test() {
    let objects = r"Said = { type = 'output' }
        Size = { type = 'output', pattern = 'size (\d+)' }";
    let example = bench("[commands]\nsay = ['printf', '%s\\n']\ncount = ['seq', '900000']", objects);
    let project = example.tests(&[
        ("store", &["CALL~say~size 42~done", "S: Size=<<store n>>|Said=done", "CALL~say~n is ${n}", "S: Said=n is 42"]),
        ("wrong", &["CALL~say~size 42", "S: Size=<<min 43>>"]),
        ("too much", &["CALL~count", "S: Said=900000|Said=<<not 1>>"]),
        ("no call", &["S: Said=900000"]),
    ]);
    project.tapsheet("run t.xlsx --out out").says("no CALL has run");
    assert_eq!(statuses(project), "passed failed unreadable error");
}
