//! Computes the functions of single numbers.

use crate::sheet::format::rounded;
use crate::sheet::formula::call::{Call, Function, function};
use crate::sheet::formula::convert::fifteen_digits;
use crate::sheet::formula::value::{Outcome, error, number};

pub const ALL: &[Function] = &[
    function("ABS", 1..=1, |call| number(call.number(0)?.abs())),
    function("CEILING", 2..=2, |call| {
        if call.number(1)? == 0.0 { call.number(0).and(number(0.0)) } else { to_multiple(call, f64::ceil) }
    }),
    function("FLOOR", 2..=2, |call| to_multiple(call, f64::floor)),
    function("INT", 1..=1, |call| number(fifteen_digits(call.number(0)?).floor())),
    function("MOD", 2..=2, modulo),
    function("PI", 0..=0, |_| number(std::f64::consts::PI)),
    function("POWER", 2..=2, power),
    function("RAND", 0..=0, |_| number(fastrand::f64())),
    function("RANDBETWEEN", 2..=2, random_between),
    function("ROUND", 2..=2, round),
    function("ROUNDDOWN", 2..=2, |call| to_places(call, f64::floor)),
    function("ROUNDUP", 2..=2, |call| to_places(call, f64::ceil)),
    function("SIGN", 1..=1, |call| {
        call.number(0).and_then(|value| number(if value == 0.0 { 0.0 } else { value.signum() }))
    }),
    function("SQRT", 1..=1, |call| number(call.number(0)?.sqrt())),
    function("TRUNC", 1..=2, |call| to_places(call, f64::floor)),
];

pub fn power(call: &Call) -> Outcome {
    match (call.number(0)?, call.number(1)?) {
        (0.0, 0.0) => error("#NUM!"),
        (0.0, ..0.0) => error("#DIV/0!"),
        (base, exponent) => number(base.powf(exponent)),
    }
}

/// The result has the sign of the divisor.
fn modulo(call: &Call) -> Outcome {
    let (value, divisor) = (call.number(0)?, call.number(1)?);
    if divisor == 0.0 {
        return error("#DIV/0!");
    }
    let rest = value % divisor;
    number(if rest != 0.0 && (rest < 0.0) != (divisor < 0.0) { rest + divisor } else { rest })
}

fn random_between(call: &Call) -> Outcome {
    let range = call.number(0)?.ceil() as i64..=call.number(1)?.floor() as i64;
    if range.is_empty() { error("#NUM!") } else { number(fastrand::i64(range) as f64) }
}

fn places(call: &Call) -> Outcome<i32> {
    Ok(call.number_or(1, 0.0)?.clamp(-300.0, 300.0) as i32)
}

/// Moves the decimal point in the digits, since multiplying by a power of ten would add a binary error.
fn shifted(digits: impl std::fmt::Display, places: i32) -> f64 {
    format!("0{digits}e{places}").parse().unwrap_or(f64::NAN)
}

fn round(call: &Call) -> Outcome {
    let (value, places) = (call.number(0)?, places(call)?);
    number(shifted(rounded(value, places, 0).0, -places).copysign(value))
}

/// `to_whole` works on the value without its sign.
fn to_places(call: &Call, to_whole: fn(f64) -> f64) -> Outcome {
    let (value, places) = (call.number(0)?, places(call)?);
    number(shifted(to_whole(shifted(fifteen_digits(value.abs()), places)), -places).copysign(value))
}

fn to_multiple(call: &Call, to_whole: fn(f64) -> f64) -> Outcome {
    match (call.number(0)?, call.number(1)?) {
        (0.0, _) => number(0.0),
        (_, 0.0) => error("#DIV/0!"),
        (0.0.., ..0.0) => error("#NUM!"),
        (value, step) => number(step * to_whole(fifteen_digits(value / step))),
    }
}
