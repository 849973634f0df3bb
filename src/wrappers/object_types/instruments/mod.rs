//! Lists the object types that use an instrument instead of the screen.

use crate::wrappers::built_in::BuiltIn;

pub const TYPES: &[BuiltIn] = &[];
