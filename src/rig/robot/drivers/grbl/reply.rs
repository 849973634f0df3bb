//! Parses the replies of controllers of the Grbl family, and explains their error and alarm numbers.

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Ok,
    Error(Code),
    Alarm(Code),
    /// The controller has started, or restarted.
    Banner,
    Status(Status),
    Setting(u16, f64),
    /// A line that answers no command, such as a message.
    Other(String),
}

/// The number of an error or an alarm.
#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    /// 0 if the controller sent words instead.
    pub number: u8,
    /// The controller's line, with its meaning where that is known.
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    pub state: String,
    /// One letter for each switch that is pressed.
    pub pins: String,
    pub machine: Option<[f64; 3]>,
    pub work: Option<[f64; 3]>,
    /// Sent only now and then.
    pub work_offset: Option<[f64; 3]>,
}

impl Reply {
    pub fn parse(line: String) -> Reply {
        if line == "ok" {
            Reply::Ok
        } else if let Some(code) = line.strip_prefix("error:") {
            Reply::Error(explained(&line, code, ERRORS))
        } else if let Some(code) = line.strip_prefix("ALARM:") {
            Reply::Alarm(explained(&line, code, ALARMS))
        } else if let Some(fields) = line.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) {
            Reply::Status(Status::parse(fields))
        } else if !line.starts_with('[') && line.contains("Grbl") {
            // A boot loader's noise may stand before it on the line.
            Reply::Banner
        } else {
            setting(&line).unwrap_or(Reply::Other(line))
        }
    }
}

fn setting(line: &str) -> Option<Reply> {
    let (number, value) = line.strip_prefix('$')?.split_once('=')?;
    Some(Reply::Setting(number.parse().ok()?, finite(value.split_whitespace().next()?)?))
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The sum of the offsets in force, from the answers to `$G` and to `$#`.
pub fn work_offset(modes: &str, offsets: &str) -> Option<[f64; 3]> {
    let numbers = |name: &str| -> Option<Vec<f64>> {
        offsets.split_once(&format!("[{name}:"))?.1.split([']', ':']).next()?.split(',').map(finite).collect()
    };
    let is_system = |word: &&str| word.get(..3).is_some_and(|start| ("G54"..="G59").contains(&start));
    let (system, shift) = (numbers(modes.split([' ', ':', ']']).find(is_system)?)?, numbers("G92")?);
    // A tool's length is one number, or one for each axis.
    let tool = numbers("TLO").map(|tool| if let [length] = tool[..] { vec![0.0, 0.0, length] } else { tool })?;
    let sum = |axis: usize| Some(system.get(axis)? + shift.get(axis)? + tool.get(axis)?);
    Some([sum(0)?, sum(1)?, sum(2)?])
}

impl Status {
    fn parse(fields: &str) -> Status {
        let axes = |name: &str| {
            let mut numbers = fields.split('|').find_map(|field| field.strip_prefix(name))?.split(',').map(finite);
            Some([numbers.next()??, numbers.next()??, numbers.next()??])
        };
        let state = fields.split('|').next().unwrap_or_default().into();
        let pins = fields.split('|').find_map(|field| field.strip_prefix("Pn:")).unwrap_or_default().into();
        Status { state, pins, machine: axes("MPos:"), work: axes("WPos:"), work_offset: axes("WCO:") }
    }

    pub fn is_moving(&self) -> bool {
        matches!(self.state.as_str(), "Run" | "Jog" | "Home" | "Hold:1")
    }
}

const ERRORS: &[(&str, &str)] = &[
    ("1", "a garbled line"),
    ("2", "a garbled number"),
    ("5", "homing is switched off, see $22"),
    ("8", "it is busy"),
    ("9", "it is locked by an alarm"),
    ("13", "its safety door is open"),
    ("20", "it does not know the command"),
];

/// From 10 on, grblHAL and FluidNC give the same numbers different meanings.
const ALARMS: &[(&str, &str)] = &[
    ("1", "it ran into a limit switch"),
    ("2", "the target is beyond its travel; check robot_corners and park"),
    ("3", "it was reset while moving"),
    ("6", "it was reset while homing"),
    ("7", "its safety door opened while homing"),
    ("8", "a limit switch did not release while homing"),
    ("9", "it found no limit switch while homing"),
];

fn explained(line: &str, code: &str, meanings: &[(&str, &str)]) -> Code {
    let meaning = meanings.iter().find(|(known, _)| *known == code);
    let text = meaning.map_or(line.into(), |(_, meaning)| format!("{line} ({meaning})"));
    Code { number: code.trim().parse().unwrap_or(0), text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_ok_is_an_answer() {
        assert_eq!(Reply::parse("ok".into()), Reply::Ok);
        for line in [">G54:ok", "o", "k", "[MSG:ok]", "[MSG:INFO: Grbl compatibility]", "$N0="] {
            assert_eq!(Reply::parse(line.into()), Reply::Other(line.into()));
        }
    }

    #[test]
    fn a_status_may_have_more_axes_and_unknown_fields() {
        let Reply::Status(status) = Reply::parse("<Hold:0|MPos:-1.5,2,-3.25,90|Pn:Z|WCO:0,1,nan>".into()) else {
            panic!()
        };
        let (state, pins, machine) = ("Hold:0".into(), "Z".into(), Some([-1.5, 2.0, -3.25]));
        assert_eq!(status, Status { state, pins, machine, ..Status::default() });
    }

    #[test]
    fn the_work_offset_adds_the_chosen_system_its_shift_and_the_tool() {
        let offsets = "[G54:9,9,9][G59:8,8,8][G59.1:-1.5,2,3,90:0.000][G28:7,7,7][G92:0.5,0,0,0][TLO:4][PRB:0,0,0:0]";
        assert_eq!(work_offset("[GC:G0 G59.1 G17 G21 G50]", offsets), Some([-1.0, 2.0, 7.0]));
        assert_eq!(work_offset("[GC:G0 G54]", &offsets.replace("TLO:4", "TLO:1,0,0")), Some([10.5, 9.0, 9.0]));
        assert_eq!([work_offset("[GC:G0 G55]", offsets), work_offset("", offsets)], [None, None]);
    }

    #[test]
    fn a_line_with_bytes_missing_never_gives_a_number_that_is_not_finite() {
        let mut rng = fastrand::Rng::with_seed(1);
        for line in ["<Run|WPos:-1.5e9999,inf,-1.0é|WCO:1,2,3>", "$110=1e9999 (x)"].repeat(2000) {
            match Reply::parse(line.chars().filter(|_| rng.u8(..8) > 0).collect()) {
                Reply::Status(status) => assert!(status.work.iter().flatten().all(|axis| axis.is_finite())),
                Reply::Setting(_, value) => assert!(value.is_finite()),
                other => assert!(matches!(other, Reply::Other(_))),
            }
        }
    }
}
