//! Resolves a test list such as `1-5,8,login,a1-3` to the tests that it names.

use std::sync::LazyLock;

use regex::Regex;

use super::data_table::is_blank;
use crate::base::{Problem, Problems, choices};
use crate::sheet::{Cell, Stored};

pub const LONGEST_RANGE: u64 = 200_000;

/// The list in a cell, unless Excel has taken it for something else.
pub fn in_cell<'a>(cell: &Cell<'a>) -> Result<&'a str, Problem> {
    let text = cell.text()?;
    let taken_for = match cell.stored() {
        Stored::Date => "a date",
        Stored::Fraction => "a fraction",
        // "1,10" became 1,1 and lost a test.
        Stored::Number if !text.trim().bytes().all(|byte| byte.is_ascii_digit()) => "one number",
        _ => return Ok(text),
    };
    let problem = Problem::new(format!("Excel has taken this list of tests for {taken_for}: {text}"));
    Err(problem.at(cell.place()).help("give the cell the format Text, then type the list again"))
}

/// What `find` gives for each name of the list, in order. `known` are the names to suggest.
pub fn resolve<'a, T>(
    list: &str,
    find: impl Fn(&str) -> Option<T>,
    known: impl Iterator<Item = &'a str> + Clone,
    owner: &str,
) -> Result<Vec<T>, Problems> {
    let (mut found, mut problems) = (Vec::new(), Problems::default());
    let unknown =
        |name: &str| Problem::new(format!("{owner} has no test \"{name}\"")).help(choices(name, known.clone()));
    for item in list.split([',', ';', '\n']).filter(|item| !is_blank(item)).map(str::trim) {
        // A test may be called "2-3" itself.
        let resolved = match (find(item), range(item)) {
            (Some(test), _) => Ok(vec![test]),
            (None, None) => Err(unknown(item)),
            (None, Some(names)) => {
                names.and_then(|names| names.map(|name| find(&name).ok_or_else(|| unknown(&name))).collect())
            }
        };
        found.extend(problems.note(resolved).into_iter().flatten());
        // This many wrong names suggest the wrong table, and each suggestion costs a search of all its tests.
        if problems.0.len() >= 20 {
            break;
        }
        if found.len() as u64 > LONGEST_RANGE {
            return Err(too_long("this list").into());
        }
    }
    if found.is_empty() && problems.0.is_empty() {
        problems.0.push(Problem::new("this list names no test").help("a list is like 1-5,8,login"));
    }
    problems.or(found)
}

fn too_long(what: &str) -> Problem {
    Problem::new(format!("{what} names more than {LONGEST_RANGE} tests")).help("that is the limit for one run")
}

/// The names in `3-5`, `a1-3`, `a1-a3` or `TC08-12`. Nothing if the item is no range.
fn range(item: &str) -> Option<Result<impl Iterator<Item = String>, Problem>> {
    static RANGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(.*?)([0-9]+)\s*[-–]\s*(.*?)([0-9]+)$").expect("a valid pattern"));
    let parts = RANGE.captures(item)?;
    let (prefix, width) = (parts[1].to_string(), parts[2].len());
    if !parts[3].is_empty() && parts[3].to_lowercase() != prefix.to_lowercase() {
        return None;
    }
    Some(match (parts[2].parse::<u64>(), parts[4].parse::<u64>()) {
        (Ok(first), Ok(last)) if first > last => {
            Err(Problem::new(format!("the range {item} runs backwards")).help("put the lower number first"))
        }
        (Ok(first), Ok(last)) if last - first < LONGEST_RANGE => {
            Ok((first..=last).map(move |number| format!("{prefix}{number:0width$}", width = width.min(40))))
        }
        _ => Err(too_long(&format!("the range {item}"))),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(list: &str, known: &[&str]) -> Result<String, String> {
        let find = |name: &str| known.iter().copied().find(|known| *known == name);
        let found = resolve(list, find, known.iter().copied(), "the sheet");
        found.map(|names| names.join(" ")).map_err(|problems| problems.0[0].message.clone())
    }

    #[test]
    fn names_and_ranges_mix_and_keep_their_order() {
        let known = ["1", "2", "3", "a1", "a2", "log-in", "TC09", "TC10", "7-8", "1_1", "1_2"];
        assert_eq!(names("3; 1 - 2,log-in,", &known).unwrap(), "3 1 2 log-in");
        assert_eq!(names("a1-2,a1–a2,TC09-10,7-8,1_1-2", &known).unwrap(), "a1 a2 a1 a2 TC09 TC10 7-8 1_1 1_2");
    }

    #[test]
    fn a_range_with_a_gap_backwards_or_without_end_is_refused() {
        assert_eq!(names("1-3", &["1", "3"]).unwrap_err(), "the sheet has no test \"2\"");
        assert_eq!(names("3-1", &["1", "3"]).unwrap_err(), "the range 3-1 runs backwards");
        assert!(names("1-99999999999999999999999", &["1"]).unwrap_err().contains("more than"));
    }

    #[test]
    fn any_choice_of_tests_survives_being_written_as_a_list() {
        let mut rng = fastrand::Rng::with_seed(3);
        let known: Vec<String> = (0..40).map(|number| format!("t{number}")).collect();
        let known: Vec<&str> = known.iter().map(String::as_str).collect();
        for _ in 0..300 {
            let spans: Vec<(usize, usize)> = (0..rng.usize(1..5)).map(|_| (rng.usize(..30), rng.usize(..10))).collect();
            let items: Vec<String> = spans.iter().map(|(first, more)| format!("t{first}-{}", first + more)).collect();
            let wanted: Vec<&str> =
                spans.iter().flat_map(|&(first, more)| known[first..=first + more].to_vec()).collect();
            assert_eq!(names(&items.join([",", " ; ", "\r\n"][rng.usize(..3)]), &known).unwrap(), wanted.join(" "));
        }
    }
}
