//! Gives the X11 keysyms that type a text or empty a field.

use std::iter::{once, repeat_n};

use unicode_normalization::UnicodeNormalization;

use crate::base::{Problem, Stop};
use crate::rig::config::hard_keys::{VNC, code};

/// Beyond Latin-1, a character's keysym is its code point plus this.
const UNICODE: u32 = 0x0100_0000;

pub fn of_text(text: &str) -> Result<Vec<u32>, Stop> {
    // A line break would be the Enter key, and a tab would leave the field. The text is not quoted: it may be secret.
    if text.contains(char::is_control) {
        let problem = Problem::new("a text with a line break, a tab or another control character cannot be typed");
        return Err(Stop::Test(problem.help("type each line by itself, and press the key \"enter\" between them")));
    }
    Ok(text.nfc().map(u32::from).map(|code| if code < 0x100 { code } else { UNICODE + code }).collect())
}

pub fn clearing(length: usize) -> Result<Vec<u32>, Stop> {
    Ok(once(code(VNC, "end")?).chain(repeat_n(code(VNC, "backspace")?, length)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_printable_character_has_a_keysym_and_no_text_presses_enter() {
        assert_eq!(of_text("A e\u{301}€").unwrap(), [0x41, 0x20, 0xe9, 0x0100_20ac]);
        assert!(of_text("a\nb").is_err());
        assert_eq!(clearing(2).unwrap(), [0xff57, 0xff08, 0xff08]);
    }
}
