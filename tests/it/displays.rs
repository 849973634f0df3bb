//! Seven-segment, dot-matrix and character displays.
