//! Loads the project's scripts. Each Rhai file in `wrappers/` may define an object type, and functions for `EVAL`.

mod budget;
mod channel;
mod object_type;
mod sandbox;
mod settings;
pub mod source;
mod verbs;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;
use rhai::{AST, ASTNode, Dynamic, Expr, Position, Stmt};

pub use object_type::ObjectType;
pub use settings::ScriptSettings;

use super::wrapper::Action;
use crate::base::{Problem, Problems, Project, Stop, Verdict, did_you_mean, read_text};
use crate::device::Device;
use crate::gui_map::Object;
use source::{Script, line};

/// These are part of the language, but are called like functions.
const KEYWORDS: [&str; 9] =
    ["print", "debug", "type_of", "Fn", "call", "curry", "is_def_var", "is_def_fn", "is_shared"];

impl Script {
    /// The project's scripts, in the order of their names.
    pub fn load_all(project: &Project) -> Result<Vec<Arc<Script>>, Problems> {
        let files = std::fs::read_dir(project.wrappers()).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<PathBuf> =
            files.filter(|path| path.extension().is_some_and(|kind| kind == "rhai")).collect();
        paths.sort();
        let mut problems = Problems::default();
        let scripts = paths.iter().filter_map(|path| problems.note(Script::load(path)).map(Arc::new)).collect();
        problems.or(scripts)
    }

    fn load(path: &Path) -> Result<Script, Problems> {
        let text = read_text(path)?;
        let ast = sandbox::idle().compile(text.trim_start_matches('\u{feff}'));
        let ast = ast.map_err(|error| Problem::new(error.0.to_string()).at(line(path, error.1)))?;
        let unknown = unknown_calls(&ast).into_iter().map(|(problem, at)| problem.at(line(path, at)));
        Problems(unknown.collect()).or(Script { path: path.into(), ast: ast.clone_functions_only() })
    }
}

/// Rhai notices an unknown function only when it is called. This finds such calls before the run.
fn unknown_calls(ast: &AST) -> Vec<(Problem, Position)> {
    static NATIVE: LazyLock<HashSet<(String, usize)>> = LazyLock::new(|| {
        let signature =
            |function: rhai::FuncInfo| Some((function.metadata.name.to_string(), function.metadata.num_params));
        sandbox::idle().collect_fn_metadata(None, signature, true).into_iter().collect()
    });
    let own: Vec<(String, usize)> =
        ast.iter_functions().map(|function| (function.name.into(), function.params.len())).collect();
    let mut unknown = Vec::new();
    ast.walk(&mut |nodes: &[ASTNode]| {
        let (call, at, counts) = match nodes.last() {
            Some(ASTNode::Expr(Expr::FnCall(call, at)) | ASTNode::Stmt(Stmt::FnCall(call, at))) => (call, at, 0..=0),
            // A built-in method takes what it is called on as its first argument; a script's own, as `this`.
            Some(ASTNode::Expr(Expr::MethodCall(call, at))) => (call, at, 0..=1),
            _ => return true,
        };
        let (name, given) = (call.name.as_str(), call.args.len());
        let known = || own.iter().chain(NATIVE.iter());
        let fits = |(known, takes): &(String, usize)| {
            known == name && takes.checked_sub(given).is_some_and(|more| counts.contains(&more))
        };
        if call.op_token.is_none() && !KEYWORDS.contains(&name) && !known().any(fits) {
            let problem = match known().any(|(known, _)| known == name) {
                true => Problem::new(format!("the function {name} does not take {given} arguments")),
                false => Problem {
                    help: did_you_mean(name, known().map(|(known, _)| known.as_str())),
                    ..Problem::new(format!("there is no function {name}"))
                },
            };
            unknown.push((problem, *at));
        }
        true
    });
    unknown
}

struct Eval {
    script: Arc<Script>,
    /// The call, with the script's functions.
    call: AST,
}

/// The action for what follows `EVAL~`: a call of one of the scripts' functions.
pub fn compile_eval(scripts: &[Arc<Script>], call: &str) -> Result<Box<dyn Action>, Problem> {
    // A variable's text is handed over as a value, so that it can never be run as code.
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""\$\{([^{}"\\]*)\}"|\$\{([^{}"\\]*)\}|("(?:[^"\\]|\\.)*")"#).expect("a valid pattern")
    });
    let name = call.split('(').next().unwrap_or_default().trim();
    let script = match &scripts.iter().filter(|script| script.has(name)).collect::<Vec<_>>()[..] {
        [script] => Arc::clone(script),
        [] => {
            let known: Vec<&str> =
                scripts.iter().flat_map(|script| script.ast.iter_functions()).map(|function| function.name).collect();
            let help = did_you_mean(name, known)
                .unwrap_or("write EVAL~name(arguments), and fn name(…) in a .rhai file there".into());
            return Err(Problem::new(format!("no script in the folder wrappers has a function {name}")).help(help));
        }
        [one, other, ..] => {
            let problem = format!("both {}.rhai and {}.rhai have a function {name}", one.name(), other.name());
            return Err(Problem::new(problem).help("rename one of them"));
        }
    };
    let code = VARIABLE.replace_all(call.trim().trim_end_matches(';'), |found: &regex::Captures| {
        match (found.get(1).or(found.get(2)), &found[0]) {
            (Some(name), _) => format!("expand(\"${{{}}}\")", name.as_str()),
            (None, text) if text.contains("${") => format!("expand({text})"),
            (None, text) => text.into(),
        }
    });
    let call = sandbox::idle()
        .compile_expression(&*code)
        .map_err(|error| Problem::new(format!("the call cannot be read: {}", error.0)))?;
    let call = call.merge(&script.ast);
    match unknown_calls(&call).into_iter().next() {
        Some((problem, _)) => Err(problem),
        None => Ok(Box::new(Eval { script, call })),
    }
}

impl Action for Eval {
    fn presses(&self) -> bool {
        true
    }

    fn run(&self, device: &mut Device) -> Result<Verdict, Stop> {
        let object = Arc::new(Object::default());
        // A function belongs to no block, so it may run on any screen.
        device.leave_screen();
        device.step(&object, |device| {
            let (result, _) =
                sandbox::run(device, &object, &self.script, true, |engine| engine.eval_ast::<Dynamic>(&self.call))?;
            Ok(match result.as_bool() {
                Ok(false) => Verdict::failed("the function gave false"),
                _ if result.is_unit() => Verdict::passed(),
                _ => Verdict::passed().seeing(result.to_string()),
            })
        })
    }
}
