//! Compares the tile searches with per-cell searches.

use super::*;
use crate::map::Cell;
use fastrand::Rng;

#[test]
fn tile_graph_preserves_cell_connectivity() {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        // 0.4 is the percolation threshold, where components are most complex.
        let (mut bits, density) = (BitGrid::new(96, 96), 0.3 + 0.3 * rng.f64());
        let start = Cell::new(48, 48);
        start
            .iter_square(39, 1)
            .for_each(|cell| bits.set(cell, cell == start || rng.f64() < density));
        let mut blocked = bits.create_empty();
        start.iter_square(20, 1).for_each(|cell| blocked.set(cell, rng.bool()));
        let mut remaining = bits.clone();
        let cell_count = remaining.take_component(start).len();

        let (graph, mut tree, mut reached) =
            (Graph::new(&bits, &blocked), ShortestPathTree::default(), bits.create_empty());
        graph.compute_tree(&[(graph.find_node(start).unwrap(), 0.0)], usize::MAX, &mut tree);
        graph.mark_reached_cells(&tree, &mut reached);
        assert_eq!(reached, bits.clone().and_not(&remaining), "seed {seed}");

        let size = |limit| {
            tile::find_region(|tile| bits.get_tile(tile), start, limit).map(|r| r.cell_count)
        };
        assert_eq!(
            (size(cell_count), size(cell_count - 1)),
            (Some(cell_count), None),
            "seed {seed}"
        );
    }
}
