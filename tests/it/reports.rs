//! Tests what the reports say of failures, merges, comparisons and requirements.
