//! Parses Marlin's replies, and numbers the lines that are sent to it.

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Ok,
    /// The line with this number was garbled, and it and all after it were dropped. The `ok` after it accepts nothing.
    Resend(u64),
    Restarted,
    /// A kill, a pause or a limit switch.
    SafetyStop(String),
    /// This build of Marlin lacks a command. An `ok` follows.
    UnknownCommand(String),
    /// A command was not carried out, even if an `ok` follows.
    Refusal(String),
    /// Data, and messages that answer no command.
    Other(String),
}

/// What Marlin says after its kill button or `M112`, a stop for safety, a pause, and a limit switch in mid-move.
const SAFETY_STOPS: [&str; 9] = [
    "Printer halted",
    "KILL caused",
    "M112 Shutdown",
    "Printer stopped",
    "busy: paused for",
    "//action:pause",
    "//action:cancel",
    "//action:poweroff",
    "endstops hit",
];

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
        } else if SAFETY_STOPS.into_iter().any(has) {
            Reply::SafetyStop(line)
        } else if ["Unknown command", "Unknown M code", "Unknown G code"].into_iter().any(has) {
            Reply::UnknownCommand(line)
        } else if line.starts_with("Error:") && !has("Last Line")
            || line.starts_with("!! ")
            || has("Home ") && line.to_lowercase().ends_with(" first")
        {
            Reply::Refusal(line)
        } else {
            Reply::Other(line)
        }
    }
}

/// Adds a line number and a checksum, so that noise on the cable cannot change where the finger goes.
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
        assert!(matches!(Reply::parse("echo:Unknown command: \"G53\"".into()), Reply::UnknownCommand(_)));
        for line in ["echo:Home XY First", "!! Move out of range: 300.000 0.000 5.000 [0.000]"] {
            assert_eq!(Reply::parse(line.into()), Reply::Refusal(line.into()));
        }
        for line in ["Error:Printer halted. kill() called!", "echo:busy: paused for user", "echo:endstops hit:  Z:1"] {
            assert_eq!(Reply::parse(line.into()), Reply::SafetyStop(line.into()));
        }
    }

    #[test]
    fn a_position_is_read_in_millimetres_and_not_in_steps() {
        assert_eq!(axes("X:14.01 Y:20.00 Z:-5.00 E:0.00 Count X:1121 Y:1600 Z:2000"), Some([14.01, 20.0, -5.0]));
        assert_eq!(axes("X:nan Y:1 Z:2"), None);
    }
}
