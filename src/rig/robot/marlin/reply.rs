//! What Marlin says, and how a line is numbered for it.

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Ok,
    /// The line with this number was garbled, and it and all after it were dropped. An `ok` follows that accepts nothing.
    Resend(u64),
    Restarted,
    /// A command was not carried out, whatever `ok` may follow.
    Refusal(String),
    /// Data and chatter.
    Other(String),
}

impl Reply {
    pub fn parse(line: String) -> Reply {
        let has = |words: &str| line.contains(words);
        if line == "ok" || line.starts_with("ok ") {
            Reply::Ok
        } else if let Some(number) = line.strip_prefix("Resend:").and_then(|number| number.trim().parse().ok()) {
            Reply::Resend(number)
        } else if line.ends_with("start") && !line.starts_with("echo:") && !line.starts_with("//") {
            // A boot loader's noise may stand before it on the line.
            Reply::Restarted
        } else if line.starts_with("Error:") && !has("Last Line")
            || has("Unknown command")
            || has("paused for")
            || has("Home ") && line.to_lowercase().ends_with(" first")
        {
            Reply::Refusal(line)
        } else {
            Reply::Other(line)
        }
    }
}

/// With its number and checksum, so that noise on the cable cannot change where the finger goes.
pub fn numbered(number: u64, command: &str) -> String {
    let line = format!("N{number} {command}");
    format!("{line}*{}\n", line.bytes().fold(0, |sum, byte| sum ^ byte))
}

/// The first number that is marked with a letter, as in `X12.5` or `X:12.5`.
pub fn marked(text: &str, letter: char) -> Option<f64> {
    let number = |word: &str| word.strip_prefix(letter)?.trim_start_matches(':').parse().ok();
    text.split_whitespace().find_map(number).filter(|number: &f64| number.is_finite())
}

pub fn axes(text: &str) -> Option<[f64; 3]> {
    Some([marked(text, 'X')?, marked(text, 'Y')?, marked(text, 'Z')?])
}

/// What follows a word in the last line that has it.
pub fn after<'a>(lines: &'a [String], word: &str) -> Option<&'a str> {
    lines.iter().rev().find_map(|line| Some(line.split_once(word)?.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_numbered_as_marlin_checks_them() {
        assert_eq!([numbered(0, "M110 N0"), numbered(1, "G90")], ["N0 M110 N0*125\n", "N1 G90*17\n"]);
    }

    #[test]
    fn chatter_is_neither_an_answer_nor_a_refusal() {
        assert_eq!(Reply::parse("ok T:19.37 /0.00 @:0".into()), Reply::Ok);
        let chatter = ["echo:busy: processing", " T:19.37 /0.00", "wait", "//action:start", "echo:; Home offset:"];
        for line in chatter.into_iter().chain(["Error:checksum mismatch, Last Line: 1", "okay"]) {
            assert_eq!(Reply::parse(line.into()), Reply::Other(line.into()));
        }
        for line in ["echo:Unknown command: \"G53\"", "echo:Home XY First", "Error:Printer halted. kill() called!"] {
            assert_eq!(Reply::parse(line.into()), Reply::Refusal(line.into()));
        }
    }

    #[test]
    fn a_position_is_read_in_millimetres_and_not_in_steps() {
        assert_eq!(axes("X:14.01 Y:20.00 Z:-5.00 E:0.00 Count X:1121 Y:1600 Z:2000"), Some([14.01, 20.0, -5.0]));
        assert_eq!(axes("X:nan Y:1 Z:2"), None);
    }
}
