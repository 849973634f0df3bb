//! Tests the VNC client with valid and damaged messages from a server.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread::JoinHandle;
use std::time::Duration;

use image::RgbImage;

use super::Vnc;
use super::handshake::shake;
use super::pixels::{message, preferences};
use crate::base::{Clock, Interrupt};
use crate::rig::backend::connection::Connection;
use crate::rig::config::VncServer;

/// A screen of 3 by 2, called "hmi".
fn server_init() -> Vec<u8> {
    [&[0, 3, 0, 2][..], &[0; 16], b"\0\0\0\x03hmi"].concat()
}

#[test]
fn each_version_of_the_protocol_is_answered_in_its_own_way() {
    for (said, answer) in [
        (&b"RFB 003.003\n\0\0\0\x01"[..], &b"RFB 003.003\n\x01"[..]),
        (b"RFB 003.007\n\x01\x01", b"RFB 003.007\n\x01\x01"),
        (b"RFB 003.889\n\x02\x1e\x01\0\0\0\0", b"RFB 003.008\n\x01\x01"),
    ] {
        let mut sent = Vec::new();
        let (screen, name) = shake(&mut &[said, &server_init()].concat()[..], &mut sent, None).unwrap();
        assert_eq!((screen.dimensions(), name.as_str(), &sent[..]), ((3, 2), "hmi", answer));
    }
}

#[test]
fn a_server_that_cannot_be_used_is_refused_with_the_reason() {
    for (said, reason) in [
        (&b"HTTP/1.1 400 Bad"[..], "is not a VNC server"),
        (b"RFB 003.008\n\0\0\0\0\x05busy\x1b", "refuses the connection: busy"),
        (b"RFB 003.008\n\0\xff\xff\xff\xff", "4096 is the limit"),
        (b"RFB 003.008\n\x01\x01\0\0\0\x01\0\0\0\x06locked", "does not accept the connection: locked"),
        (b"RFB 003.008\n\x01\x02", "wants a password"),
        (b"RFB 003.008\n\x01\x13", "offers only the logins [19]"),
        (b"RFB 003.007\n\x01\x01\xff\xff\xff\xff", "a screen of 65535x65535"),
    ] {
        let error = shake(&mut &said[..], &mut Vec::new(), None).unwrap_err().to_string();
        assert!(error.contains(reason) && !error.contains('\x1b'), "{error}");
    }
}

/// Grows the screen to 18 by 2, then draws a raw pixel and two tiles, of which the second inherits its colours.
const UPDATE: &[u8] = b"\0\0\0\x03\
    \0\0\0\0\0\x12\0\x02\xff\xff\xff\x21\
    \0\0\0\0\0\x01\0\x01\0\0\0\0\x01\x02\x03\0\
    \0\0\0\x01\0\x12\0\x01\0\0\0\x05\x0e\x09\x09\x09\0\x07\x07\x07\0\x01\x20\x10\x08\x01\x10\x00";

#[test]
fn an_update_is_drawn_as_it_was_meant() {
    let mut screen = RgbImage::new(1, 1);
    assert_eq!(message(&mut &UPDATE[..], &mut screen).unwrap(), Some(19));
    assert_eq!(screen[(0, 0)].0, [3, 2, 1]);
    assert_eq!([1, 2, 3, 4, 16, 17].map(|x| screen[(x, 1)][0]), [9, 7, 7, 9, 9, 7]);
}

#[test]
fn a_palette_is_skipped_and_a_size_that_is_said_again_keeps_the_pixels() {
    let mut screen = RgbImage::from_pixel(1, 1, [9; 3].into());
    let mut said = &b"\x01\0\0\0\0\x01rrggbb\0\0\0\x01\0\0\0\0\0\x01\0\x01\xff\xff\xff\x21"[..];
    assert_eq!([(); 2].map(|()| message(&mut said, &mut screen).unwrap()), [None, Some(0)]);
    assert_eq!(screen[(0, 0)].0, [9; 3]);
}

/// A client, and the thread of a server that has greeted it and then does as it is told.
fn served<T: Send + 'static>(
    serve: impl FnOnce(TcpStream) -> io::Result<T> + Send + 'static,
) -> (Vnc, JoinHandle<io::Result<T>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let thread = std::thread::spawn(move || {
        let mut client = listener.accept()?.0;
        client.write_all(&[b"RFB 003.003\n\0\0\0\x01", &server_init()[..]].concat())?;
        // Its version, its wish to share, and its preferences.
        client.read_exact(&mut vec![0; 12 + 1 + preferences().len()])?;
        serve(client)
    });
    let server =
        VncServer { host: "127.0.0.1".into(), port, password_env: VncServer::PASSWORD_ENV.into(), password: None };
    (Vnc::new(&server, Clock::real(), Interrupt::default()), thread)
}

#[test]
fn a_screen_that_grows_in_the_midst_of_an_answer_is_asked_for_again() {
    let (mut vnc, _) = served(|mut client| {
        client.read_exact(&mut [0; 10])?;
        client.write_all(UPDATE)?;
        client.read_exact(&mut [0; 10])?;
        client.write_all(&[&b"\0\0\0\x01\0\0\0\0\0\x12\0\x02\0\0\0\0"[..], &[5; 18 * 2 * 4]].concat())
    });
    assert_eq!(vnc.open().and_then(|_| vnc.grab()).unwrap(), RgbImage::from_pixel(18, 2, [5; 3].into()));
}

#[test]
fn a_server_that_drops_a_press_with_no_motion_before_it_gets_every_tap_on_one_pixel() {
    let (mut vnc, server) = served(|mut client| {
        let (mut event, mut place, mut has_moved, mut presses) = ([0; 6], [0; 2], false, Vec::new());
        while client.read_exact(&mut event).is_ok() {
            let [_, buttons, _, x, _, y] = event;
            has_moved |= std::mem::replace(&mut place, [x, y]) != place;
            presses.extend((buttons == 1 && std::mem::take(&mut has_moved)).then_some(place));
        }
        Ok(presses)
    });
    vnc.open().unwrap();
    [[0, 0], [2, 1], [2, 1]].into_iter().for_each(|at| _ = vnc.stroke(&[at], Duration::ZERO).unwrap());
    drop(vnc);
    assert_eq!(server.join().unwrap().unwrap(), [[0, 0], [2, 1], [2, 1]]);
}

#[test]
fn no_damaged_update_panics_or_grows_the_screen_past_its_limit() {
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let (mut bytes, mut screen) = (UPDATE.to_vec(), RgbImage::new(1, 1));
        (0..rng.u8(1..4)).for_each(|_| bytes[rng.usize(..UPDATE.len())] = [0, 3, 255, rng.u8(..)][rng.usize(..4)]);
        refused += usize::from(message(&mut &bytes[..], &mut screen).is_err());
        assert!(screen.width().max(screen.height()) <= 8192);
    }
    assert!(refused > 1000, "{refused}");
    assert!(
        message(&mut &b"\x03\0\0\0\x7f\xff\xff\xff"[..], &mut RgbImage::new(1, 1))
            .unwrap_err()
            .to_string()
            .contains("limit")
    );
}
