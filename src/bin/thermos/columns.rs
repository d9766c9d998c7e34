//! Tables as lines of text.

use unicode_width::UnicodeWidthStr;

/// The columns in `left` are aligned on the left, and the others on the right. Control characters are escaped.
pub fn align(rows: &[Vec<String>], left: &[usize]) -> Vec<String> {
    let printable = |cell: &String| -> String {
        cell.chars().map(|it| if it.is_control() { it.escape_default().to_string() } else { it.into() }).collect()
    };
    let rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(printable).collect()).collect();
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len))
        .map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0))
        .collect();
    let cell = |(column, text): (usize, &String)| {
        let padding = " ".repeat(widths[column] - text.width());
        if left.contains(&column) { format!("{text}{padding}") } else { format!("{padding}{text}") }
    };
    rows.iter().map(|row| Vec::from_iter(row.iter().enumerate().map(cell)).join("  ").trim_end().into()).collect()
}
