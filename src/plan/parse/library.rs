//! Opens each workbook of a plan once, and decides for each sheet whether it is a table, a suite or neither.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::data_table::{DataTable, lost_header};
use super::lost_suite::lost_suite;
use super::suite::Suite;
use super::target::is_workbook;
use super::variables::Texts;
use crate::base::{Problem, Problems, Project, did_you_mean, name_key, shown_path};
use crate::sheet::{Locale, Sheet, Workbook};

pub enum Content {
    Table(Arc<DataTable>),
    Suite(Suite),
    /// It was meant to be a table or a suite.
    Broken(Problem),
    Other,
}

pub struct Book {
    pub workbook: Workbook,
    /// One for each sheet.
    contents: Vec<Content>,
    pub texts: Option<Arc<Texts>>,
}

pub struct Library<'a> {
    project: &'a Project,
    pub locale: Locale,
    language: Option<&'a str>,
    books: HashMap<PathBuf, Result<Rc<Book>, Problems>>,
}

impl<'a> Library<'a> {
    pub fn new(project: &'a Project, language: Option<&'a str>) -> Result<Library<'a>, Problem> {
        let settings = project.root.join(Project::FILE);
        let locale = Locale::named(&project.settings.locale).map_err(|problem| problem.at(settings.as_path()))?;
        Ok(Library { project, locale, language, books: HashMap::new() })
    }

    pub fn books(&self) -> impl Iterator<Item = &Rc<Book>> {
        self.books.values().flatten()
    }

    /// The workbook that another one names; itself, if the path is empty.
    pub fn named_by(&mut self, from: &Rc<Book>, path: &str) -> Result<Rc<Book>, Problems> {
        match from.workbook.path().parent() {
            Some(folder) if !path.is_empty() => self.open(&folder.join(path.replace('\\', "/"))),
            _ => Ok(from.clone()),
        }
    }

    pub fn open(&mut self, path: &Path) -> Result<Rc<Book>, Problems> {
        if !self.books.contains_key(path) {
            let book = match dunce::canonicalize(path) {
                Ok(real) if real != path => self.open(&real),
                Ok(_) if path.is_file() => self.read(path),
                Ok(_) => Err(Problem::new(format!("{} is a folder", shown_path(path)))
                    .help("name a workbook in it; a suite runs several")
                    .into()),
                Err(_) => Err(missing(path).into()),
            };
            self.books.insert(path.into(), book);
        }
        self.books[path].clone()
    }

    fn read(&self, path: &Path) -> Result<Rc<Book>, Problems> {
        if !path.starts_with(&self.project.root) {
            let help = format!("move it into {}", self.project.root.display());
            return Err(Problem::new(format!("{} lies outside the project", shown_path(path))).help(help).into());
        }
        let workbook = Workbook::open(path, &self.locale)?;
        let contents: Vec<Content> = workbook.sheets().iter().map(|sheet| content_of(sheet, &workbook)).collect();
        let mut sheets = workbook.sheets().iter().zip(&contents);
        let texts = sheets.find(|(sheet, content)| is_texts(sheet) && matches!(content, Content::Other));
        let texts = texts.filter(|(sheet, _)| sheet.rows().next().is_some());
        let texts = texts.map(|(sheet, _)| Texts::read(sheet, self.language).map(Arc::new)).transpose()?;
        Ok(Rc::new(Book { workbook, contents, texts }))
    }
}

fn is_texts(sheet: &Sheet) -> bool {
    name_key(sheet.name()) == "texts"
}

fn content_of(sheet: &Sheet, workbook: &Workbook) -> Content {
    match DataTable::read(sheet) {
        Some(table) if table.sequence.is_some() => Content::Table(table.into()),
        _ if is_texts(sheet) => Content::Other,
        table => match (Suite::find(sheet), table) {
            (Some(suite), _) => Content::Suite(suite),
            (None, Some(table)) if table.holds_tests() => Content::Table(table.into()),
            (None, _) => {
                lost_header(sheet).or_else(|| lost_suite(sheet, workbook)).map_or(Content::Other, Content::Broken)
            }
        },
    }
}

fn missing(path: &Path) -> Problem {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let files: Vec<String> = files.filter_map(|file| file.file_name().into_string().ok()).collect();
    let books = files.iter().map(String::as_str).filter(|file| is_workbook(file) && !file.starts_with("~$"));
    let usual = folder.join("workbooks").join(&*name);
    let help = (usual.is_file().then(|| format!("there is {}", shown_path(usual.strip_prefix(".").unwrap_or(&usual)))))
        .or_else(|| did_you_mean(&name, books))
        .unwrap_or("a path is relative to the workbook that names it; #Sheet is a sheet of that workbook".into());
    Problem::new(format!("there is no workbook {}", shown_path(path))).help(help)
}

impl Book {
    pub fn content(&self, sheet: &str) -> Result<&Content, Problem> {
        let found = self.workbook.sheet(sheet)?;
        let index = self.workbook.sheets().iter().position(|sheet| std::ptr::eq(sheet, found)).unwrap_or_default();
        match &self.contents[index] {
            Content::Broken(problem) => Err(problem.clone()),
            Content::Other => Err(no_table(&format!("the sheet {}", found.name()))),
            content => Ok(content),
        }
    }

    pub fn suites(&self) -> impl Iterator<Item = &Suite> {
        self.contents.iter().filter_map(|content| if let Content::Suite(suite) = content { Some(suite) } else { None })
    }

    pub fn all_tables(&self) -> impl Iterator<Item = &Arc<DataTable>> {
        self.contents.iter().filter_map(|content| if let Content::Table(table) = content { Some(table) } else { None })
    }

    /// The tables that the workbook's name alone stands for: its row tables or its data tables, as preferred.
    pub fn tables(&self, sideways: bool, problems: &mut Problems) -> Result<Vec<Arc<DataTable>>, Problem> {
        let broken = || {
            self.contents
                .iter()
                .filter_map(|content| if let Content::Broken(problem) = content { Some(problem) } else { None })
        };
        problems.0.extend(broken().cloned());
        let has_preferred = self.all_tables().any(|table| table.sideways == sideways);
        let tables: Vec<_> =
            self.all_tables().filter(|table| table.sideways == sideways || !has_preferred).cloned().collect();
        if tables.is_empty() {
            return Err(broken().next().cloned().unwrap_or_else(|| no_table(&shown_path(self.workbook.path()))));
        }
        Ok(tables)
    }
}

fn no_table(what: &str) -> Problem {
    Problem::new(format!("{what} holds no tests"))
        .help("a data table has the titles IDX and Name and a row Testsequence; a suite has the title table; a state model is for `tapsheet model`")
}
