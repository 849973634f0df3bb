//! Tests how the Grbl driver connects to controllers that behave unlike an Arduino.

use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::time::Duration;

use super::Grbl;
use crate::base::{Clock, Interrupt};
use crate::rig::config::{RigFile, RobotEntry};
use crate::rig::hardware::Hardware;
use crate::rig::robot::Robot;
use crate::rig::robot::safety_stop::is_safety_stop;
use crate::rig::robot::serial_link::{SerialLink, opener};
use crate::rig::simulated;
use crate::rig::tests::hardware;
use crate::sim::{Bench, Fault};

/// A driver on a bench where another program has just sent these lines to a homed robot, and ended.
fn after_another_program(firmware: &str, lines: &str) -> (Grbl, Bench) {
    let Hardware { bench, file, clock, .. } = hardware(&format!("firmware = '{firmware}'"), |_| 250);
    let (bench, entry) = (bench.unwrap(), file.robot.unwrap());
    let driver = || Grbl::new(SerialLink::new(&entry, simulated::port(&bench), clock.clone()), Interrupt::default());
    let mut other = driver();
    other.connect().and_then(|_| other.home()).and_then(|_| other.link.send(lines.as_bytes())).unwrap();
    (driver(), bench)
}

#[test]
fn a_grblhal_that_greets_while_it_moves_or_after_an_alarm_is_reset_and_homed() {
    for lines in ["G53G1X-200F600\n", "G53G0X50\n"] {
        let (mut grbl, _) = after_another_program("grblhal", lines);
        grbl.connect().unwrap();
        assert_eq!(grbl.home().unwrap().axes(), [-1.0; 3], "{lines}");
    }
}

#[test]
fn a_grblhal_that_greets_while_a_person_holds_it_stays_held() {
    for cause in ["feed-hold", "open-door"] {
        let (mut grbl, bench) = after_another_program("grblhal", "G53G1X-200F600\n");
        bench.plant(Fault::try_from(format!("{cause}@{}", bench.clock().now().seconds() + 0.1)).unwrap());
        bench.clock().sleep(Duration::from_secs(1));
        let held_at = bench.finger_position();
        assert!(is_safety_stop(&grbl.connect().unwrap_err()), "{cause}");
        bench.clock().sleep(Duration::from_secs(5));
        assert_eq!(bench.finger_position(), held_at);
    }
}

#[test]
fn fluidnc_is_advised_to_change_its_file_and_not_its_numbered_settings() {
    let warnings = after_another_program("fluidnc-wifi", "").0.connect().unwrap().warnings;
    assert!(warnings.len() == 1 && warnings[0].help.as_ref().unwrap().contains("`soft_limits: true`"), "{warnings:?}");
}

fn robot_at(port: &str) -> Result<RobotEntry, String> {
    let text = format!(
        "[robot]\nkind = 'grblhal'\nport = '{port}'\nsafe_z = -9\npark = [-9, -9, -9]\n\
         [device.A]\nmap = 'm'\nconnect = 'screen.png'"
    );
    RigFile::parse(Path::new("rig.toml"), &text).map(|file| file.robot.unwrap()).map_err(|all| all.0[0].to_string())
}

/// Passes bytes between a client and a simulated controller, until the client leaves.
fn relay(mut client: TcpStream, bench: &Bench) {
    let (mut port, mut bytes) = (bench.open_port().unwrap(), [0; 256]);
    client.set_read_timeout(Some(Duration::from_millis(1))).unwrap();
    loop {
        match client.read(&mut bytes) {
            Ok(count @ 1..) => port.write_all(&bytes[..count]).unwrap(),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
            _ => return,
        }
        let count = port.read(&mut bytes).unwrap_or(0);
        _ = client.write_all(&bytes[..count]);
    }
}

#[test]
fn a_controller_on_the_network_homes_and_is_reached_again_until_it_is_gone() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let entry = robot_at(&format!("tcp://{}", listener.local_addr().unwrap())).unwrap();
    let server = std::thread::spawn(move || {
        let bench = hardware("firmware = 'grblhal'", |_| 250).bench.unwrap();
        listener.incoming().take(2).for_each(|client| relay(client.unwrap(), &bench));
    });
    let driver = || Grbl::new(SerialLink::new(&entry, opener(&entry), Clock::real()), Interrupt::default());
    let mut grbl = driver();
    for _ in 0..2 {
        assert_eq!(grbl.connect().unwrap().name, "grblHAL");
        assert_eq!(grbl.home().unwrap().axes(), [-1.0; 3]);
    }
    drop(grbl);
    server.join().unwrap();
    assert!(driver().connect().unwrap_err().to_string().contains("cannot be reached"));
}

#[test]
fn an_address_has_one_spelling_and_a_wrong_one_is_refused() {
    assert_eq!(robot_at("Telnet://FluidNC.local/").unwrap().port, "tcp://fluidnc.local:23");
    assert_eq!(robot_at("tcp://[::1]:2323").unwrap().tcp_address(), Some("[::1]:2323"));
    for port in ["tcp://", "tcp://host:port", "ws://host:81", "tcp://me@host"] {
        assert!(robot_at(port).err().unwrap().contains("not the address of a controller"), "{port}");
    }
}
