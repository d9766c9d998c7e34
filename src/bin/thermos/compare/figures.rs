//! What the terminal and the page both say of a comparison.

use thermos::commands::size;

use super::measure::{Column, Comparison, LoadDetails, PHASES};

/// A row of headings, and then a name and figures in each row.
pub type Table = Vec<Vec<String>>;

fn table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Table {
    std::iter::once(headings.iter().map(|heading| heading.to_string()).collect()).chain(rows).collect()
}

impl Comparison {
    pub fn longest(&self) -> f64 {
        self.columns.iter().map(Column::median).fold(0.0, f64::max)
    }

    /// Over the cold load.
    pub fn speed_up(&self, column: &Column) -> f64 {
        self.columns[0].median() / column.median()
    }

    pub fn loads(&self) -> impl Iterator<Item = (&Column, &LoadDetails)> {
        self.columns.iter().filter_map(|column| Some((column, column.load.as_ref()?)))
    }

    pub fn peers(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| column.load.is_none())
    }

    pub fn times(&self) -> Table {
        let row = |column: &Column| {
            let (median, (least, most), gain) = (column.median(), column.range(), self.speed_up(column));
            let figures = [format!("{median:.1} ms"), format!("{least:.1} to {most:.1}"), format!("{gain:.2}x")];
            [&[column.name.clone()][..], &figures, &[size(column.peak_bytes)]].concat()
        };
        table(&["", "median", "spread", "speed-up", "memory"], self.columns.iter().map(row))
    }

    pub fn phases(&self) -> Table {
        let row = |(column, load): (&Column, &LoadDetails)| {
            let entry = [size(load.entry_bytes), format!("{:.0} ms", load.build_ms)];
            let entry = if load.entry_bytes == 0 { Default::default() } else { entry };
            [&[column.name.clone()][..], &load.phases.map(|ms| format!("{ms:.1}")), &entry].concat()
        };
        table(&[&["ms"], &PHASES[..], &["entry", "built in"]].concat(), self.loads().map(row))
    }

    /// One sentence, on the hot load.
    pub fn summary(&self) -> String {
        let hot = self.loads().last().map_or(f64::NAN, |(hot, _)| hot.median());
        let rivals = std::iter::once(&self.columns[0]).chain(self.peers());
        let gains: Vec<String> =
            rivals.map(|rival| format!("{:.2}x as fast as {}", rival.median() / hot, rival.name)).collect();
        format!("A hot load is {}.", gains.join("; "))
    }

    pub fn warnings(&self) -> Vec<String> {
        let differs = |column: &Column| match column.name.as_str() {
            "cold" => "The output or exit code differs from one cold run to the next.".into(),
            name => format!("The output or exit code of {name} differs from that of the first cold run."),
        };
        let failed = (!self.status.success()).then(|| format!("The program does not succeed ({}).", self.status));
        failed.into_iter().chain(self.columns.iter().filter(|column| !column.same_output).map(differs)).collect()
    }
}
