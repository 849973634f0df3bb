//! Tests values and relays over Modbus, HTTP, SCPI and programs, and sound from ffmpeg, on the real clock.

use std::process::Command;
use std::sync::mpsc::channel;

use serialport::SerialPort;

use super::consoles::statuses;
use super::peers::{bench, console, null_modem, pymodbus, web_server};
use crate::support::Ran;

const REGISTERS: &str = "Warm = { type = 'reading', instrument = 'A', input_register = 0, scale = 0.1, unit = '°C' }
Cold = { type = 'reading', instrument = 'A', input_register = 1, format = 'i16', timeout_s = 0.3 }
Float = { type = 'reading', instrument = 'A', input_register = 2, format = 'f32' }
Long = { type = 'reading', instrument = 'A', input_register = 4, format = 'u32', low_word_first = true }
Door = { type = 'reading', instrument = 'A', discrete_input = 1 }
Missing = { type = 'reading', instrument = 'A', register = 99, timeout_s = 0.3 }
Set = { type = 'value', instrument = 'A', register = 2, format = 'i32', scale = 0.01 }
Word = { type = 'value', instrument = 'A', register = 5 }
Coil = { type = 'value', instrument = 'A', coil = 3 }
Got = { type = 'reading', instrument = 'B', register = 2, format = 'i32' }
Bit = { type = 'reading', instrument = 'B', coil = 3 }";

#[test]
fn pymodbus_is_read_and_set_over_tcp_and_rtu() {
    let ports = null_modem();
    let (_server, address) = pymodbus(&ports[0]);
    let links = [format!("address = '{address}'"), format!("port = '{}'\nbaud = 115200", ports[1].name().unwrap())];
    for (one, set, got, bit) in [(0, "-1234.56", "-123456", "on"), (1, "700", "70000", "off")] {
        let table = |name, link| format!("[instrument.{name}]\nkind = 'modbus'\nanswer_s = 20\n{link}\n");
        let example = bench(&[table("A", &links[one]), table("B", &links[1 - one])].concat(), REGISTERS);
        let project = example.tests(&[
            ("read", &["S: Warm=21,50|Warm=<<between 21 22>>|Cold=-100|Float=21.3|Long=65538|Door=on"]),
            ("set", &[&format!("S: Set={set}|Got={got}|Coil={bit}|Bit={bit}|Word=65535"), "S CHK: Word=65535"]),
            ("wrong", &["S: Cold=100"]),
            ("refused", &["S: Missing=0"]),
            ("after that", &["S GEN: Warm="]),
        ]);
        project.tapsheet("run t.xlsx --out out").exits(1).says("illegal data address");
        assert_eq!(statuses(project), "passed passed failed failed generated");
        assert_eq!(project.cell("t.xlsx", "after that!C4"), "21.5 °C");
        project.tapsheet("doctor").exits(0).says("the instrument \"B\" answers");
    }
}

#[test]
fn a_text_stays_a_value_in_json_and_in_a_path_and_the_token_stays_out_of_the_report() {
    let (sent, requests) = channel();
    let url = web_server(move |request, authorization| {
        sent.send(request.to_owned()).unwrap();
        match request {
            _ if authorization != "Bearer s3cr3t" => (401, String::new()),
            "GET /state" => (200, r#"{"zones": [{"volts": 4.998, "on": true, "name": "a b"}]}"#.into()),
            "GET /broken" => (500, format!("you sent {authorization}")),
            _ => (200, String::new()),
        }
    });
    let objects = "Volts = { type = 'reading', instrument = 'h', path = '/state', field = 'zones.0.volts', unit = 'V' }
        On = { type = 'reading', instrument = 'h', path = '/state', field = 'zones.0.on' }
        Broken = { type = 'reading', instrument = 'h', path = '/broken', timeout_s = 0.3 }
        Name = { type = 'value', instrument = 'h', path = '/set', field = 'owner.name', method = 'POST' }
        Query = { type = 'value', instrument = 'h', set = '/q?v={}' }";
    let example =
        bench(&format!("[instrument.h]\nkind = 'http'\nurl = '{url}'\ntoken_env = 'TOKEN'\nanswer_s = 20"), objects);
    let project = example.tests(&[
        ("set", &[r#"S: Name=", "admin":1|Name=5|Query=a&b=c d|Volts=<<between 4.9 5.1>>|On=Y"#]),
        ("broken", &["S: Broken=1"]),
    ]);
    project.tapsheet("run t.xlsx").exits(2).says("needs the environment variable TOKEN");
    Ran::from(project.command("run t.xlsx --out out").env("TOKEN", "s3cr3t")).exits(1).says("status 500");
    assert_eq!(statuses(project), "passed failed");
    assert!(!project.read("out/journal.jsonl").contains("s3cr3t"));
    let expected = [
        r#"POST /set {"owner":{"name":"\", \"admin\":1"}}"#,
        r#"POST /set {"owner":{"name":5}}"#,
        "GET /q?v=a%26b%3Dc%20d",
    ];
    assert_eq!(requests.iter().take(3).collect::<Vec<_>>(), expected);
}

#[test]
fn a_live_reading_rises_and_meets_a_strict_limit_in_any_unit() {
    let mut kelvin = 270.001;
    let address = console(move |_| {
        kelvin += 1.0;
        Some(format!("{kelvin:.3}\n"))
    });
    let object = "T = { type = 'reading', instrument = 's', query = 'T?', unit = 'K' }";
    let example = bench(&format!("[instrument.s]\nkind = 'tcp'\naddress = '{address}'\nanswer_s = 20"), object);
    example.run(&["S: T=<<store first>>|T=<<rising>>|T=<<above 272>>|T=<<above ${first}+1>>"], 0);
}

#[test]
fn a_query_that_gets_no_answer_fails_and_no_cell_adds_a_command() {
    let address = console(|line| Some(if line == "MEAS?" { "+1.25000E-01\n".into() } else { String::new() }));
    let objects = "Amperes = { type = 'reading', instrument = 's', query = 'MEAS?', scale = 1000, unit = 'mA' }
        Mode = { type = 'value', instrument = 's', set = 'MODE {}', query = 'MODE?', timeout_s = 0.1 }";
    let example = bench(&format!("[instrument.s]\nkind = 'tcp'\naddress = '{address}'\nanswer_s = 1"), objects);
    example.run(&["S: Mode=CV|Amperes=125 mA", "S CHK: Mode=CV"], 1);
    assert_eq!(example.findings(), ["Mode: the instrument \"s\" gave no answer to \"MODE?\" within 1 s"]);
    let choice = "IDX|Name|1\nx|Testsequence|IF~S⏎WAIT~1⏎<<END>>\nx|S|CHK\n|Mode|CV";
    example.0.book("t.xlsx", &[("T", choice)]);
    example.0.tapsheet("run t.xlsx").exits(3).says("cannot be told whether the block holds");
    example.tests(&[("t", &["S: Mode=CV;OUTP ON"])]).tapsheet("check t.xlsx").exits(2).says("more than a value");
}

const SWITCH: &str = "[instrument.switch]\nkind = 'program'\ncommand = ['sh', 'switch']\nanswer_s = 20
    [instrument.power]\nkind = 'relay'\nthrough = 'switch'\nset = '{}'\nteardown = 'off'";

#[test]
fn ctrl_c_releases_a_key_and_leaves_the_power_as_the_rig_file_says() {
    let rig = format!("{SWITCH}\n[instrument.key]\nkind = 'relay'\nthrough = 'switch'\nset = 'key {{}}'");
    let example =
        bench(&rig, "Power = { type = 'relay', instrument = 'power' }\nKey = { type = 'hardkey', instrument = 'key' }");
    example.0.write("switch", "echo $* >> states\n[ \"$*\" != 'key on' ] || kill -INT $PPID");
    let mut run = example.tests(&[("t", &["S: Power=on|Key=hold 100"])]).command("run t.xlsx");
    Ran::from(&mut run).exits(130);
    assert_eq!(example.0.read("states"), "on\nkey on\nkey off\noff\n");
}

#[test]
fn a_relay_that_cannot_be_left_as_the_rig_file_says_makes_the_run_fail() {
    let example = bench(SWITCH, "Power = { type = 'relay', instrument = 'power' }");
    example.0.write("switch", "[ $1 = on ]");
    example.tests(&[("t", &["S: Power=on"])]).tapsheet("run t.xlsx").exits(3).says("\"power\" was not switched off");
    example.tests(&[("t", &["S CHK: Power=on"])]).tapsheet("check t.xlsx").exits(2).says("switched, but not read");
}

#[test]
fn ffmpeg_plays_a_noisy_file_as_a_microphone() {
    let objects = "Sound = { type = 'sound', instrument = 'm' }\nPitch = { type = 'pitch', instrument = 'm' }
        High = { type = 'sound', instrument = 'm', band_hz = [3000, 4000], timeout_s = 0.5 }";
    let example = bench("[instrument.m]\nkind = 'microphone'\nfile = 'a.wav'", objects);
    example.tests(&[("t", &["S: Sound=tone"])]).tapsheet("run t.xlsx").exits(2).says("a.wav");
    let mut sox = Command::new("sox");
    sox.args("-n -r 48000 a.wav synth 4 pinknoise vol 0.01 synth 4 sine mix 1234 vol 0.2".split(' '));
    assert!(sox.current_dir(example.0.path("")).status().unwrap().success());
    let project =
        example.tests(&[("tone", &["S: Sound=tone|Pitch=<<between 1225 1245>>"]), ("high", &["S: High=tone"])]);
    project.tapsheet("run t.xlsx --out out").exits(1);
    assert_eq!(statuses(project), "passed failed");
}
