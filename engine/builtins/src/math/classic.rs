//! The functions for which `libm` and V8 round differently. Programs print their results, so these do the arithmetic
//! of the approximations that V8 uses, those of fdlibm, in the same order. Angles above 1.6 million, the
//! cube roots of subnormal numbers and `log1p` are left to `libm`, and may differ from V8 in the last bit.

use std::f64::consts::{E, FRAC_2_PI, LN_2, LOG10_E};

/// `coefficients` are the bits of doubles, lowest power first.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, coefficients: [u64; N]) -> f64 {
    coefficients
        .map(f64::from_bits)
        .into_iter()
        .rev()
        .reduce(|total, coefficient| coefficient + x * total)
        .unwrap_or(0.0)
}

/// The upper half of the magnitude's bits. The ranges of the approximations are given by it.
fn high_word(x: f64) -> u32 {
    (x.abs().to_bits() >> 32) as u32
}

/// The approximation is one bit off at 1, where programs expect `Math.E`.
pub fn exp(x: f64) -> f64 {
    if x == 1.0 { E } else { libm::exp(x) }
}

pub fn log(x: f64) -> f64 {
    let (ln2_high, ln2_low) = (f64::from_bits(0x3fe6_2e42_fee0_0000), f64::from_bits(0x3dea_39ef_3579_3c76));
    if !(x > 0.0 && x.is_finite()) {
        return libm::log(x);
    }
    let (half, exponent) = libm::frexp(x);
    let fraction = high_word(half) & 0xf_ffff;
    let (f, k) = if fraction >= 0x6_a09c {
        (half - 1.0, f64::from(exponent))
    } else {
        (half * 2.0 - 1.0, f64::from(exponent - 1))
    };
    let s = f / (2.0 + f);
    let (z, w, half_square) = (s * s, (s * s) * (s * s), 0.5 * f * f);
    let odd = [0x3fe5_5555_5555_5593, 0x3fd2_4924_9422_9359, 0x3fc7_4664_96cb_03de, 0x3fc2_f112_df3e_5244];
    let even = [0x3fd9_9999_9997_fa04, 0x3fcc_71c5_1d8e_78af, 0x3fc3_9a09_d078_c69f];
    let series = z * polynomial(w, odd) + w * polynomial(w, even);
    let correction = match fraction {
        0 | 0xf_fffe.. => f * f * (0.5 - 1.0 / 3.0 * f) - k * ln2_low,
        0x6_147a..=0x6_b851 => half_square - (s * (half_square + series) + k * ln2_low),
        _ => s * (f - series) - k * ln2_low,
    };
    k * ln2_high - (correction - f)
}

pub fn log10(x: f64) -> f64 {
    let (log2_high, log2_low) = (f64::from_bits(0x3fd3_4413_509f_6000), f64::from_bits(0x3d59_fef3_11f1_2b36));
    if !(x > 0.0 && x.is_finite()) {
        return libm::log(x);
    }
    let (half, exponent) = libm::frexp(x);
    let (near_one, k) = if exponent > 0 { (half * 2.0, f64::from(exponent - 1)) } else { (half, f64::from(exponent)) };
    k * log2_low + LOG10_E * log(near_one) + k * log2_high
}

/// `x` as a number of quarter turns and a rest in two parts. `None` is too large for three terms of pi / 2.
fn reduce_angle(x: f64) -> Option<(u32, f64, f64)> {
    const TERMS: [(u64, u64); 3] = [
        (0x3ff9_21fb_5440_0000, 0x3dd0_b461_1a62_6331),
        (0x3dd0_b461_1a60_0000, 0x3ba3_198a_2e03_7073),
        (0x3ba3_198a_2e00_0000, 0x397b_839a_2520_49c1),
    ];
    let terms = TERMS.map(|(term, tail)| (f64::from_bits(term), f64::from_bits(tail)));
    match high_word(x) {
        ..=0x3fe9_21fb => return Some((0, x, 0.0)),
        0x4139_21fc.. => return None,
        _ => {}
    }
    let turns = (x * FRAC_2_PI + 0.5) as u32;
    let count = f64::from(turns);
    let (mut rest, mut error) = (x - count * terms[0].0, count * terms[0].1);
    for ((term, tail), spare_bits) in terms[1..].iter().zip([16, 49]) {
        if (high_word(x) >> 20).saturating_sub(high_word(rest - error) >> 20) <= spare_bits {
            break;
        }
        let next = rest - count * term;
        (rest, error) = (next, count * tail - ((rest - next) - count * term));
    }
    Some((turns, rest - error, (rest - (rest - error)) - error))
}

/// The sine of an angle that is not negative, plus some quarter turns.
fn turned_sine(angle: f64, extra_turns: u32) -> Option<f64> {
    const SINE: [u64; 5] = [
        0x3f81_1111_1110_f8a6,
        0xbf2a_01a0_19c1_61d5,
        0x3ec7_1de3_57b1_fe7d,
        0xbe5a_e5e6_8a2b_9ceb,
        0x3de5_d93a_5acf_d57c,
    ];
    const COSINE: [u64; 6] = [
        0x3fa5_5555_5555_554c,
        0xbf56_c16c_16c1_5177,
        0x3efa_01a0_19cb_1590,
        0xbe92_7e4f_809c_52ad,
        0x3e21_ee9e_bdb4_b1c4,
        0xbda8_fae9_be88_38d4,
    ];
    let (turns, x, tail) = reduce_angle(angle)?;
    let (z, cubic) = (x * x, f64::from_bits(0xbfc5_5555_5555_5549));
    let value = match (turns + extra_turns) % 2 {
        0 if turns == 0 => x + z * x * (cubic + z * polynomial(z, SINE)),
        0 => x - ((z * (0.5 * tail - z * x * polynomial(z, SINE)) - tail) - z * x * cubic),
        _ => {
            let exact_part = match high_word(x) {
                ..0x3fd3_3333 => 0.0,
                0x3fe9_0001.. => 0.28125,
                high => f64::from_bits(u64::from(high) << 32) / 4.0,
            };
            (1.0 - exact_part) - ((0.5 * z - exact_part) - (z * (z * polynomial(z, COSINE)) - x * tail))
        }
    };
    Some(if (turns + extra_turns) % 4 < 2 { value } else { -value })
}

pub fn sin(x: f64) -> f64 {
    turned_sine(x.abs(), 0).map_or_else(|| libm::sin(x), |sine| sine * x.signum())
}

pub fn cos(x: f64) -> f64 {
    turned_sine(x.abs(), 1).unwrap_or_else(|| libm::cos(x))
}

/// Half of `exp(x)`, which may be finite though the whole is not.
fn half_exp(x: f64) -> f64 {
    if high_word(x) < 0x4086_2e42 { 0.5 * exp(x) } else { 0.5 * exp(0.5 * x) * exp(0.5 * x) }
}

pub fn sinh(x: f64) -> f64 {
    let grown = libm::expm1(x.abs());
    let magnitude = match x.abs() {
        ..1.0 => 0.5 * (2.0 * grown - grown * grown / (grown + 1.0)),
        ..22.0 => 0.5 * (grown + grown / (grown + 1.0)),
        large => half_exp(large),
    };
    if high_word(x) < 0x3e30_0000 { x } else { magnitude.copysign(x) }
}

pub fn cosh(x: f64) -> f64 {
    match x.abs() {
        small if high_word(x) <= high_word(LN_2 / 2.0) => {
            let grown = libm::expm1(small);
            1.0 + grown * grown / (2.0 * (1.0 + grown))
        }
        middling @ ..22.0 => 0.5 * exp(middling) + 0.5 / exp(middling),
        large => half_exp(large),
    }
}

pub fn tanh(x: f64) -> f64 {
    let magnitude = match x.abs() {
        tiny if high_word(x) < 0x3e30_0000 => tiny,
        small @ ..1.0 => -libm::expm1(-2.0 * small) / (libm::expm1(-2.0 * small) + 2.0),
        large => 1.0 - 2.0 / (libm::expm1(2.0 * large) + 2.0),
    };
    magnitude.copysign(x)
}

pub fn asinh(x: f64) -> f64 {
    let (size, root) = (x.abs(), (x * x + 1.0).sqrt());
    let magnitude = match high_word(x) {
        ..0x3e30_0000 => size,
        0x41b0_0001.. => log(size) + LN_2,
        0x4000_0001.. => log(2.0 * size + 1.0 / (root + size)),
        _ => libm::log1p(size + x * x / (1.0 + root)),
    };
    magnitude.copysign(x)
}

pub fn acosh(x: f64) -> f64 {
    match high_word(x) {
        _ if x < 1.0 => f64::NAN,
        0x41b0_0000.. => log(x) + LN_2,
        0x4000_0001.. => log(2.0 * x - 1.0 / (x + (x * x - 1.0).sqrt())),
        _ => libm::log1p((x - 1.0) + (2.0 * (x - 1.0) + (x - 1.0) * (x - 1.0)).sqrt()),
    }
}

pub fn atanh(x: f64) -> f64 {
    let magnitude = match x.abs() {
        tiny if high_word(x) < 0x3e30_0000 => tiny,
        small @ ..0.5 => 0.5 * libm::log1p(2.0 * small + 2.0 * small * small / (1.0 - small)),
        large => 0.5 * libm::log1p(2.0 * large / (1.0 - large)),
    };
    magnitude.copysign(x)
}

/// A guess from the exponent, a polynomial that makes it good to 23 bits, and a step of Newton's method.
pub fn cbrt(x: f64) -> f64 {
    if !x.is_normal() {
        return libm::cbrt(x);
    }
    let guess = f64::from_bits(u64::from(high_word(x) / 3 + 715_094_163) << 32).copysign(x);
    let r = (guess * guess) * (guess / x);
    let low = polynomial(r, [0x3ffe_03e6_0f61_e692, 0xbffe_28e0_92f0_2420, 0x3ff9_f160_4a49_d6c2]);
    let better = guess * (low + r * r * r * polynomial(r, [0xbfe8_44cb_bee7_51d9, 0x3fc2_b000_d4e4_edd7]));
    let root = f64::from_bits((better.to_bits() + 0x8000_0000) & !0x3fff_ffff);
    let quotient = x / (root * root);
    root + root * ((quotient - root) / (root + root + quotient))
}
