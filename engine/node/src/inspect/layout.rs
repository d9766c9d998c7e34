//! Breaking an object's entries into lines.

use super::Inspector;
use super::text::{length, width, without_controls};

impl Inspector<'_> {
    fn fits(&self, entries: &[String], start: usize, base: &str) -> bool {
        let room = self.options.break_length - (entries.len() + start) as f64;
        let visible =
            |entry: &String| if self.options.has_colors { length(&without_controls(entry)) } else { length(entry) };
        entries.len() as f64 <= room
            && entries.iter().map(visible).sum::<usize>() as f64 <= room
            && !base.contains('\n')
    }

    /// Puts the short items of a long list in columns that make it roughly square. `None` if that gains nothing.
    fn tabulate(&self, entries: &[String], is_numeric: bool, compact: usize) -> Option<Vec<String>> {
        let (items, tail) = entries.split_at(entries.len() - usize::from(self.options.max_items < entries.len()));
        let widths: Vec<usize> = items.iter().map(|item| width(item)).collect();
        let (total, widest) =
            ((widths.iter().sum::<usize>() + 2 * items.len()) as f64, (widths.iter().max()? + 2) as f64);
        let room = self.options.break_length - self.indent as f64;
        if widest * 3.0 >= room || total / widest <= 5.0 && widest > 8.0 {
            return None;
        }
        let biased = (widest - 3.0 - (widest - total / entries.len() as f64).sqrt()).max(1.0);
        let square = ((2.5 * biased * items.len() as f64).sqrt() / biased).round();
        let count = (square.min(room / widest) as usize).min(compact.saturating_mul(4)).min(15);
        if count <= 1 {
            return None;
        }
        let column_width = |column| widths.iter().skip(column).step_by(count).copied().max().unwrap_or(0);
        let columns: Vec<usize> = (0..count).map(column_width).collect();
        let rows = items.chunks(count).zip(widths.chunks(count)).map(|(cells, widths)| {
            let mut row = String::new();
            for (column, cell) in cells.iter().enumerate() {
                let padding = " ".repeat(columns[column] - widths[column]);
                row.extend(match (is_numeric, column + 1 == cells.len()) {
                    (true, false) => [&padding, &**cell, ", "],
                    (true, true) => [&padding, &**cell, ""],
                    (false, false) => [&**cell, ", ", &padding],
                    (false, true) => [&**cell, "", ""],
                });
            }
            row
        });
        Some(rows.chain(tail.iter().cloned()).collect())
    }

    /// `base` comes before the braces. `list` is set for what is shown as an array, and says if it has only numbers.
    pub(super) fn arrange(
        &self,
        mut entries: Vec<String>,
        base: &str,
        [open, close]: [&str; 2],
        list: Option<bool>,
        level: usize,
    ) -> String {
        let gap = if base.is_empty() { "" } else { " " };
        let new_line = || format!("\n{}", " ".repeat(self.indent));
        let lines = |entries: &[String]| entries.join(&format!(",{}  ", new_line()));
        let Some(compact) = self.options.compact else {
            return match self.fits(&entries, 0, base) {
                true => format!("{open}{gap}{base} {} {close}", entries.join(", ")),
                false if base.is_empty() && open.len() == 1 => format!("{open} {} {close}", lines(&entries)),
                false => format!("{open}{gap}{base}{}  {} {close}", new_line(), lines(&entries)),
            };
        };
        let start = entries.len() + self.indent + length(open) + length(base) + 10;
        let table =
            list.filter(|_| compact > 0 && entries.len() > 6).and_then(|it| self.tabulate(&entries, it, compact));
        if let Some(rows) = table {
            entries = rows;
        } else if self.last_level.saturating_sub(level) < compact
            && self.fits(&entries, start, base)
            && !entries.iter().any(|entry| entry.contains('\n'))
        {
            return [base, gap, open, " ", &entries.join(", "), " ", close].concat();
        }
        [base, gap, open, &new_line(), "  ", &lines(&entries), &new_line(), close].concat()
    }
}
