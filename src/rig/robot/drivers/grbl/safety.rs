//! Decides which replies of a Grbl controller mean a safety stop, and which come from our own braking.

use super::reply::{Reply, Status};

/// "Homing required" on grblHAL (11) and FluidNC (14), and FluidNC's start (15). They follow every power-on.
const POWER_ON_ALARMS: [u8; 3] = [11, 14, 15];
/// A reset in motion, and a reset while homing.
const RESET_ALARMS: [u8; 2] = [3, 6];
const DOOR_ERROR: u8 = 13;
/// The letters of a status report's `Pn:` field that belong to a stop switch.
const STOP_SWITCHES: [(char, &str); 4] =
    [('E', "its emergency stop"), ('D', "an open door"), ('H', "its feed hold button"), ('R', "its reset button")];

/// What the driver has done and seen, as far as it changes the meaning of a reply.
#[derive(Default)]
pub struct StopDetector {
    /// Our own feed hold is in force.
    pub is_braking: bool,
    /// We are waiting for the greeting that follows our own reset.
    pub is_resetting: bool,
    /// We have reset the controller since it last began to home.
    pub has_reset: bool,
    /// The controller has homed, and has not restarted since.
    pub is_homed: bool,
    /// It greeted unasked after homing, and has not reported its position since.
    has_restarted: bool,
}

impl StopDetector {
    /// What has stopped the robot, if this reply shows a safety stop. `position` is the machine position in the reply.
    pub fn cause(&mut self, reply: &Reply, position: Option<[f64; 3]>) -> Option<String> {
        match reply {
            Reply::Banner if !self.is_resetting => {
                self.has_restarted |= std::mem::take(&mut self.is_homed);
                None
            }
            Reply::Alarm(alarm) if POWER_ON_ALARMS.contains(&alarm.number) => {
                self.is_homed = false;
                None
            }
            Reply::Alarm(alarm) if RESET_ALARMS.contains(&alarm.number) && self.has_reset => None,
            Reply::Alarm(alarm) => Some(alarm.text.clone()),
            Reply::Error(error) if error.number == DOOR_ERROR => Some("an open door".into()),
            Reply::Other(message) if message.contains("Reset to continue") => Some("an alarm".into()),
            Reply::Status(status) => self.cause_in_status(status, position).map(String::from),
            _ => None,
        }
    }

    fn cause_in_status(&mut self, status: &Status, position: Option<[f64; 3]>) -> Option<&'static str> {
        // A power cut sets the position to zero. A reset keeps it, and many boards wire their emergency stop to the reset.
        let was_reset = position.is_some_and(|axes| std::mem::take(&mut self.has_restarted) && axes != [0.0; 3]);
        let switch = STOP_SWITCHES.into_iter().find(|(letter, _)| status.pins.contains(*letter));
        match status.state.split(':').next() {
            Some("Door") => Some("an open door"),
            Some("Hold") if !self.is_braking => Some("a feed hold"),
            // The line that named the alarm was lost on the way.
            Some("Alarm") if self.is_homed && !self.has_reset => Some("an alarm"),
            _ if was_reset => Some("its reset button"),
            _ => switch.map(|(_, name)| name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_cause(mut detector: StopDetector, lines: &[&str]) -> Option<String> {
        let cause = |line: &&str| {
            let reply = Reply::parse((*line).into());
            detector.cause(&reply, if let Reply::Status(status) = &reply { status.machine } else { None })
        };
        lines.iter().map(cause).last().flatten()
    }

    #[test]
    fn a_stop_is_told_from_a_power_on_and_from_our_own_braking() {
        let homed = || StopDetector { is_homed: true, ..StopDetector::default() };
        let braking = || StopDetector { is_braking: true, has_reset: true, ..homed() };
        let stops = ["ALARM:1", "ALARM:2", "ALARM:9", "ALARM:10", "error:13", "<Door:1|MPos:0,0,0>", "<Idle|Pn:XE>"];
        for line in stops {
            assert!(last_cause(homed(), &[line]).is_some() && last_cause(braking(), &[line]).is_some(), "{line}");
        }
        for line in ["<Hold:0|MPos:0,0,0>", "<Hold:1|MPos:0,0,0>", "ALARM:3", "<Alarm|MPos:-1,0,0>"] {
            assert!(last_cause(homed(), &[line]).is_some() && last_cause(braking(), &[line]).is_none(), "{line}");
        }
        for line in ["ALARM:11", "ALARM:14", "error:9", "<Alarm|MPos:0,0,0|Pn:XYZP>"] {
            assert_eq!(last_cause(homed(), &["Grbl 1.1h", line]), None, "{line}");
        }
        assert_eq!(last_cause(homed(), &["Grbl 1.1h", "<Idle|MPos:-9,-9,-9>"]).unwrap(), "its reset button");
    }
}
