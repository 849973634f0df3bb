//! Reads the syntax of a cell, and turns its text into a [`Value`].

use super::negation;
use crate::base::{Problem, Value, Variables, did_you_mean, glyphs, name_key, number_in};

const KEYWORDS: [&str; 10] = ["clear", "leer", "text", "match", "contains", "not", "between", "min", "max", "store"];

/// A cell whose syntax is read, and whose variables are not yet expanded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form<'a> {
    Plain(&'a str),
    /// Taken as it stands, `${…}` included.
    Text(&'a str),
    Match(&'a str),
    Contains(&'a str),
    Not(&'a str),
    /// `<<not …>>` around another form. It holds that form's whole text.
    Negated(&'a str),
    Between(&'a str),
    Min(&'a str),
    Max(&'a str),
    Store(&'a str),
}

impl<'a> Form<'a> {
    pub fn of(cell: &'a str) -> Result<Form<'a>, Problem> {
        let form = Form::read(cell)?;
        Variables::validate(form.expandable())?;
        if let Form::Negated(inner) = form {
            match Form::read(inner)? {
                Form::Not(_) | Form::Negated(_) | Form::Store(_) => {
                    return Err(Problem::new("<<not …>> cannot contain <<not …>> or <<store …>>")
                        .help("say directly what the object must show"));
                }
                Form::Plain(text) => negation::validate_text(text)?,
                Form::Contains(part) => negation::validate_part(part)?,
                Form::Match(pattern) => negation::validate_pattern(pattern)?,
                Form::Text(_) | Form::Between(_) | Form::Min(_) | Form::Max(_) => {}
            }
        }
        Ok(form)
    }

    fn read(cell: &'a str) -> Result<Form<'a>, Problem> {
        let as_text = "for a text that looks like this, write <<text …>> around it";
        let Some(opened) = cell.trim().strip_prefix("<<") else {
            let problem = || Problem::new("this cell looks like a form, but does not begin with <<").help(as_text);
            return if has_wrong_brackets(cell) { Err(problem()) } else { Ok(Form::Plain(cell)) };
        };
        let inner = opened.strip_suffix(">>");
        let words = inner.unwrap_or(opened).trim_start();
        let (keyword, rest) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
        let key = name_key(keyword);
        if inner.is_none() {
            // "<< Back" is a button's text, but "<<clear>" is a mistake.
            let mistake =
                !opened.starts_with(char::is_whitespace) && KEYWORDS.contains(&key.split('>').next().unwrap_or(""));
            let problem = || Problem::new("this cell begins with << but does not end with >>").help(as_text);
            return if mistake { Err(problem()) } else { Ok(Form::Plain(cell)) };
        }
        if key != "text" && rest.split(">>").skip(1).any(|after| after.contains("<<")) {
            return Err(Problem::new("a cell can hold only one expectation")
                .help("repeat the object's row for each further one"));
        }
        let argument = rest.trim();
        let form = match key.as_str() {
            "clear" | "leer" if argument.is_empty() => return Ok(Form::Text("")),
            "text" => return Ok(Form::Text(rest)),
            "not" if argument.starts_with("<<") && argument.ends_with(">>") => Form::Negated(argument),
            "not" => negation::validate_text(argument).map(|()| Form::Not(argument))?,
            "match" => Form::Match(argument),
            "contains" => Form::Contains(argument),
            "between" => Form::Between(argument),
            "min" => Form::Min(argument),
            "max" => Form::Max(argument),
            "store" if argument.contains(['$', '{', '}']) => {
                return Err(Problem::new("<<store …>> takes a name without ${ }")
                    .help("write <<store code>>, and later ${code}"));
            }
            "store" => Form::Store(argument),
            "clear" | "leer" => return Err(Problem::new(format!("<<{keyword}>> takes no argument")).help(as_text)),
            _ => {
                let help = did_you_mean(keyword, KEYWORDS).unwrap_or(as_text.into());
                return Err(Problem::new(format!("<<{keyword}>> is not a known form")).help(help));
            }
        };
        if argument.is_empty() {
            return Err(Problem::new(format!("<<{keyword}>> needs an argument")).help(format!("write <<{key} …>>")));
        }
        Ok(form)
    }

    /// The part in which variables are expanded.
    pub(in crate::plan) fn expandable(self) -> &'a str {
        use Form::*;
        match self {
            Plain(text) | Match(text) | Contains(text) | Not(text) | Between(text) | Min(text) | Max(text) => text,
            // A negation within a negation is refused, and must not be followed to any depth.
            Negated(inner) => {
                Form::read(inner).ok().filter(|form| !matches!(form, Negated(_))).map_or("", Form::expandable)
            }
            Text(_) | Store(_) => "",
        }
    }

    /// Finds what is wrong with the form whatever its variables hold. A stored value is known only during the run.
    pub(in crate::plan) fn validate_without_values(self, point: &str) -> Result<(), Problem> {
        let with_every_variable = |value: &str| {
            let mut variables = Variables::default();
            Variables::used_in(self.expandable()).for_each(|name| variables.set(name, value));
            self.value(&variables, point).map(drop)
        };
        // A variable may be the lower limit, the upper limit or both.
        with_every_variable("1").or_else(|problem| {
            let mut others = ["999999999999", "-999999999999", "1 2"].into_iter();
            if others.any(|value| with_every_variable(value).is_ok()) { Ok(()) } else { Err(problem) }
        })
    }

    /// `point` is the locale's decimal separator.
    pub fn value(self, variables: &Variables, point: &str) -> Result<Value, Problem> {
        let expand = |text| variables.expand(text).map(|text| text.into_owned());
        Ok(match self {
            Form::Plain(text) if text.contains("${") => Value::Literal(expand(text)?),
            Form::Plain(text) => Value::Plain(text.into()),
            Form::Text(text) => Value::Literal(text.into()),
            Form::Match(pattern) => {
                let mut escaped = Variables::default();
                for name in Variables::used_in(pattern) {
                    escaped.set(name, regex::escape(variables.get(name)?));
                }
                let value = Value::matching(&escaped.expand(pattern)?)?;
                let has_empty_variable = escaped.iter().any(|(_, text)| text.is_empty());
                if has_empty_variable && ["", "any Text 1"].iter().all(|text| value.accepts(text)) {
                    let problem = Problem::new("a variable of this pattern is empty, so it matches every text");
                    return Err(problem.help("give the variable a value"));
                }
                value
            }
            Form::Contains(part) => match expand(part)? {
                part if glyphs(&part).is_empty() => {
                    return Err(Problem::new("every text contains the empty text").help("give the variable a value"));
                }
                part => Value::Contains(part),
            },
            Form::Not(text) => Value::Not(negation::validated_expansion(expand(text)?)?),
            Form::Negated(inner) => Form::read(inner)?.value(variables, point)?.opposite(),
            Form::Between(limits) => between(&expand(limits)?, point)?,
            Form::Min(least) => Value::Between(number(&expand(least)?, point)?, f64::INFINITY),
            Form::Max(most) => Value::Between(f64::NEG_INFINITY, number(&expand(most)?, point)?),
            Form::Store(_) => Value::Capture,
        })
    }
}

/// Whether a cell is like `<clear>`, `«contains a»` or `min 5>>`. A SET block would type that, and pass.
fn has_wrong_brackets(cell: &str) -> bool {
    let cell = cell.trim();
    let is_bracketed = cell.ends_with(">>") || cell.starts_with(['<', '«']) && cell.ends_with(['>', '»']);
    let mut words = cell.trim_matches(['<', '>', '«', '»']).split_whitespace();
    // With a capital, the word is more likely a button's text, so case counts here.
    is_bracketed
        && match (words.next(), words.next()) {
            (Some("clear" | "leer"), None) => true,
            // "<not set>" is a common placeholder.
            (Some("not"), Some(_)) => cell.ends_with(">>"),
            (Some(keyword), Some(_)) => KEYWORDS.contains(&keyword),
            _ => false,
        }
}

fn between(limits: &str, point: &str) -> Result<Value, Problem> {
    let [least, most] = limits.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err(Problem::new("<<between …>> takes two numbers").help("write them like <<between 19.5 21>>"));
    };
    match (number(least, point)?, number(most, point)?) {
        (low, high) if low <= high => Ok(Value::Between(low, high)),
        _ => Err(Problem::new(format!("no number is between {least} and {most}")).help("put the lower limit first")),
    }
}

/// Reads a number with a decimal point or a decimal comma. Before exactly three digits, only the locale's own `point`
/// counts as a decimal separator.
pub fn number(text: &str, point: &str) -> Result<f64, Problem> {
    let text = text.trim();
    let bare = text.chars().all(|c| c.is_ascii_digit() || "+-−.,'".contains(c));
    match bare.then(|| number_in(text)).flatten().as_deref() {
        Some(&[number]) if number.is_finite() => Ok(number),
        Some(&[one, other]) if text.contains(point) => Ok(if one.abs() < other.abs() { one } else { other }),
        Some(&[one, other]) => {
            let help = format!("write a whole number with no separator, or a fraction with a further zero: {text}0");
            Err(Problem::new(format!("{text} could mean {one} or {other}")).help(help))
        }
        _ => {
            Err(Problem::new(format!("\"{text}\" is not a number")).help("write it like -3, 2.5 or 2,5, with no unit"))
        }
    }
}

/// Whether a cell is like `#3`.
pub fn is_position(text: &str) -> bool {
    text.trim().strip_prefix('#').is_some_and(|digits| digits.parse::<u32>().is_ok())
}

/// The cell that stands for exactly this text. `has_items`: the object may take `#3` for a position.
pub fn cell_for(text: &str, has_items: bool) -> String {
    if glyphs(text).is_empty() {
        return "<<clear>>".into();
    }
    let plain = Form::of(text) == Ok(Form::Plain(text)) && !text.contains("${") && !(has_items && is_position(text));
    if plain { text.into() } else { format!("<<text {text}>>") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(cell: &str) -> Result<Value, Problem> {
        let mut variables = Variables::default();
        variables.set("price", "1.5 (net)");
        variables.set("syntax", "<<clear>>");
        Form::of(cell)?.value(&variables, ".")
    }

    #[test]
    fn each_form_accepts_what_it_says() {
        let cases = [
            (" <<LEER>> ", "", "x"),
            ("<<text <<clear>>>>", "<<clear>>", ""),
            ("<<text ${price}>>", "${price}", "1.5 (net)"),
            ("${syntax}", "<<clear>>", ""),
            ("<<match ${price}\\d>>", "1.5 (net)7", "1x5 net7"),
            ("<<contains ${price}>>", "a 1.5 (net) b", "1.5"),
            ("<<not <<clear>>>>", "x", ""),
            ("<<not <<contains ${price}>>>>", "1.5", "a 1.5 (net) b"),
            ("<<not <<match E\\d+>>>>", "E", "E04"),
            ("<<not <<min 5>>>>", "4 V", "5 V"),
            ("<<not <<text \"${a\">>>>", "${a", "\"${a\""),
            ("<<not Max Meier>>", "Anna", "Max Meier"),
            ("<<not Contacts list>>", "Anna", "Contacts list"),
            ("<not set>", "<not set>", "Anna"),
            ("<<between -1,5 2>>", "−1.5 V", "2.1"),
            ("<<max 1.414>>", "1.4", "2"),
            ("<< Back", "<< Back", "Back"),
        ];
        for (cell, right, wrong) in cases {
            let value = value(cell).unwrap();
            assert!(value.accepts(right) && !value.accepts(wrong), "{cell}");
        }
    }

    #[test]
    fn a_slip_is_never_taken_for_a_text() {
        let mistakes = ["<<claer>>", "<<clear>", "<<not a>>\n<<not b>>", "<clear>", "<<contains>>", "<<>>"];
        for cell in mistakes.into_iter().chain(["<<between 3 1>>", "<<min 1,000>>", "<<max 5 s>>", "<<store ${a}>>"]) {
            assert!(value(cell).is_err(), "{cell}");
        }
    }

    #[test]
    fn a_negation_that_could_never_fail_is_refused() {
        let mistakes = "contains Error; Contians Error; matches E.*; min 5; > 5; empty; clear; \"Error\"; „Error“; 'Error'; \
            ${price; $price; {price}; Error*; Error|Fault; #3; <contains a>; <<contains a; << Error >>; <<not a>>; \
            <<store a>>; <<contains \"Error\">>; <<contains *Error*>>; <<match /Error/>>; <<contains ${price>>";
        for mistake in mistakes.split("; ") {
            assert!(value(&format!("<<not {mistake}>>")).is_err(), "{mistake}");
        }
        assert!(value("<<not contains Error>>").unwrap_err().help.unwrap().contains("<<not <<contains Error>>>>"));
        assert!(value("${price").is_err() && value(&["<<not ".repeat(4000), ">>".repeat(4000)].concat()).is_err());
    }

    #[test]
    fn any_captured_text_reads_back_as_itself() {
        let pieces = ["<<", ">>", "clear", "text", "not", " ", "${price}", "${", "#3", "=1+1", "007", "\n", "é", ">"];
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            let text: String = (0..rng.usize(..6)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let read = value(&cell_for(&text, true)).unwrap();
            assert_eq!(glyphs(read.text().unwrap()), glyphs(&text), "{text:?}");
            assert!(!matches!(read, Value::Plain(text) if is_position(&text)));
        }
    }
}
