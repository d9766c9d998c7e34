//! A comparison as text for a terminal.

use std::fmt::Write;

use thermos::megabytes;

use super::measure::{Column, PHASES};

const BAR_WIDTH: f64 = 24.0;

/// For each column: its median, spread, speed-up over the cold load, and peak memory.
pub fn figures(columns: &[Column]) -> impl Iterator<Item = (&Column, [String; 4])> {
    columns.iter().map(|column| {
        let spread = format!("{:.1} to {:.1}", column.ms[0], column.ms[column.ms.len() - 1]);
        (
            column,
            [
                format!("{:.1} ms", column.median()),
                spread,
                format!("{:.2}x", columns[0].median() / column.median()),
                megabytes(column.peak_bytes),
            ],
        )
    })
}

pub fn longest(columns: &[Column]) -> f64 {
    columns.iter().map(Column::median).fold(0.0, f64::max)
}

pub fn render(title: &str, columns: &[Column]) -> String {
    let width = columns.iter().map(|column| column.name.chars().count()).max().unwrap_or(0);
    let mut out = format!(
        "{title}\n\n{:width$}  {:>10}  {:>16}  {:>8}  {:>11}\n",
        "", "median", "spread", "speed-up", "peak memory"
    );
    for (column, [median, spread, gain, memory]) in figures(columns) {
        let bar = "█".repeat((column.median() / longest(columns) * BAR_WIDTH).ceil() as usize);
        let _ = writeln!(out, "{:width$}  {median:>10}  {spread:>16}  {gain:>8}  {memory:>11}  {bar}", column.name);
    }
    let _ = writeln!(
        out,
        "\n{:width$}{}  {:>9}  {:>11}",
        "ms",
        PHASES.map(|phase| format!("{phase:>10}")).concat(),
        "entry",
        "to build it"
    );
    for (name, load) in columns.iter().filter_map(|column| Some((&column.name, column.load.as_ref()?))) {
        let phases: String = load.phases.iter().map(|(_, ms)| format!("{ms:10.1}")).collect();
        let entry = if load.entry_bytes == 0 {
            String::new()
        } else {
            format!("  {:>9}  {:>8.0} ms", megabytes(load.entry_bytes), load.build_ms)
        };
        let _ = writeln!(out, "{name:width$}{phases}{entry}");
    }
    for column in columns.iter().filter(|column| !column.same_output) {
        let _ = writeln!(out, "\nThe output or exit code of {} differs from that of the first cold run.", column.name);
    }
    out
}
