//! The totals of a set of cases, in the order in which they were first counted.

use std::fmt;

#[derive(Default)]
pub struct Tally {
    figures: Vec<Figure>,
}

#[derive(Default)]
struct Figure {
    name: &'static str,
    count: usize,
    out_of: Option<usize>,
    counts_faults: bool,
}

impl Tally {
    pub fn add(&mut self, name: &'static str, count: usize) {
        self.figure(name).count += count;
    }

    pub fn add_share(&mut self, name: &'static str, count: usize, out_of: usize) {
        self.add(name, count);
        *self.figure(name).out_of.get_or_insert(0) += out_of;
    }

    /// For what must never happen.
    pub fn add_faults(&mut self, name: &'static str, count: usize) {
        self.add(name, count);
        self.figure(name).counts_faults = true;
    }

    pub fn has_faults(&self) -> bool {
        self.figures.iter().any(Figure::has_faults)
    }

    fn figure(&mut self, name: &'static str) -> &mut Figure {
        let position = self.figures.iter().position(|figure| figure.name == name).unwrap_or_else(|| {
            self.figures.push(Figure { name, ..Figure::default() });
            self.figures.len() - 1
        });
        &mut self.figures[position]
    }
}

impl Figure {
    fn has_faults(&self) -> bool {
        self.counts_faults && self.count > 0
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for figure in self.figures.iter().filter(|figure| figure.out_of != Some(0)) {
            write!(f, "{} {:<52}{:>9}", if figure.has_faults() { '!' } else { ' ' }, figure.name, figure.count)?;
            if let Some(out_of) = figure.out_of {
                write!(f, " of {out_of} ({:.1}%)", 100.0 * figure.count as f64 / out_of as f64)?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
