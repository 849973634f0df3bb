//! Mistakes in a workbook or a command are refused before anything moves.
