//! Lets plain loops use the widest vector instructions of the processor at hand.

use rten_simd::{Isa, SimdOp};

struct Vectorised<Work>(Work);

impl<T, Work: FnOnce() -> T> SimdOp for Vectorised<Work> {
    type Output = T;

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> T {
        (self.0)()
    }
}

/// The work is compiled once for each kind of processor, as far as it is inlined: mark it `#[inline(always)]`.
pub fn wide<T>(work: impl FnOnce() -> T) -> T {
    Vectorised(work).dispatch()
}
