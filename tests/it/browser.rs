//! Tests the teach page in a real browser.
