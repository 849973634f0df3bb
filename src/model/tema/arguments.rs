//! Parses the arguments of a TEMA keyword.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use crate::base::{Problem, Settings};

const MAX_TIMES: f32 = 100.0;
/// As long as an object of a map may hold the finger down.
const LONGEST_PRESS: Duration = Duration::from_secs(65);

pub struct Argument {
    pub text: String,
    pub is_quoted: bool,
    pub is_partial: bool,
    /// Whether `-->` follows it.
    pub is_before_arrow: bool,
}

/// Commas or `-->` separate them, and an empty one is left out. A quoted text ends at the first quote before a
/// separator, so it may hold apostrophes. A hint such as `<NoUpdate>` is dropped, since we always take a new picture.
pub fn arguments(text: &str) -> Vec<Argument> {
    static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
        let value = r"(?<partial>(?i:partial):)?\s*'(?<quoted>.*?)'|(?<bare>[^,\s][^,]*?)";
        Regex::new(&format!(r"(?:<\w+>\s*)?(?:{value})\s*(?:,|(?<arrow>-->)|$)")).expect("a valid pattern")
    });
    let argument = |found: regex::Captures| Argument {
        text: found.name("quoted").or(found.name("bare")).map_or("", |text| text.as_str()).into(),
        is_quoted: found.name("quoted").is_some(),
        is_partial: found.name("partial").is_some(),
        is_before_arrow: found.name("arrow").is_some(),
    };
    ARGUMENT.captures_iter(text).map(argument).collect()
}

/// An object with the number that may go with it. TEMA puts the number first, and it is understood last too.
pub fn object_and_number(arguments: &[Argument]) -> Option<(&Argument, Option<&Argument>)> {
    match arguments {
        [object] => Some((object, None)),
        [number, object] if number.is_number() => Some((object, Some(number))),
        [object, number] => Some((object, Some(number))),
        _ => None,
    }
}

impl Argument {
    pub fn is_number(&self) -> bool {
        !self.is_quoted && self.number().is_ok()
    }

    pub fn number(&self) -> Result<f32, Problem> {
        let number = self.text.parse().ok().filter(|number: &f32| number.is_finite() && *number >= 0.0);
        number.ok_or_else(|| Problem::new(format!("\"{}\" is no number from 0 up", self.text)))
    }

    pub fn seconds(&self) -> Result<f64, Problem> {
        let seconds = f64::from(self.number()?).max(0.001);
        Settings::validate_timeout(seconds).map(|()| seconds)
    }

    /// How often to press.
    pub fn times(&self) -> Result<usize, Problem> {
        let too_many = || Problem::new(format!("a keyword presses at most {MAX_TIMES} times"));
        Some(self.number()?).filter(|&times| times <= MAX_TIMES).map(|times| times as usize).ok_or_else(too_many)
    }

    /// How long to press.
    pub fn hold(&self) -> Result<Duration, Problem> {
        let too_long = || Problem::new(format!("a keyword presses for at most {} s", LONGEST_PRESS.as_secs()));
        Some(Duration::from_secs_f64(self.seconds()?)).filter(|&hold| hold <= LONGEST_PRESS).ok_or_else(too_long)
    }

    /// The name of an app, without the place from which TEMA would start it.
    pub fn app(&self) -> Result<&str, Problem> {
        static ACTIVITY: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^[a-z]\w*(\.\w+){2,}$|::").expect("a valid pattern"));
        if ACTIVITY.is_match(&self.text) {
            let problem = Problem::new(format!("a finger cannot start the activity {}", self.text));
            return Err(problem.help("give the name that the screen shows for the app"));
        }
        Ok(["appmenu:", "recent:"].iter().find_map(|place| self.text.strip_prefix(place)).unwrap_or(&self.text))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn arguments_are_split_outside_their_quotes() {
        let texts = |line| super::arguments(line).iter().map(|it| it.text.clone()).collect::<Vec<_>>().join("|");
        assert_eq!(texts("<NoUpdate> partial:'it's 1, 2',, Home.Title,"), "it's 1, 2|Home.Title");
        assert_eq!(texts(",Flight mode"), "Flight mode");
        assert_eq!(texts("1, 2-->'<b>'"), "1|2|<b>");
    }
}
