//! Tells the echo of a line that was sent from the device's reply to it.

use std::collections::VecDeque;

/// The signs with which the prompts of shells and boot loaders end.
pub const PROMPT_ENDS: [char; 4] = ['$', '#', '>', '%'];
/// A device that is busy echoes several lines at once.
const KEPT_LINES: usize = 8;
/// A line editor breaks a long echo at the edge of its terminal. Beside a prompt, at least this much fits.
const SHORTEST_FIRST_PART: usize = 30;

struct Sent {
    /// Without blanks, since an editor adds some where it breaks a line.
    text: String,
    /// It has not come back yet with no prompt before it. A second such line is a reply.
    may_come_bare: bool,
    /// Its first part has come back, and its last part has not.
    is_broken: bool,
}

#[derive(Default)]
pub struct Echoes(VecDeque<Sent>);

fn without_blanks(text: &str) -> String {
    text.replace(char::is_whitespace, "")
}

impl Sent {
    /// Nothing if the line is no echo of it. Otherwise, whether more of the echo is to come.
    fn goes_on_after(&self, line: &str) -> Option<bool> {
        // An editor that scrolls sideways marks the line with <.
        let part = line.strip_prefix('<').unwrap_or(line);
        if self.is_broken && self.text.contains(part) {
            return Some(!self.text.ends_with(part));
        }
        // A shell that was not ready echoes twice: at once, and again after its prompt.
        let after_prompts = line.match_indices(PROMPT_ENDS).map(|(at, sign)| &line[at + sign.len()..]);
        let mut typed = self.may_come_bare.then_some(line).into_iter().chain(after_prompts);
        let is_first_part = |typed: &str| typed.len() >= SHORTEST_FIRST_PART && self.text.starts_with(typed);
        typed.find(|typed| *typed == self.text || is_first_part(typed)).map(|typed| typed != self.text)
    }
}

impl Echoes {
    pub fn expect(&mut self, sent: &str) {
        let text = without_blanks(sent);
        self.0.extend((!text.is_empty()).then_some(Sent { text, may_come_bare: true, is_broken: false }));
        self.0.drain(..self.0.len().saturating_sub(KEPT_LINES));
    }

    fn find(&self, line: &str) -> Option<(usize, bool)> {
        let line = Some(line).filter(|_| !self.0.is_empty()).map(without_blanks)?;
        // Of two equal lines, the one that still lacks its echo is meant.
        let echoed = self.0.iter().enumerate().filter_map(|(index, sent)| Some((index, sent.goes_on_after(&line)?)));
        echoed.min_by_key(|(index, _)| !self.0[*index].may_come_bare)
    }

    pub fn is_echo(&self, line: &str) -> bool {
        self.find(line).is_some()
    }

    /// As [`Echoes::is_echo`], for a line that is complete.
    pub fn take(&mut self, line: &str) -> bool {
        let Some((index, goes_on)) = self.find(line) else { return false };
        (self.0[index].may_come_bare, self.0[index].is_broken) = (false, goes_on);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replies<'a>(sent: &[&str], lines: &[&'a str]) -> Vec<&'a str> {
        let mut echoes = Echoes::default();
        sent.iter().for_each(|line| echoes.expect(line));
        lines.iter().copied().filter(|line| !echoes.take(line)).collect()
    }

    #[test]
    fn an_echo_is_no_reply_but_a_reply_may_repeat_it() {
        assert_eq!(replies(&["ping"], &["ping", "root# ping", "ping", "no ping"]), ["ping", "no ping"]);
        assert_eq!(replies(&["a", "b", "b"], &["a", "b", "$ b", "done"]), ["done"]);
    }

    #[test]
    fn a_long_echo_is_known_however_the_editor_breaks_it() {
        let (start, end) = ("test -e /sys/class/hwmon/hwmon0/temp1_input &&", "echo FOUND");
        let sent = format!("{start} {end}");
        assert_eq!(replies(&[&sent], &[start, end, "FOUND"]), ["FOUND"]);
        assert_eq!(replies(&[&sent], &[&format!("$ {start}"), "<_input && echo FOUND", "FOUND"]), ["FOUND"]);
    }
}
