//! A comparison as text for a terminal.

use super::measure::Comparison;
use crate::columns::align;

const BAR_WIDTH: f64 = 22.0;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
/// How much of a failing program's standard error is shown.
const ERROR_LINES: usize = 10;

fn bar(share: f64) -> String {
    let eighths = (share * BAR_WIDTH * 8.0).ceil() as usize;
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}

pub fn render(title: &str, comparison: &Comparison) -> String {
    let mut times = align(&comparison.times(), &[0]);
    for (line, column) in times.iter_mut().skip(1).zip(&comparison.columns) {
        *line += &format!("  {}", bar(column.median() / comparison.longest()));
    }
    let errors = comparison.stderr.lines().take(ERROR_LINES).filter(|_| !comparison.status.success());
    let paragraphs = [
        vec![title.into()],
        times,
        align(&comparison.phases(), &[0]),
        vec![comparison.summary()],
        comparison.warnings(),
        errors.map(|line| format!("> {line}")).collect(),
    ];
    Vec::from_iter(paragraphs.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n"))).join("\n\n")
}
