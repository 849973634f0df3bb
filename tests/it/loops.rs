//! Tests REPEAT, UNTIL and IF.
