//! Tells whether a screen shows that the device has crashed.

use super::record::Screen;
use crate::base::name_key;

/// What systems say when a program has crashed.
const CRASH_MESSAGES: [&str; 12] = [
    "has stopped",
    "keeps stopping",
    "not responding",
    "isn't responding",
    "stopped working",
    "has crashed",
    "quit unexpectedly",
    "unhandled exception",
    "fatal error",
    "kernel panic",
    "segmentation fault",
    "reagiert nicht",
];

/// How a screen shows that the device has crashed, if it does.
pub fn crash_of(screen: &Screen) -> Option<String> {
    let is_message = |text: &&String| CRASH_MESSAGES.iter().any(|message| name_key(text).contains(message));
    let message = screen.seen_texts.iter().find(is_message).map(|text| format!("the device says \"{text}\""));
    message.or(screen.view.is_blank.then(|| "the screen goes blank".into()))
}
