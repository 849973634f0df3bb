//! Secret values stay out of everything that a run writes.
