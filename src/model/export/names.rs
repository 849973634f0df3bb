//! Turns a model's names into names that other languages accept.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

/// The keywords and fixed names of JavaScript and Java, methods that every Java model has, and the words of our guards.
const RESERVED: &str = "abstract and arguments assert await boolean break byte case catch char class const continue data \
    debugger default delete do double else enum eval export extends false final finally float for function global goto if \
    implements import in Infinity instanceof int interface is let long Math NaN native new not notify notifyAll null or \
    package private protected public return short static strictfp super switch synchronized this throw throws transient \
    true try typeof undefined var void volatile wait while with yield";

/// The name's words, joined by underscores, with a letter in front.
pub fn identifier(name: &str) -> String {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\p{L}\p{Nd}\p{Mn}\p{Mc}]+").expect("a valid pattern"));
    let name = WORD.find_iter(name).map(|word| word.as_str()).collect::<Vec<_>>().join("_");
    if name.starts_with(char::is_alphabetic) { name } else { format!("x{name}") }
}

/// GraphWalker takes the name of an element for a method, and runs the name of a variable as JavaScript.
pub fn script_name(name: &str) -> String {
    let name = identifier(name);
    if RESERVED.split(' ').any(|word| word == name) { name + "_" } else { name }
}

/// A script's name for each. No two are alike, whatever their case.
pub fn distinct_script_names<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let free = |name: String| {
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        std::iter::once(name.clone()).chain(numbered).find(|name| taken.insert(name.to_lowercase()))
    };
    names.map(script_name).filter_map(free).collect()
}
