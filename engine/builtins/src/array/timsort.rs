//! Tim Peters's merge sort, with V8's parameters. Programs with a comparator that is no order, such as
//! `(a, b) => a > b`, depend on which pairs are compared. Whatever the answers, the result is a permutation.

use crate::support::{JsResult, Value};

const MIN_GALLOP: usize = 7;
/// Fewer values than this are sorted by insertion alone.
const MIN_FOR_RUNS: usize = 8;

/// `less(a, b)` says that `a` must come before `b`.
pub fn timsort(values: &mut [Value], less: impl FnMut(Value, Value) -> JsResult<bool>) -> JsResult<()> {
    let mut sorter = Sorter { less, min_gallop: MIN_GALLOP, spare: Vec::new() };
    if values.len() < MIN_FOR_RUNS {
        return sorter.insert_from(values, 1);
    }
    let halvings = (usize::BITS - values.len().leading_zeros()).saturating_sub(6);
    let min_run = values.len().div_ceil(1 << halvings);
    let (mut runs, mut start) = (smallvec::SmallVec::<[usize; 16]>::new(), 0);
    while start < values.len() {
        let length = sorter.make_run(&mut values[start..], min_run)?;
        runs.push(length);
        start += length;
        while let Some(first) = next_merge(&runs, start == values.len()) {
            let (left, right) = (runs[first], runs.remove(first + 1));
            let base = runs[..first].iter().sum::<usize>();
            runs[first] += right;
            sorter.merge(&mut values[base..base + left + right], left)?;
        }
    }
    Ok(())
}

/// The run to merge with the one after it, to keep the lengths of the runs falling fast enough.
fn next_merge(runs: &[usize], is_final: bool) -> Option<usize> {
    let last_pair = runs.len().checked_sub(2)?;
    let is_too_short = |at: usize| at >= 2 && runs[at - 2] <= runs[at - 1] + runs[at];
    let with_shorter = last_pair - usize::from(last_pair > 0 && runs[last_pair - 1] < runs[last_pair + 1]);
    if is_too_short(last_pair + 1) || is_too_short(last_pair) {
        Some(with_shorter)
    } else if runs[last_pair] <= runs[last_pair + 1] {
        Some(last_pair)
    } else {
        is_final.then_some(with_shorter)
    }
}

struct Sorter<F> {
    less: F,
    min_gallop: usize,
    spare: Vec<Value>,
}

impl<F: FnMut(Value, Value) -> JsResult<bool>> Sorter<F> {
    /// Sorts a start of `values` that is at least `min_run` long, and gives its length.
    fn make_run(&mut self, values: &mut [Value], min_run: usize) -> JsResult<usize> {
        let [first, second, ..] = *values else { return Ok(values.len()) };
        let (falls, mut length) = ((self.less)(second, first)?, 2);
        while length < values.len() && (self.less)(values[length], values[length - 1])? == falls {
            length += 1;
        }
        if falls {
            values[..length].reverse();
        }
        let end = length.max(min_run.min(values.len()));
        self.insert_from(&mut values[..end], length).map(|()| end)
    }

    /// Binary insertion into a start of `values` that is sorted.
    fn insert_from(&mut self, values: &mut [Value], sorted: usize) -> JsResult<()> {
        for next in sorted..values.len() {
            let (value, mut low, mut high) = (values[next], 0, next);
            while low < high {
                let middle = low + (high - low) / 2;
                if (self.less)(value, values[middle])? { high = middle } else { low = middle + 1 }
            }
            values.copy_within(low..next, low + 1);
            values[low] = value;
        }
        Ok(())
    }

    /// How many of `run` go before `key`, found by doubling steps from `hint`. Equal ones do if `after_equal`.
    fn gallop(&mut self, run: &[Value], key: Value, hint: usize, after_equal: bool) -> JsResult<usize> {
        let mut goes_before = |at: usize| {
            if after_equal { (self.less)(key, run[at]).map(|less| !less) } else { (self.less)(run[at], key) }
        };
        let rightwards = goes_before(hint)?;
        let (limit, mut passed, mut step) = (if rightwards { run.len() - hint } else { hint + 1 }, 0, 1);
        while step < limit && goes_before(if rightwards { hint + step } else { hint - step })? == rightwards {
            (passed, step) = (step, step * 2 + 1);
        }
        let step = step.min(limit);
        let (mut low, mut high) =
            if rightwards { (hint + passed + 1, hint + step) } else { (hint + 1 - step, hint - passed) };
        while low < high {
            let middle = low + (high - low) / 2;
            if goes_before(middle)? { low = middle + 1 } else { high = middle }
        }
        Ok(high)
    }

    /// Merges the runs on either side of `middle`.
    fn merge(&mut self, values: &mut [Value], middle: usize) -> JsResult<()> {
        let start = self.gallop(&values[..middle], values[middle], 0, true)?;
        if start == middle {
            return Ok(());
        }
        let right = self.gallop(&values[middle..], values[middle - 1], values.len() - middle - 1, false)?;
        if right == 0 {
            return Ok(());
        }
        let (values, left, mut spare) =
            (&mut values[start..middle + right], middle - start, std::mem::take(&mut self.spare));
        spare.clear();
        if left <= right {
            spare.extend_from_slice(&values[..left]);
            self.merge_from_end::<false>(Merge { values, spare: &spare, in_place: right })?;
        } else {
            spare.extend_from_slice(&values[left..]);
            self.merge_from_end::<true>(Merge { values, spare: &spare, in_place: left })?;
        }
        self.spare = spare;
        Ok(())
    }

    /// The first element of the run in place goes first, and the last of the spare run goes last.
    fn merge_from_end<const HIGH: bool>(&mut self, mut merge: Merge<HIGH>) -> JsResult<()> {
        merge.take_in_place(1);
        while !merge.is_decided() {
            let (mut spare_wins, mut in_place_wins) = (0, 0);
            while !merge.is_decided() && spare_wins.max(in_place_wins) < self.min_gallop {
                let (spare, in_place) = (Merge::<HIGH>::head(merge.spare), Merge::<HIGH>::head(merge.rest_in_place()));
                if if HIGH { (self.less)(spare, in_place)? } else { (self.less)(in_place, spare)? } {
                    merge.take_in_place(1);
                    (spare_wins, in_place_wins) = (0, in_place_wins + 1);
                } else {
                    merge.take_spare(1);
                    (spare_wins, in_place_wins) = (spare_wins + 1, 0);
                }
            }
            if !merge.is_decided() {
                self.merge_by_galloping(&mut merge)?;
            }
        }
        merge.take_in_place(merge.in_place);
        merge.take_spare(merge.spare.len());
        Ok(())
    }

    /// Goes on for as long as one run or the other wins many times in a row.
    fn merge_by_galloping<const HIGH: bool>(&mut self, merge: &mut Merge<HIGH>) -> JsResult<()> {
        self.min_gallop += 1;
        loop {
            self.min_gallop = (self.min_gallop - 1).max(1);
            let mut most_wins = 0;
            for is_left in [true, false] {
                let from_spare = is_left != HIGH;
                let (run, other) = if from_spare {
                    (merge.spare, merge.rest_in_place())
                } else {
                    (merge.rest_in_place(), merge.spare)
                };
                let before =
                    self.gallop(run, Merge::<HIGH>::head(other), if HIGH { run.len() - 1 } else { 0 }, is_left)?;
                let wins = if HIGH { run.len() - before } else { before };
                most_wins = wins.max(most_wins);
                for (from_spare, count) in [(from_spare, wins), (!from_spare, 1)] {
                    if from_spare {
                        merge.take_spare(count)
                    } else {
                        merge.take_in_place(count)
                    }
                    if merge.is_decided() {
                        return Ok(());
                    }
                }
            }
            if most_wins < MIN_GALLOP {
                self.min_gallop += 1;
                return Ok(());
            }
        }
    }
}

/// The part of two runs that is still to be merged, from the low end or from the `HIGH` one. The shorter run has
/// been copied out, and the gap that it left is at that end.
struct Merge<'a, const HIGH: bool> {
    values: &'a mut [Value],
    spare: &'a [Value],
    in_place: usize,
}

impl<const HIGH: bool> Merge<'_, HIGH> {
    fn head(run: &[Value]) -> Value {
        run[if HIGH { run.len() - 1 } else { 0 }]
    }

    fn is_decided(&self) -> bool {
        self.in_place == 0 || self.spare.len() <= 1
    }

    fn rest_in_place(&self) -> &[Value] {
        if HIGH { &self.values[..self.in_place] } else { &self.values[self.values.len() - self.in_place..] }
    }

    /// Where the next `count` merged values go.
    fn destination(&self, count: usize) -> usize {
        let unmerged = self.in_place + self.spare.len();
        if HIGH { unmerged - count } else { self.values.len() - unmerged }
    }

    #[inline(always)]
    fn take_in_place(&mut self, count: usize) {
        let from = if HIGH { self.in_place - count } else { self.values.len() - self.in_place };
        self.values.copy_within(from..from + count, self.destination(count));
        self.in_place -= count;
    }

    #[inline(always)]
    fn take_spare(&mut self, count: usize) {
        let (to, (low, high)) =
            (self.destination(count), self.spare.split_at(if HIGH { self.spare.len() - count } else { count }));
        self.values[to..to + count].copy_from_slice(if HIGH { high } else { low });
        self.spare = if HIGH { low } else { high };
    }
}
