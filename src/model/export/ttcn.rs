//! Writes the cases of a console model as a TTCN-3 module, with a test port and a configuration for Eclipse Titan.

use std::collections::HashMap;

use super::names::identifier;
use crate::base::{Problem, Problems};
use crate::model::{Field, Model, Stage, TransitionAction};
use crate::plan::Form;

/// The templates of a module: each distinct line that is sent or expected, once.
#[derive(Default)]
struct Templates {
    names: HashMap<String, String>,
    source: String,
    problems: Problems,
}

/// Gives the names of files, and their texts. `command` starts the program under test.
pub fn ttcn3(model: &Model, cases: &[Vec<usize>], command: &str) -> Result<Vec<(String, String)>, Problems> {
    if model.transitions.iter().all(|transition| transition.device_action.expect.is_none()) {
        let problem = model.problem("no transition of this model expects a line from a console".into(), &None);
        return Err(problem.help("TTCN-3 is made of the columns Send and Expect").into());
    }
    // The prefix keeps it from being a keyword.
    let (module, mut templates) = (format!("Model_{}", ascii_identifier(&model.name())), Templates::default());
    let mut stage = |stage| model.actions(stage).map(|action| templates.statements(action)).collect::<String>();
    let (opening, closing) = (stage(Stage::StartUp) + stage(Stage::Reset).as_str(), stage(Stage::TearDown));
    let (mut tests, mut control) = (String::new(), String::new());
    for (number, case) in (1..).zip(cases) {
        tests += &format!("\n  testcase tc_{number}() runs on Tester {{\n    f_begin();\n");
        for &made in case {
            for transition in model.moves[made].transitions() {
                let own = &model.transitions[transition];
                let title = [&[model.transition_title(transition)], &own.requirements[..]].concat().join(", ");
                tests += &format!("    // {}\n", title.replace(|letter: char| !matches!(letter, ' '..='~'), "?"));
                tests += &templates.statements(&own.device_action);
            }
        }
        tests += "    f_end();\n  }\n";
        control += &format!("    execute(tc_{number}(), mp_caseTime);\n");
    }
    let source = format!(
        include_str!("ttcn/module.ttcn"),
        module = module,
        templates = templates.source,
        opening = opening,
        closing = closing,
        tests = tests,
        control = control
    );
    let port = |text: &str| text.replace("MODULE", &module.replace('_', "__"));
    let command: String = command
        .chars()
        .flat_map(|letter| matches!(letter, '"' | '\\').then_some('\\').into_iter().chain([letter]))
        .collect();
    templates.problems.drop_repeats();
    templates.problems.or(vec![
        (format!("{module}.ttcn"), source),
        ("Console.hh".into(), port(include_str!("ttcn/Console.hh")).replace("Types.hh", &format!("{module}.hh"))),
        ("Console.cc".into(), port(include_str!("ttcn/Console.cc"))),
        (
            "console.cfg".into(),
            format!("[TESTPORT_PARAMETERS]\n*.console.command := \"{command}\"\n\n[EXECUTE]\n{module}.control\n"),
        ),
    ])
}

fn ascii_identifier(name: &str) -> String {
    identifier(&name.chars().take(30).collect::<String>().replace(|letter: char| !letter.is_ascii(), " "))
}

fn quadruple(letter: char) -> String {
    (letter as u32).to_be_bytes().map(|byte| byte.to_string()).join(", ")
}

/// A literal holds only plain ASCII. The backslash is left out too, since tools differ on what it means.
fn string(text: &str) -> String {
    let letters: Vec<char> = text.chars().collect();
    let is_plain = |letter: &char| matches!(letter, ' '..='~') && *letter != '\\';
    let parts = letters.chunk_by(|a, b| is_plain(a) && is_plain(b)).map(|run| match is_plain(&run[0]) {
        true => format!("\"{}\"", String::from_iter(run).replace('"', "\"\"")),
        false => format!("char({})", quadruple(run[0])),
    });
    parts.reduce(|left, right| format!("{left} & {right}")).unwrap_or("\"\"".into())
}

impl Templates {
    fn statements(&mut self, TransitionAction { send, expect, .. }: &TransitionAction) -> String {
        let mut statements = String::new();
        for (field, is_sent) in [(send, true), (expect, false)] {
            let Some(Field { text, cell }) = field else { continue };
            for line in text.lines() {
                let name = self
                    .name(line, is_sent)
                    .map_err(|problem| Problem { place: cell.clone().map(Into::into), ..problem });
                let (name, cell) = (
                    self.problems.note(name).unwrap_or_default(),
                    cell.as_ref().map(ToString::to_string).unwrap_or_default(),
                );
                statements += &match is_sent {
                    true => format!("    console.send({name});\n"),
                    false => format!("    f_expect({name}, {});\n", string(&cell)),
                };
            }
        }
        statements
    }

    fn name(&mut self, line: &str, is_sent: bool) -> Result<String, Problem> {
        let value = match Form::of(line)? {
            Form::Plain(text) | Form::Text(text) => string(text),
            Form::Contains(part) if !is_sent => {
                let letter = |letter: char| match letter.is_ascii_alphanumeric() || letter == ' ' {
                    true => letter.to_string(),
                    false => format!("\\q{{{}}}", quadruple(letter)),
                };
                format!("pattern \"*{}*\"", part.chars().map(letter).collect::<String>())
            }
            _ => {
                return Err(Problem::new(format!("{line} cannot be written as TTCN-3"))
                    .help("a line is a text, <<clear>> or <<text …>>; an expected one may also be <<contains …>>"));
            }
        };
        let name = format!("t_{}_{}", ascii_identifier(line), self.names.len() + 1);
        let define = |value: &String| {
            self.source += &format!("  template universal charstring {name} := {value};\n");
            name
        };
        Ok(self.names.entry(value).or_insert_with_key(define).clone())
    }
}
