//! Holds the page's files, which are built into the program.

macro_rules! embedded {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embedded![
    "app.js",
    "changes.js",
    "dom.js",
    "editing.js",
    "fields.js",
    "history-pane.js",
    "icon.svg",
    "index.html",
    "jog.js",
    "keyboard-editor.js",
    "keypads.js",
    "link.js",
    "map-pane.js",
    "object-editor.js",
    "object-types.js",
    "proposal.js",
    "question.js",
    "record-pane.js",
    "recorder.js",
    "results-pane.js",
    "review.js",
    "rig-draft.js",
    "rig-marks.js",
    "rig-pane.js",
    "run.js",
    "screens.js",
    "session.js",
    "stage.js",
    "tables.js",
    "teach.css",
    "tests-pane.js",
    "unsaved.js"
];

pub fn find(name: &str) -> Option<&'static str> {
    FILES.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

/// For the page's files and those of a report. The browser saves a file of any other kind.
pub fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next().unwrap_or_default() {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "log" | "txt" => "text/plain; charset=utf-8",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "mp4" => "video/mp4",
        _ => "application/octet-stream",
    }
}
