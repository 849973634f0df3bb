//! Takes out the stripes that appear where a screen's pixel grid beats against the camera's.

use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

use super::gray::{GrayF32, quantile};

/// The picture without its one strongest wave, if that runs through the empty parts as well as through the text.
pub fn without_moire(grey: GrayF32) -> GrayF32 {
    if grey.width.min(grey.height) < 16 || grey.values.len() > 100_000 {
        return grey;
    }
    // Text and borders repeat too, so they are masked: they are far stronger than the ripple of the ground.
    let strength = grey.blurred(0.7).zip(&grey.blurred(1.3), |fine, coarse| (fine - coarse).abs()).spread(2);
    let typical = quantile(strength.values.iter().step_by(3).copied(), 0.2);
    if typical < 0.6 {
        return grey;
    }
    let ground = strength.map(|near| f32::from(near < 1.8 * typical));
    let around = grey.zip(&ground, |grey, ground| grey * ground).blurred(3.0);
    let around = around.zip(&ground.blurred(3.0), |sum, weight| sum / weight.max(1e-3));
    let ripple = grey.zip(&around, |here, around| here - around).zip(&ground, |value, ground| value * ground);
    let count: f32 = ground.values.iter().sum();
    let Some((mut across, mut down)) = strongest_wave(&ripple).filter(|_| count > 120.0) else { return grey };

    // The peak is known to the nearest step of the transform; its phase must hold across the whole picture.
    let (mut step_across, mut step_down) = (1.0 / grey.width as f32, 1.0 / grey.height as f32);
    for _ in 0..3 {
        let power = |across, down| amplitude(&ripple, across, down).norm();
        let best = |tries: [f32; 3], power: &dyn Fn(f32) -> f32| {
            tries.map(|at| (power(at), at)).into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |best| best.1)
        };
        across = best([across - step_across, across, across + step_across], &|across| power(across, down));
        down = best([down - step_down, down, down + step_down], &|down| power(across, down));
        (step_across, step_down) = (step_across / 2.0, step_down / 2.0);
    }
    let kept_by_ripple = 1.0 - (-4.5 * (across * across + down * down)).exp();
    let wave = amplitude(&ripple, across, down) * 2.0 / count;
    let energy = ripple.values.iter().map(|value| value * value).sum::<f32>() / count;
    if wave.norm_sqr() / 2.0 < 0.12 * energy || kept_by_ripple < 0.4 {
        return grey;
    }
    let (columns, rows) = (phases(across, grey.width), phases(down, grey.height));
    let level = (grey.zip(&ground, |grey, ground| grey * ground).values.iter().sum::<f32>() / count).max(1.0);
    GrayF32::from_fn(grey.width, grey.height, |x, y| {
        let stripe = (wave / kept_by_ripple * (columns[x as usize] * rows[y as usize]).conj()).re;
        // The stripes dim what is lit, so dark ink has less of them.
        grey.at(x, y) - stripe * (grey.at(x, y) / level).min(1.5)
    })
}

fn phases(pace: f32, count: i32) -> Vec<Complex32> {
    (0..count).map(|place| Complex32::cis(-pace * place as f32)).collect()
}

/// The sum of the plane against a wave that advances by these angles with each pixel.
fn amplitude(plane: &GrayF32, across: f32, down: f32) -> Complex32 {
    let columns = phases(across, plane.width);
    let along = |row: &[f32]| row.iter().zip(&columns).map(|(value, phase)| phase * value).sum::<Complex32>();
    plane
        .values
        .chunks(plane.width as usize)
        .zip(phases(down, plane.height))
        .map(|(row, phase)| along(row) * phase)
        .sum()
}

fn strongest_wave(plane: &GrayF32) -> Option<(f32, f32)> {
    let [width, height] = [plane.width, plane.height].map(|length| (length as usize * 5 / 4).next_power_of_two());
    let mut planner = RealFftPlanner::<f32>::new();
    let mut transform = |values: &mut dyn Iterator<Item = f32>, length: usize| {
        let fft = planner.plan_fft_forward(length);
        let mut input: Vec<f32> = values.chain(std::iter::repeat(0.0)).take(length).collect();
        let mut output = fft.make_output_vec();
        fft.process(&mut input, &mut output).ok().map(|()| output)
    };
    let rows = plane.values.chunks(plane.width as usize).map(|row| transform(&mut row.iter().copied(), width));
    let rows: Vec<Vec<Complex32>> = rows.collect::<Option<_>>()?;
    let mut best = (0.0, 0.0, 0.0);
    // Stripes finer than three pixels are lost in the lens.
    for x in 0..width / 3 {
        let real = transform(&mut rows.iter().map(|row| row[x].re), height)?;
        let imaginary = transform(&mut rows.iter().map(|row| row[x].im), height)?;
        for (y, (real, imaginary)) in real.iter().zip(imaginary).enumerate() {
            let turned = Complex32::i() * imaginary;
            for (power, sign) in [((real + turned).norm_sqr(), 1.0), ((real - turned).norm_sqr(), -1.0)] {
                if power > best.0 {
                    best = (power, x as f32 / width as f32, sign * y as f32 / height as f32);
                }
            }
        }
    }
    Some((best.1 * std::f32::consts::TAU, best.2 * std::f32::consts::TAU))
}
