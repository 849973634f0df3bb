//! Finds the value of a variable in `--var`, a suite's `vars`, or the sheet `Texts`.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use super::data_table::{is_blank, is_filled, is_title};
use crate::base::{CellRef, Place, Problem, Problems, Variables, did_you_mean, name_key};
use crate::sheet::{Cell, Row, Sheet};

/// The variable that names the language of a run.
pub(in crate::plan) const LANGUAGE: &str = "language";

/// The variable that counts the rounds of the innermost loop, from 1.
pub const ROUND: &str = "round";

/// A sheet `Texts`.
pub struct Texts {
    sheet: Sheet,
    /// The texts in the run's language.
    usual: Language,
    /// The texts in the other languages, by title. Each is read when a suite first uses it.
    others: HashMap<String, OnceLock<Result<Language, Problems>>>,
}

struct Language {
    /// The title of its column, as the variable [`LANGUAGE`].
    title: Variables,
    values: Variables,
    /// Rows with no usable text in this language. Each is a problem only where it is used.
    gaps: HashMap<String, Problem>,
}

impl Texts {
    pub fn read(sheet: &Sheet, language: Option<&str>) -> Result<Texts, Problems> {
        let titles = sheet.row(find_columns(sheet, language)?.1.row()).cells().filter_map(|cell| cell.label());
        let others = titles.map(|title| (name_key(title), OnceLock::new())).collect();
        Ok(Texts { sheet: sheet.clone(), usual: Language::read(sheet, language)?, others })
    }

    fn language(&self, name: Option<&str>) -> Result<&Language, Problems> {
        let Some(name) = name else { return Ok(&self.usual) };
        match self.others.get(name) {
            Some(other) => other.get_or_init(|| Language::read(&self.sheet, Some(name))).as_ref().map_err(Clone::clone),
            None => Err(no_language(&self.sheet, Some(name)).into()),
        }
    }
}

/// What a sheet `Texts` holds in its first language.
pub fn texts_of(sheet: &Sheet) -> Result<Variables, Problems> {
    Ok(Language::read(sheet, None)?.values)
}

impl Language {
    /// Names stand in the first column. With no language given, the one next to them is taken.
    fn read(sheet: &Sheet, language: Option<&str>) -> Result<Language, Problems> {
        let (name, title) = find_columns(sheet, language)?;
        let language = title.text()?.trim();
        let mut texts = Language { title: named(language), values: Variables::default(), gaps: HashMap::new() };
        let (mut problems, mut first) = (Problems::default(), HashMap::<String, CellRef>::new());
        for cell in sheet.rows().filter(|row| row.index() > title.row()).filter_map(|row| row.cell(name)) {
            let Some(name) = problems.note(cell.text()).filter(|name| !is_blank(name)).map(str::trim) else { continue };
            if let Some(first) = first.insert(name_key(name), cell.place()) {
                let problem = Problem::new(format!("the text \"{name}\" is also in {}", first.address()));
                problems.0.push(problem.at(cell.place()).help("give each text a name of its own"));
            }
            let gap = match sheet.text(cell.row(), title.column()) {
                Ok(text) if !is_blank(text) => {
                    let empty = matches!(name_key(text).as_str(), "<<clear>>" | "<<leer>>");
                    texts.values.set(name, if empty { "" } else { text });
                    continue;
                }
                Ok(_) => Problem::new(format!("the text \"{name}\" is missing in the language {language}"))
                    .at(sheet.place(cell.row(), title.column()))
                    .help("fill it in; <<clear>> is the empty text"),
                Err(problem) => problem,
            };
            texts.gaps.insert(name_key(name), gap);
        }
        problems.or(texts)
    }
}

fn named(language: &str) -> Variables {
    let mut variables = Variables::default();
    variables.set(LANGUAGE, language.trim());
    variables
}

/// The column of the names, and the title of the language.
fn find_columns<'a>(sheet: &'a Sheet, language: Option<&str>) -> Result<(u16, Cell<'a>), Problem> {
    let wanted = |cell: &Cell| language.is_none_or(|language| cell.label().map(name_key) == Some(name_key(language)));
    let found = sheet.rows().find_map(|row| Some((titles(row).next()?.column(), titles(row).skip(1).find(wanted)?)));
    found.ok_or_else(|| no_language(sheet, language))
}

fn titles(row: Row<'_>) -> impl Iterator<Item = Cell<'_>> {
    row.cells().filter(|cell| is_filled(cell) && !is_title(cell, &["idx"]))
}

fn no_language(sheet: &Sheet, language: Option<&str>) -> Problem {
    let header = sheet.rows().find(|row| titles(*row).nth(1).is_some());
    let known: Vec<&str> =
        header.into_iter().flat_map(|row| titles(row).skip(1)).filter_map(|cell| cell.label()).collect();
    let problem = match language.filter(|_| !known.is_empty()) {
        Some(language) => Problem::new(format!("the sheet Texts has no language \"{language}\""))
            .help(format!("it has {}", known.join(", "))),
        None => Problem::new("the sheet Texts has no header").help("its titles are Name, then one for each language"),
    };
    problem.at(Place::Sheet(sheet.reference().clone()))
}

/// The variables that have a value before the run. Cheap to clone.
#[derive(Clone, Default)]
pub struct Scope {
    /// The values from `--var` and from suites. They take precedence over all texts.
    pub(in crate::plan) given: Variables,
    /// The texts of the nearest workbook come last, and take precedence.
    texts: Vec<Arc<Texts>>,
    /// The language that a suite asks for in place of the run's, by [`name_key`].
    language: Option<Arc<str>>,
    /// The language that was asked for, as the variable [`LANGUAGE`]. Any other value of that name takes precedence.
    built_in: Variables,
}

impl Scope {
    /// The scope of a run, outside any workbook.
    pub(in crate::plan) fn new(given: Variables, language: Option<&str>) -> Scope {
        Scope { given, built_in: language.map(named).unwrap_or_default(), ..Scope::default() }
    }

    /// For a row of a suite.
    pub(in crate::plan) fn set_language(&mut self, language: &str) {
        (self.language, self.built_in) = (Some(name_key(language).into()), named(language));
    }

    /// The title of the column in use, of the nearest sheet `Texts` that has several languages.
    pub fn language_among_several(&self) -> Option<&str> {
        // One of the titles is that of the names.
        let texts = self.texts.iter().rfind(|texts| texts.others.len() > 2)?;
        texts.language(self.language.as_deref()).ok()?.title.find(LANGUAGE)
    }

    /// The scope within a workbook that has these texts.
    pub(in crate::plan) fn within(&self, texts: Option<&Arc<Texts>>) -> Scope {
        let mut scope = self.clone();
        if let Some(texts) = texts {
            scope.texts.retain(|outer| !Arc::ptr_eq(outer, texts));
            scope.texts.push(texts.clone());
        }
        scope
    }

    fn layers(&self) -> impl DoubleEndedIterator<Item = &Variables> {
        let titles = self.languages().flatten().map(|language| &language.title);
        let texts = self.languages().flatten().map(|language| &language.values);
        [&self.built_in].into_iter().chain(titles).chain(texts).chain([&self.given])
    }

    fn languages(&self) -> impl DoubleEndedIterator<Item = Result<&Language, Problems>> {
        self.texts.iter().map(|texts| texts.language(self.language.as_deref()))
    }

    pub(in crate::plan) fn get(&self, name: &str) -> Option<&str> {
        self.layers().rev().find_map(|layer| layer.find(name))
    }

    /// Gives those variables of a text that have a value.
    pub(in crate::plan) fn used_in(&self, text: &str) -> Variables {
        let mut variables = Variables::default();
        for (name, value) in Variables::used_in(text).filter_map(|name| Some((name, self.get(name)?))) {
            variables.set(name, value);
        }
        variables
    }

    pub fn all(&self) -> Variables {
        let mut variables = Variables::default();
        self.layers().flat_map(Variables::iter).for_each(|(name, value)| variables.set(name, value));
        variables
    }

    /// Why a name has no value. `stored` are further names to suggest.
    pub(in crate::plan) fn lacks<'a>(&'a self, name: &str, stored: impl Iterator<Item = &'a str>) -> Problem {
        let gap = self.languages().rev().find_map(|language| match language {
            Ok(language) => language.gaps.get(&name_key(name)).cloned(),
            Err(problems) => problems.0.into_iter().next(),
        });
        gap.unwrap_or_else(|| {
            let known = self.layers().flat_map(Variables::iter).map(|(name, _)| name).chain(stored);
            let built_in = match name_key(name).as_str() {
                LANGUAGE => Some("give --lang, or add a sheet Texts with a column for each language".into()),
                ROUND => {
                    Some("it counts the rounds between REPEAT or UNTIL and <<END>>, and has a value only there".into())
                }
                _ => None,
            };
            let help = built_in.or_else(|| did_you_mean(name, known)).unwrap_or_else(|| {
                format!(
                    "give --var {name}=VALUE, add a row to the sheet Texts, or <<store {name}>> it earlier in the same \
                     test, in a block that is sure to run: not with ~IF, in an UNTIL or in only one branch of an IF"
                )
            });
            Problem::new(format!("the variable \"{name}\" has no value")).help(help)
        })
    }
}

impl PartialEq for Scope {
    fn eq(&self, other: &Scope) -> bool {
        self.given == other.given
            && self.language == other.language
            && self.texts.iter().map(Arc::as_ptr).eq(other.texts.iter().map(Arc::as_ptr))
    }
}

impl Eq for Scope {}

impl Hash for Scope {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.given.hash(state);
        self.texts.iter().for_each(|texts| Arc::as_ptr(texts).hash(state));
    }
}
