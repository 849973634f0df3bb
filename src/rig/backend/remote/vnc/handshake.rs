//! Opens a VNC connection: it agrees on the version, sends the password, and reads the screen's size. Each error
//! continues a sentence that starts with the server's address.

use std::io::{self, ErrorKind, Read, Write};

use des::Des;
use des::cipher::{BlockCipherEncrypt, KeyInit};
use image::RgbImage;

use super::pixels::{blank_screen, bytes, invalid, skip, u32_of};

const NO_PASSWORD: u8 = 1;
const PASSWORD: u8 = 2;
const LONGEST_TEXT: u32 = 4096;

/// Reads a name or a reason, and makes it safe to print.
fn text(input: &mut impl Read) -> io::Result<String> {
    let length = u32_of(input)?;
    if length > LONGEST_TEXT {
        return Err(invalid(format!("sends a text of {length} bytes, where {LONGEST_TEXT} is the limit")));
    }
    let mut text = vec![0; length as usize];
    input.read_exact(&mut text)?;
    Ok(String::from_utf8_lossy(&text).chars().filter(|c| !c.is_control()).take(200).collect())
}

/// VNC takes the first eight bytes of a password as a DES key, with the bits of each reversed.
fn response(password: &str, mut challenge: [u8; 16]) -> [u8; 16] {
    let mut key = [0; 8];
    key.iter_mut().zip(password.bytes()).for_each(|(key, byte)| *key = byte.reverse_bits());
    let cipher = Des::new(&key.into());
    challenge.as_chunks_mut::<8>().0.iter_mut().for_each(|block| cipher.encrypt_block(block.into()));
    challenge
}

/// Returns a blank picture of the screen's size, and the screen's name.
pub fn shake(input: &mut impl Read, output: &mut impl Write, password: Option<&str>) -> io::Result<(RgbImage, String)> {
    let minor = match &bytes::<12>(input)? {
        b"RFB 003.007\n" => 7,
        greeting if !greeting.starts_with(b"RFB 00") => return Err(invalid("is not a VNC server".into())),
        greeting if greeting < b"RFB 003.007\n" => 3,
        _ => 8,
    };
    output.write_all(format!("RFB 003.00{minor}\n").as_bytes())?;
    let offered: Vec<u8> = match minor {
        3 => bytes::<4>(input)?.into_iter().filter(|&kind| kind != 0).collect(),
        _ => (0..bytes::<1>(input)?[0]).map(|_| Ok(bytes::<1>(input)?[0])).collect::<io::Result<_>>()?,
    };
    if offered.is_empty() {
        return Err(invalid(format!("refuses the connection: {}", text(input)?)));
    }
    let denied = |what: &str| io::Error::new(ErrorKind::PermissionDenied, what);
    let password = match password {
        _ if offered.contains(&NO_PASSWORD) => None,
        Some(password) if offered.contains(&PASSWORD) => Some(password),
        None if offered.contains(&PASSWORD) => return Err(denied("wants a password")),
        _ => return Err(io::Error::new(ErrorKind::Unsupported, format!("offers only the logins {offered:?}"))),
    };
    if minor > 3 {
        output.write_all(&[password.map_or(NO_PASSWORD, |_| PASSWORD)])?;
    }
    if let Some(password) = password {
        output.write_all(&response(password, bytes(input)?))?;
    }
    if (password.is_some() || minor == 8) && u32_of(input)? != 0 {
        // The reason may be "too many failures", which the right password does not fix.
        let reason = (minor == 8).then(|| text(input).ok()).flatten().filter(|reason| !reason.is_empty());
        let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
        return Err(denied(&format!("does not accept the {}{reason}", password.map_or("connection", |_| "password"))));
    }
    // We ask for a shared session, so that other viewers stay connected.
    output.write_all(&[1])?;
    let screen = blank_screen(u16::from_be_bytes(bytes(input)?).into(), u16::from_be_bytes(bytes(input)?).into())?;
    skip(input, 16)?;
    Ok((screen, text(input)?))
}
