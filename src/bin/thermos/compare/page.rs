//! A comparison as one page that needs no network.

use std::fmt::Write;

use thermos::megabytes;

use super::measure::{Column, PHASES};
use super::table::{figures, longest};

const STYLE: &str = "
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 54rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.3rem; overflow-wrap: anywhere } h2 { font-size: 1.05rem; margin-top: 2rem }
.bar { display: grid; grid-template-columns: 5rem 1fr 5.5rem; gap: .6rem; align-items: center; margin: .3rem 0 }
.bar > :first-child { overflow-wrap: anywhere } .bar > :last-child { text-align: right }
.bar svg { width: 100%; height: 1.3rem } .key { white-space: nowrap; margin-right: .8rem }
.table { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .7rem; text-align: right; white-space: nowrap; border-bottom: 1px solid #8884 }
th:first-child { text-align: left; padding-left: 0 }";
const COLOURS: [&str; PHASES.len()] = ["#8c6bb1", "#e69f00", "#d55e00", "#cc79a7", "#009e73", "#3b82c4"];
const PEER_COLOUR: &str = "#8a8f98";

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// `parts` are times with their colours, and `full` is the time that fills the width.
fn bar(name: &str, parts: &[(f64, &str)], full: f64) -> String {
    let (mut start, mut shapes) = (0.0, String::new());
    for (ms, colour) in parts {
        let _ = write!(
            shapes,
            r#"<rect x="{:.2}%" width="{:.2}%" height="100%" fill="{colour}"/>"#,
            start / full * 100.0,
            ms / full * 100.0
        );
        start += ms;
    }
    format!(
        r#"<div class="bar"><span>{}</span><svg aria-hidden="true">{shapes}</svg><span>{start:.1} ms</span></div>"#,
        escape(name)
    )
}

fn table(headings: &[&str], rows: impl Iterator<Item = (String, Vec<String>)>) -> String {
    let cells =
        |tag: &str, texts: &[String]| texts.iter().map(|text| format!("<{tag}>{text}</{tag}>")).collect::<String>();
    let rows: String =
        rows.map(|(name, figures)| format!("<tr><th>{}</th>{}</tr>", escape(&name), cells("td", &figures))).collect();
    let headings: Vec<String> = headings.iter().map(|heading| heading.to_string()).collect();
    format!(r#"<div class="table"><table><tr><th></th>{}</tr>{rows}</table></div>"#, cells("th", &headings))
}

pub fn render(title: &str, columns: &[Column]) -> String {
    let whole = |column: &Column| {
        bar(
            &column.name,
            &[(column.median(), if column.load.is_some() { COLOURS[5] } else { PEER_COLOUR })],
            longest(columns),
        )
    };
    let loads: Vec<_> = columns.iter().filter_map(|column| Some((&column.name, column.load.as_ref()?))).collect();
    let slowest = loads.iter().map(|(_, load)| load.phases.iter().map(|phase| phase.1).sum()).fold(0.0, f64::max);
    let phases = loads.iter().map(|(name, load)| {
        bar(name, &load.phases.iter().map(|phase| phase.1).zip(COLOURS).collect::<Vec<_>>(), slowest)
    });
    let key = PHASES
        .iter()
        .zip(COLOURS)
        .map(|(phase, colour)| format!(r#"<span class="key"><span style="color:{colour}">■</span> {phase}</span> "#));
    let details = loads.iter().map(|(name, load)| {
        let times = load.phases.iter().map(|(_, ms)| format!("{ms:.1}"));
        (name.to_string(), times.chain([megabytes(load.entry_bytes), format!("{:.0} ms", load.build_ms)]).collect())
    });
    let differing = columns.iter().filter(|column| !column.same_output);
    let warnings = differing
        .map(|column| format!("<p><strong>The output or exit code of {} differs.</strong></p>", escape(&column.name)));
    format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title><style>{STYLE}</style>\n<h1>{title}</h1>{}\n<h2>Whole process</h2>{}{}\n<h2>Phases</h2>{}<p>{}</p>{}</html>\n",
        warnings.collect::<String>(),
        columns.iter().map(whole).collect::<String>(),
        table(
            &["median", "spread", "speed-up", "peak memory"],
            figures(columns).map(|(column, figures)| (column.name.clone(), figures.into()))
        ),
        phases.collect::<String>(),
        key.collect::<String>(),
        table(&[&PHASES[..], &["entry", "to build it"]].concat(), details),
        title = escape(title),
    )
}
