//! Paired differences, with Student's t.

use std::f64::consts::FRAC_PI_2;

use serde::Serialize;

/// The share of the distribution that an interval leaves out.
const RISK: f64 = 0.05;

/// One measure on both sides, paired by task, to six places.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// How many tasks have it on both sides.
    pub tasks: usize,
    /// Its mean on the cold side.
    pub cold: f64,
    /// Its mean on the warm side.
    pub warm: f64,
    /// The mean of warm less cold.
    pub difference: f64,
    /// The 95% interval of that mean. One task gives none.
    pub interval: Option<[f64; 2]>,
}

impl Difference {
    /// Each pair is cold, and then warm.
    pub(super) fn of(pairs: impl Iterator<Item = [f64; 2]>) -> Option<Self> {
        let pairs: Vec<_> = pairs.collect();
        let (freedom, count) = (pairs.len().checked_sub(1)?, pairs.len() as f64);
        let [cold, warm] = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / count);
        let mean = warm - cold;
        let squares: f64 = pairs.iter().map(|[cold, warm]| (warm - cold - mean).powi(2)).sum();
        let reach =
            (freedom > 0).then(|| critical(freedom, RISK) * (squares / freedom as f64 / count).sqrt());
        // Adding zero turns -0 into 0.
        let round = |value: f64| (value * 1e6).round() / 1e6 + 0.0;
        Some(Self {
            tasks: pairs.len(),
            cold: round(cold),
            warm: round(warm),
            difference: round(mean),
            interval: reach.map(|reach| [mean - reach, mean + reach].map(round)),
        })
    }

    /// The interval that a candidate must clear after it has lost so many trials. Its risks add up to
    /// less than twice the first, however often it is tried.
    pub(super) fn interval_after(&self, losses: usize) -> Option<[f64; 2]> {
        let (interval, freedom) = (self.interval?, self.tasks - 1);
        let widening = critical(freedom, RISK / ((losses + 1) as f64).powi(2)) / critical(freedom, RISK);
        Some(interval.map(|end| end + (end - self.difference) * (widening - 1.0)))
    }
}

/// The `t` beyond which `risk` of the distribution lies, by bisection on `atan(t / √freedom)`.
fn critical(freedom: usize, risk: f64) -> f64 {
    let (mut low, mut high) = (0.0, FRAC_PI_2);
    for _ in 0..60 {
        let middle = f64::midpoint(low, high);
        *(if mass_within(middle, freedom) < 1.0 - risk { &mut low } else { &mut high }) = middle;
    }
    low.tan() * (freedom as f64).sqrt()
}

/// For whole degrees of freedom, this is a finite series in the angle's cosine.
fn mass_within(angle: f64, freedom: usize) -> f64 {
    let ((sin, cos), is_odd) = (angle.sin_cos(), freedom % 2 == 1);
    let (mut sum, mut term) = (0.0, if is_odd { cos } else { 1.0 });
    for power in (freedom % 2..freedom - 1).step_by(2) {
        sum += term;
        term *= cos * cos * (power + 1) as f64 / (power + 2) as f64;
    }
    if is_odd { (angle + sin * sum) / FRAC_PI_2 } else { sin * sum }
}

#[cfg(test)]
mod tests {
    #[test]
    fn critical_values_are_those_of_the_tables() {
        for (freedom, t) in
            [(1, 12.7062), (2, 4.3027), (3, 3.1824), (5, 2.5706), (10, 2.2281), (30, 2.0423), (1000, 1.9623)]
        {
            assert!((super::critical(freedom, super::RISK) - t).abs() < 1e-4, "{freedom}");
        }
    }
}
