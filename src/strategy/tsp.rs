//! A short Hamiltonian path by local search.

/// Bounds the run time; local search usually converges earlier.
const MAX_PASSES: usize = 8;

/// Symmetric costs between nodes. Node 0 is the start and the last node is the end; with zero costs
/// to the end, the path is open.
pub(super) struct CostMatrix {
    node_count: usize,
    table: Vec<f64>,
}

impl CostMatrix {
    pub(super) fn new(node_count: usize) -> Self {
        Self { node_count, table: vec![0.0; node_count * node_count] }
    }

    pub(super) fn get(&self, a: usize, b: usize) -> f64 {
        self.table[a * self.node_count + b]
    }

    pub(super) fn set(&mut self, a: usize, b: usize, cost: f64) {
        self.table[a * self.node_count + b] = cost;
        self.table[b * self.node_count + a] = cost;
    }

    /// Floyd-Warshall over the inner nodes.
    pub(super) fn apply_transitive_closure(&mut self) {
        let inner = 1..self.node_count - 1;
        for via in inner.clone() {
            let via_row = self.table[via * self.node_count..][inner.clone()].to_vec();
            for from in inner.clone() {
                let first = self.get(from, via);
                let row = &mut self.table[from * self.node_count..][inner.clone()];
                row.iter_mut()
                    .zip(&via_row)
                    .for_each(|(cost, rest)| *cost = cost.min(first + rest));
            }
        }
    }

    pub(super) fn get_path_cost(&self, path: &[usize]) -> f64 {
        path.windows(2).map(|pair| self.get(pair[0], pair[1])).sum()
    }

    /// A short path from the start to the end. The initial solution visits `first` first.
    pub(super) fn solve_path(&self, first: usize) -> Vec<usize> {
        let mut path: Vec<_> = (0..self.node_count).collect();
        path.swap(1, first);
        for index in 2..self.node_count - 1 {
            let cost = |other: &usize| self.get(path[index - 1], path[*other]);
            let nearest = (index..self.node_count - 1).min_by(|a, b| cost(a).total_cmp(&cost(b)));
            path.swap(index, nearest.unwrap_or(index));
        }
        for _ in 0..MAX_PASSES {
            if !(self.apply_two_opt(&mut path) | self.apply_or_opt(&mut path)) {
                break;
            }
        }
        path
    }

    /// Reverses segments, and returns whether the cost decreased.
    fn apply_two_opt(&self, path: &mut [usize]) -> bool {
        let mut improved = false;
        for first in 1..path.len() - 1 {
            for last in first + 1..path.len() - 1 {
                let [a, b, c, d] = [first - 1, first, last, last + 1].map(|index| path[index]);
                if self.get(a, c) + self.get(b, d) < self.get(a, b) + self.get(c, d) - 1e-3 {
                    path[first..=last].reverse();
                    improved = true;
                }
            }
        }
        improved
    }

    /// Moves segments of up to three nodes, and returns whether the cost decreased.
    fn apply_or_opt(&self, path: &mut [usize]) -> bool {
        let mut improved = false;
        for length in 1..=3 {
            for first in 1..path.len().saturating_sub(length) {
                let end = first + length;
                let [a, b, c, d] = [first - 1, first, end - 1, end].map(|index| path[index]);
                let saved = self.get(a, b) + self.get(c, d) - self.get(a, d);
                let is_cheaper = |&gap: &usize| {
                    let (left, right) = (path[gap - 1], path[gap]);
                    self.get(left, b) + self.get(c, right) - self.get(left, right) < saved - 1e-3
                };
                match (1..first).chain(end + 1..path.len()).find(is_cheaper) {
                    Some(gap) if gap < first => path[gap..end].rotate_right(length),
                    Some(gap) => path[first..gap].rotate_left(length),
                    None => continue,
                }
                improved = true;
            }
        }
        improved
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Point;

    fn find_min_cost(costs: &CostMatrix, path: &mut [usize], fixed: usize) -> f64 {
        let mut best = costs.get_path_cost(path);
        for other in fixed..path.len() - 1 {
            path.swap(fixed, other);
            best = best.min(find_min_cost(costs, path, fixed + 1));
            path.swap(fixed, other);
        }
        best
    }

    #[test]
    fn visits_every_node_at_nearly_optimal_cost() {
        let mut excess = 0.0;
        for seed in 0..100 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let points: Vec<_> = (0..9).map(|_| Point::new(rng.f64(), rng.f64())).collect();
            let mut costs = CostMatrix::new(9);
            (0..81).for_each(|n| costs.set(n / 9, n % 9, points[n / 9].distance(points[n % 9])));
            let mut path = costs.solve_path(rng.usize(1..8));
            excess += costs.get_path_cost(&path) / find_min_cost(&costs, &mut path, 1) - 1.0;
            path[1..8].sort_unstable();
            assert!(path.into_iter().eq(0..9));
        }
        assert!(excess / 100.0 < 0.01, "{excess}% longer in the mean");
    }
}
