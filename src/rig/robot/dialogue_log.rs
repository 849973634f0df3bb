//! Logs the lines to and from a robot, and leaves out status polls that only repeat themselves.

use crate::base::{Clock, counted, logging};

pub struct DialogueLog {
    clock: Clock,
    /// Whether a status request was logged since the last command or answer.
    has_logged_poll: bool,
    /// The last line since then that answered no command, such as a status report.
    last_report: Option<String>,
    left_out: u64,
}

impl DialogueLog {
    pub fn new(clock: Clock) -> DialogueLog {
        DialogueLog { clock, has_logged_poll: false, last_report: None, left_out: 0 }
    }

    /// `text` may hold several lines.
    pub fn sent(&mut self, text: &str) {
        for line in text.lines().filter(|line| !line.is_empty()) {
            let is_poll = line == "?";
            if is_poll && self.has_logged_poll {
                self.left_out += 1;
                continue;
            }
            self.count_left_out();
            (self.has_logged_poll, self.last_report) = (is_poll, None);
            logging::sent_to_robot(self.clock.now(), line);
        }
    }

    pub fn received(&mut self, line: &str) {
        if self.last_report.as_deref() == Some(line) {
            self.left_out += 1;
            return;
        }
        self.count_left_out();
        self.last_report = (!line.starts_with("ok")).then(|| line.into());
        logging::received_from_robot(self.clock.now(), line);
    }

    fn count_left_out(&mut self) {
        if self.left_out > 1 {
            let count = counted(self.left_out, "repeated line");
            logging::received_from_robot(self.clock.now(), &format!("({count} left out)"));
        }
        self.left_out = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_and_answer_is_logged_but_an_unchanged_status_only_once() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("robot.log");
        let (file, mut log) = (logging::keep_robot_dialogue(&path).unwrap(), DialogueLog::new(Clock::simulated()));
        log.sent("G0Z-1\nG4P60\n");
        for _ in 0..120 {
            log.sent("?");
            log.received("<Idle|MPos:0,0,-1>");
        }
        ["ok", "ok"].into_iter().for_each(|line| log.received(line));
        drop(file);
        let text = std::fs::read_to_string(path).unwrap();
        let lines: Vec<&str> = text.lines().filter_map(|line| Some(line.trim().split_once(' ')?.1)).collect();
        let left_out = "< (238 repeated lines left out)";
        assert_eq!(lines, ["> G0Z-1", "> G4P60", "> ?", "< <Idle|MPos:0,0,-1>", left_out, "< ok", "< ok"]);
    }
}
