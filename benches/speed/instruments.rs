//! Times each instrument against the peers of the tests, on the real clock, and the oven on the simulated one.

use std::process::Command;

use serialport::SerialPort;

use crate::example::Example;
use crate::it::instruments::peers::{bench, console, null_modem, pymodbus, shell, web_server};
use crate::meter::{Cost, cost};
use crate::table::Table;

const ASK: &str = "Send = { type = 'send', instrument = 'i' }\nReply = { type = 'reply', instrument = 'i' }";

/// Runs one test that has the same cells so many times. `instrument` is the inside of the table of `i`.
fn repeated(instrument: &str, objects: &str, cells: &str, count: usize) -> Cost {
    let (example, block) = (bench(&format!("[instrument.i]\n{instrument}"), objects), format!("S: {cells}"));
    cost(example.tests(&[("t", &vec![block.as_str(); count])]), "run t.xlsx", 0)
}

fn readings(instrument: &str, place: &str, expected: &str, count: usize) -> Cost {
    let object = format!("R = {{ type = 'reading', instrument = 'i', {place} }}");
    repeated(instrument, &object, &format!("R={expected}"), count)
}

pub fn rows(table: &Table) {
    consoles(table);
    values(table);
    table.tenfold("instrument: relay, through a program", 20, "switching", |_, count| {
        let relay = "kind = 'relay'\nthrough = 'p'\nset = '{}'\n[instrument.p]\nkind = 'program'\ncommand = ['true']";
        repeated(relay, "R = { type = 'relay', instrument = 'i' }", "R=on", count)
    });
    table.tenfold("instrument: microphone, a noisy file through ffmpeg", 1, "second", |Example(folder), seconds| {
        let mut sox = Command::new("sox");
        sox.args("-n -r 48000 a.wav synth 4 pinknoise vol 0.002".split(' '))
            .current_dir(folder.path(""))
            .status()
            .unwrap();
        let object = format!("S = {{ type = 'sound', instrument = 'i', pause_s = {seconds} }}");
        repeated(&format!("kind = 'microphone'\nfile = '{}'", folder.path("a.wav").display()), &object, "S=silence", 1)
    });
    table.once("instrument: the simulated oven", "5 tests", |Example(project)| {
        cost(&project, "run workbooks/oven.xlsx --rig rigs/oven.toml", 0)
    });
}

fn consoles(table: &Table) {
    table.tenfold("instrument: console, bash on a serial port", 20, "command", |_, count| {
        let ports = null_modem();
        let _shell = shell(&ports[0]);
        repeated(
            &format!("kind = 'serial'\nport = '{}'", ports[1].name().unwrap()),
            ASK,
            "Send=echo hi|Reply=hi",
            count,
        )
    });
    table.tenfold("instrument: console, a long log over TCP", 4000, "line", |_, lines| {
        let address = console(move |_| Some(format!("{}done\n", "I (1234) sensor: 21.5 degrees\n".repeat(lines))));
        repeated(&format!("kind = 'tcp'\naddress = '{address}'\nfail_on = ['PANIC']"), ASK, "Send=log|Reply=done", 1)
    });
}

fn values(table: &Table) {
    table.tenfold("instrument: SCPI over TCP", 100, "reading", |_, count| {
        let address = console(|_| Some("+2.15E+01\n".into()));
        readings(&format!("kind = 'tcp'\naddress = '{address}'"), "query = 'MEAS?'", "21.5", count)
    });
    table.tenfold("instrument: HTTP", 100, "reading", |_, count| {
        let url = web_server(|_, _| (200, r#"{"celsius": 21.5}"#.into()));
        readings(&format!("kind = 'http'\nurl = '{url}'"), "path = '/', field = 'celsius'", "21.5", count)
    });
    for protocol in ["TCP", "RTU"] {
        table.tenfold(&format!("instrument: Modbus {protocol}, pymodbus"), 100, "reading", |_, count| {
            let ports = null_modem();
            let (_server, address) = pymodbus(&ports[0]);
            let serial = format!("port = '{}'\nbaud = 115200", ports[1].name().unwrap());
            let link = if protocol == "TCP" { format!("address = '{address}'") } else { serial };
            readings(&format!("kind = 'modbus'\n{link}"), "input_register = 0", "215", count)
        });
    }
}
