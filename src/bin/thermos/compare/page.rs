//! A comparison as one page that needs no network.

use super::figures::Table;
use super::measure::{Column, Comparison, LoadDetails, PHASES};

const STYLE: &str = include_str!("page.css");
/// One for each phase. They stay apart for readers who are colour-blind, on light and on dark.
const COLOURS: [&str; PHASES.len()] = ["#8c6bb1", "#e69f00", "#d55e00", "#cc79a7", "#009e73", OUR_COLOUR];
const OUR_COLOUR: &str = "#3b82c4";
const PEER_COLOUR: &str = "#8a8f98";

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// `parts` are times with their colours, and `full` is the time that fills the width.
fn bar(name: &str, parts: &[(f64, &str)], spread: Option<(f64, f64)>, full: f64) -> String {
    let (mut end, share) = (0.0, |ms: f64| format!("{:.2}%", ms / full * 100.0));
    let mut shapes = String::new();
    for &(ms, colour) in parts {
        shapes += &format!(r#"<rect x="{}" width="{}" height="100%" fill="{colour}"/>"#, share(end), share(ms));
        end += ms;
    }
    if let Some([least, most]) = spread.map(|(least, most)| [least, most].map(share)) {
        shapes +=
            &format!(r#"<line x1="{least}" x2="{most}" y1="50%" y2="50%" stroke="currentColor" stroke-width="1.5"/>"#);
    }
    format!("<span>{}</span><svg aria-hidden=\"true\">{shapes}</svg><span>{end:.1} ms</span>\n", escape(name))
}

fn table(rows: &Table) -> String {
    let row = |(number, cells): (usize, &Vec<String>)| {
        let cell = |(column, text): (usize, &String)| {
            let tag = if number == 0 || column == 0 { "th" } else { "td" };
            format!("<{tag}>{}</{tag}>", escape(text))
        };
        format!("<tr>{}</tr>\n", String::from_iter(cells.iter().enumerate().map(cell)))
    };
    format!("<div class=\"table\"><table>\n{}</table></div>", String::from_iter(rows.iter().enumerate().map(row)))
}

/// So that it fits a narrow screen.
fn transposed(rows: &Table) -> Table {
    (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column].clone()).collect()).collect()
}

pub fn render(title: &str, comparison: &Comparison) -> String {
    let slowest_run = comparison.columns.iter().map(|column| column.range().1).fold(0.0, f64::max);
    let whole = |column: &Column| {
        let colour = if column.load.is_some() { OUR_COLOUR } else { PEER_COLOUR };
        bar(&column.name, &[(column.median(), colour)], Some(column.range()), slowest_run)
    };
    let slowest_load = comparison.loads().map(|(_, load)| load.phases.iter().sum()).fold(0.0, f64::max);
    let in_phases = |(column, load): (&Column, &LoadDetails)| {
        bar(&column.name, &Vec::from_iter(load.phases.into_iter().zip(COLOURS)), None, slowest_load)
    };
    let key = |(phase, colour)| format!(r#"<span><span style="color:{colour}">■</span> {phase}</span>"#);
    let warning = |text: String| format!("<p class=\"warning\">{}</p>\n", escape(&text));
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{STYLE}</style>
<h1>{title}</h1>
<p>{summary}</p>
{warnings}<h2>Whole process</h2>
<p class="note">The median of {runs} runs, with a line from the fastest to the slowest. Shorter is better.</p>
<div class="chart">
{bars}</div>
{times}
<h2>Phases</h2>
<p class="note">Time inside Thermos, and the cache entry that each load maps.</p>
<div class="chart">
{phase_bars}</div>
<p class="key">{keys}</p>
{phases}
</html>
"#,
        title = escape(title),
        summary = escape(&comparison.summary()),
        warnings = String::from_iter(comparison.warnings().into_iter().map(warning)),
        runs = comparison.columns[0].ms.len(),
        bars = String::from_iter(comparison.columns.iter().map(whole)),
        times = table(&comparison.times()),
        phase_bars = String::from_iter(comparison.loads().map(in_phases)),
        keys = String::from_iter(PHASES.into_iter().zip(COLOURS).map(key)),
        phases = table(&transposed(&comparison.phases())),
    )
}
