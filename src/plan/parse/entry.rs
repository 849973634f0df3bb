//! Parses one line of a test sequence.

use super::data_table::{DataTable, block_key};
use super::target::names_table;
use crate::base::{Problem, did_you_mean, name_key};

const KEYWORDS: [&str; 13] = [
    "LINK",
    "LINA",
    "LINX",
    "CALL",
    "EVAL",
    "DEVICE",
    "WAIT",
    "<<PAUSE>>",
    "REPEAT",
    "UNTIL",
    "IF",
    "<<ELSE>>",
    "<<END>>",
];

/// How a sequence runs a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockMode {
    AsWritten,
    /// `Block~CHK`
    Verify,
    /// `Block~IF`
    IfShowing,
    /// `IF~Block` and `UNTIL~Block`: as `Verify`, but a check that does not hold is an answer and no failure.
    Condition,
}

/// An entry that controls those which follow it, up to its `<<END>>`.
#[derive(Clone, Copy)]
pub enum Control<'a> {
    Repeat { rounds: &'a str },
    Until { block: usize, rounds: &'a str },
    If { block: usize },
}

#[derive(Clone)]
pub enum SequenceLine<'a> {
    Block(usize, BlockMode),
    Link { table: &'a str, tests: &'a str },
    Rows { table: &'a str, rows: &'a str },
    Call { name: &'a str, arguments: Vec<&'a str> },
    Eval(&'a str),
    Device(&'a str),
    Wait(&'a str),
    Pause,
    Comment(&'a str),
    Control(Control<'a>),
    Else,
    End,
}

impl<'a> SequenceLine<'a> {
    pub fn read(line: &'a str, table: &DataTable) -> Result<SequenceLine<'a>, Problem> {
        if let Some(comment) = line.strip_prefix('#') {
            return Ok(SequenceLine::Comment(comment));
        }
        let (head, rest) = line.split_once('~').map_or((line, ""), |(head, rest)| (head.trim(), rest.trim()));
        let block = table.block(head);
        // Blocks first: a phone has screens called Call and Device.
        match (block, name_key(rest).as_str()) {
            (Some(block), "") => return Ok(SequenceLine::Block(block, BlockMode::AsWritten)),
            (Some(block), "chk") => return Ok(SequenceLine::Block(block, BlockMode::Verify)),
            (Some(block), "if") => return Ok(SequenceLine::Block(block, BlockMode::IfShowing)),
            _ => {}
        }
        let fields: Vec<&str> = rest.split('~').map(str::trim).collect();
        let malformed = |shape: &str| {
            Err(Problem::new(format!("\"{line}\" is incomplete, or has too many ~")).help(format!("write {shape}")))
        };
        let condition = |name| table.block(name).ok_or_else(|| unknown_block(name, "", table));
        match name_key(head).as_str() {
            "link" | "lina" => match fields[..] {
                [_, table, tests] | [table, tests] if !tests.is_empty() => Ok(SequenceLine::Link { table, tests }),
                [tests] if !tests.is_empty() => Ok(SequenceLine::Link { table: "", tests }),
                _ => malformed("LINK~~book.xlsx#Sheet~tests, or LINK~~~tests within this sheet"),
            },
            "linx" => match fields[..] {
                [_, table] if names_table(table) => Ok(SequenceLine::Rows { table, rows: "" }),
                [_, table, rows] | [table, rows] => Ok(SequenceLine::Rows { table, rows }),
                [table] if !table.is_empty() => Ok(SequenceLine::Rows { table, rows: "" }),
                _ => malformed("LINX~~book.xlsx#Sheet~rows; without rows, all of them run"),
            },
            "call" if fields[0].is_empty() => malformed("CALL~name~argument"),
            "call" => Ok(SequenceLine::Call { name: fields[0], arguments: fields[1..].to_vec() }),
            "eval" if rest.is_empty() => malformed("EVAL~function(argument)"),
            "eval" => Ok(SequenceLine::Eval(rest)),
            "device" if rest.is_empty() => malformed("DEVICE~B"),
            "device" => Ok(SequenceLine::Device(rest)),
            "wait" if rest.is_empty() => malformed("WAIT~2.5, in seconds"),
            "wait" => Ok(SequenceLine::Wait(rest)),
            "<<pause>>" if rest.is_empty() => Ok(SequenceLine::Pause),
            "repeat" => match fields[..] {
                [rounds] if !rounds.is_empty() => Ok(SequenceLine::Control(Control::Repeat { rounds })),
                _ => malformed("REPEAT~5, then the entries to repeat, then <<END>>"),
            },
            "until" => match fields[..] {
                [block, rounds] if !block.is_empty() && !rounds.is_empty() => {
                    Ok(SequenceLine::Control(Control::Until { block: condition(block)?, rounds }))
                }
                _ => malformed("UNTIL~Block~20, with the block that must come to hold and the most rounds it may take"),
            },
            "if" => match fields[..] {
                [block] if !block.is_empty() => Ok(SequenceLine::Control(Control::If { block: condition(block)? })),
                _ => malformed("IF~Block, with the block whose checks decide"),
            },
            "<<else>>" if rest.is_empty() => Ok(SequenceLine::Else),
            "<<end>>" if rest.is_empty() => Ok(SequenceLine::End),
            _ if block.is_some() => Err(Problem::new(format!("a block cannot be run with ~{rest}"))
                .help("write ~CHK or ~IF; any other mode goes in the block's header cell")),
            key => Err(unknown_block(head, key, table)),
        }
    }

    /// The block that it runs or looks at, and how.
    pub fn block(&self) -> Option<(usize, BlockMode)> {
        match *self {
            SequenceLine::Block(block, mode) => Some((block, mode)),
            SequenceLine::Control(Control::Until { block, .. } | Control::If { block }) => {
                Some((block, BlockMode::Condition))
            }
            _ => None,
        }
    }
}

fn unknown_block(name: &str, key: &str, table: &DataTable) -> Problem {
    let help = if key == "exec" || ["exe:", "lnk:", "lna:"].iter().any(|old| key.starts_with(old)) {
        "of EMOS's entries, write LINK~ for LNK: and LNA:, and EVAL~ for EXEC and EXE:".into()
    } else if let Some(help) = help_on_controls(key) {
        help.into()
    } else if name.split([',', ';']).all(|part| table.block(part).is_some()) {
        "put each entry on a line of its own, with Alt+Enter".into()
    } else {
        did_you_mean(name, table.blocks.iter().map(|block| block.name.as_str()).chain(KEYWORDS))
            .unwrap_or("a block is a row with a mark in IDX, and with this name".into())
    };
    Problem::new(format!("this table has no block \"{name}\"")).help(help)
}

/// For the spellings of other languages.
fn help_on_controls(key: &str) -> Option<&'static str> {
    let mut words = key.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
    Some(match words.next()? {
        "end" | "endif" | "endrepeat" | "enduntil" | "endloop" | "ende" => {
            "a REPEAT, UNTIL or IF ends with the line <<END>>"
        }
        "else" | "elif" | "elseif" => "write <<ELSE>> on a line of its own; another IF~Block may follow it",
        "repeat" | "for" | "loop" => "write REPEAT~5, then the entries to repeat, then <<END>>",
        "until" | "while" => "write UNTIL~Block~20, then the entries to repeat until the block holds, then <<END>>",
        "if" => "write IF~Block, then the entries that run if the block holds, then <<END>>",
        _ => return None,
    })
}

/// Whether a comment begins with the block's name, as an entry does that has been switched off.
pub fn switches_off(comment: &str, block: &str) -> bool {
    let comment = block_key(comment.trim_start_matches(|c: char| matches!(c, '#' | ':') || c.is_whitespace()));
    comment.strip_prefix(&block_key(block)).is_some_and(|after| !after.starts_with(char::is_alphanumeric))
}

/// Whether a comment names the block anywhere.
pub fn mentions(comment: &str, block: &str) -> bool {
    let (comment, block) = (block_key(comment), block_key(block));
    comment.match_indices(&block).any(|(at, _)| {
        let after = &comment[at + block.len()..];
        !comment[..at].ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
    })
}
