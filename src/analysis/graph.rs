//! Shortest routes on a coarse graph that keeps the connectivity of the fine grid.
//!
//! A node is a connected component of traversable cells within one tile, so a wall through a tile
//! yields two nodes and the narrowest door keeps its edge. Edges are derived from the masks on demand.

use super::tile;
use crate::map::{BitGrid, Cell};

pub(crate) type NodeId = u32;

/// Costs are in quarters of a cell.
const UNITS_PER_CELL: f64 = 4.0;
/// The cost of entering a blocked node: 11 m on a grid of 5 cm.
const BLOCKED_NODE_PENALTY: u32 = 880;
/// The queue is a ring of buckets, which spans more than the maximum edge cost.
const BUCKET_WIDTH: u32 = 16;
const BUCKET_COUNT: usize = 64;
const UNREACHED: u32 = u32::MAX;

struct Node {
    mask: u64,
    x: u16,
    y: u16,
    is_blocked: bool,
}

pub(crate) struct Graph {
    columns: usize,
    /// The first node of each tile, and the number of nodes at the end.
    first: Vec<NodeId>,
    nodes: Vec<Node>,
    /// The cost of a step indexed by its row and column offsets.
    lengths: [[u32; 16]; 16],
}

impl Graph {
    /// `traversable` is clear in its outermost tiles. Its `blocked` cells form nodes of their own,
    /// which carry a penalty.
    pub(super) fn new(traversable: &BitGrid, blocked: &BitGrid) -> Self {
        let (columns, rows) = (traversable.get_width() / 8, traversable.get_height() / 8);
        let (mut first, mut nodes) = (Vec::with_capacity(columns * rows + 1), Vec::new());
        for y in 0..rows as i32 {
            for position in (0..columns as i32).map(|x| Cell::new(x, y)) {
                first.push(nodes.len() as NodeId);
                let mut remaining = traversable.get_tile(position);
                let blocked = blocked.get_tile(position);
                while remaining != 0 {
                    let seed = 1 << remaining.trailing_zeros();
                    let is_blocked = seed & blocked != 0;
                    let open = remaining & if is_blocked { blocked } else { !blocked };
                    // Smaller nodes keep a detour from cutting the corners of the blocked cells.
                    let scope = if blocked == 0 { u64::MAX } else { tile::get_quadrant(seed) };
                    let mask = tile::flood_fill(seed, open & scope);
                    let Cell { x, y } = tile::find_central_cell(position, mask);
                    nodes.push(Node { mask, x: x as u16, y: y as u16, is_blocked });
                    remaining &= !mask;
                }
            }
        }
        first.push(nodes.len() as NodeId);
        nodes.shrink_to_fit();
        let length = |dy, dx| ((dx as f64).hypot(dy as f64) * UNITS_PER_CELL).round() as u32;
        let lengths = std::array::from_fn(|dy| std::array::from_fn(|dx| length(dy, dx)));
        Self { columns, first, nodes, lengths }
    }

    pub(crate) fn find_node(&self, cell: Cell) -> Option<NodeId> {
        let (tile, bit) = tile::locate_cell(cell);
        let (x, y) = (usize::try_from(tile.x).ok()?, usize::try_from(tile.y).ok()?);
        let index = y * self.columns + x;
        let mut ids = *self.first.get(index)?..*self.first.get(index + 1)?;
        ids.find(|&id| x < self.columns && self.nodes[id as usize].mask & bit != 0)
    }

    /// A traversable cell near the centre of a node.
    pub(crate) fn get_cell(&self, id: NodeId) -> Cell {
        let Node { x, y, .. } = self.nodes[id as usize];
        Cell::new(x.into(), y.into())
    }

    pub(super) fn is_blocked(&self, id: NodeId) -> bool {
        self.nodes[id as usize].is_blocked
    }

    /// The length of the route to a node without its penalties, in cells.
    pub(super) fn compute_length(&self, tree: &ShortestPathTree, id: NodeId) -> Option<f64> {
        let cost = tree.get_cost(id)?;
        let is_blocked = |&&id: &&NodeId| self.nodes[id as usize].is_blocked;
        let blocked_count = tree.get_path(id)[1..].iter().filter(is_blocked).count();
        Some(cost - blocked_count as f64 * f64::from(BLOCKED_NODE_PENALTY) / UNITS_PER_CELL)
    }

    /// Sets the cells of every node that `tree` reaches.
    pub(super) fn mark_reached_cells(&self, tree: &ShortestPathTree, bits: &mut BitGrid) {
        for (id, node) in self.nodes.iter().enumerate() {
            if tree.cost[id] != UNREACHED {
                bits.fill_tile(tile::locate_cell(self.get_cell(id as NodeId)).0, node.mask);
            }
        }
    }

    /// Dijkstra's search from `sources`, each with an initial cost in cells, which is capped at that
    /// of a blocked node. It stops after reaching about `max_nodes`.
    pub(crate) fn compute_tree(
        &self,
        sources: &[(NodeId, f64)],
        max_nodes: usize,
        tree: &mut ShortestPathTree,
    ) {
        let ShortestPathTree { cost, parent, reached, queue } = tree;
        reached.drain(..).for_each(|id| cost[id as usize] = UNREACHED);
        cost.resize(self.nodes.len(), UNREACHED);
        parent.resize(self.nodes.len(), 0);
        queue.resize(BUCKET_COUNT, Vec::new());
        queue.iter_mut().for_each(Vec::clear);

        for &(id, initial_cost) in sources {
            let total = ((initial_cost * UNITS_PER_CELL) as u32).min(BLOCKED_NODE_PENALTY);
            (cost[id as usize], parent[id as usize]) = (total.min(cost[id as usize]), id);
            reached.push(id);
            queue[(total / BUCKET_WIDTH) as usize].push((id, total));
        }
        let (mut bucket, mut queued) = (0, sources.len());
        while queued > 0 && reached.len() < max_nodes {
            let Some((id, from_cost)) = queue[bucket].pop() else {
                bucket = (bucket + 1) % BUCKET_COUNT;
                continue;
            };
            queued -= 1;
            if from_cost != cost[id as usize] {
                continue;
            }
            let from = &self.nodes[id as usize];
            let tile_index = usize::from(from.y / 8) * self.columns + usize::from(from.x / 8);
            for row_offset in [-1, 0, 1] {
                // The nodes of three horizontally adjacent tiles are contiguous.
                let left =
                    tile_index.wrapping_add_signed(row_offset as isize * self.columns as isize) - 1;
                let adjacent = [-1, 0, 1].map(|column_offset| {
                    tile::get_adjacent_mask(from.mask, (column_offset, row_offset))
                });
                let ids = self.first[left] as usize..self.first[left + 3] as usize;
                let neighbours = self.nodes[ids.clone()].iter().zip(&mut cost[ids.clone()]);
                for (next, (to, best)) in (ids.start as NodeId..).zip(neighbours) {
                    if to.mask & adjacent[usize::from(to.x / 8 + 1 - from.x / 8)] == 0 {
                        continue;
                    }
                    let (dx, dy) = (from.x.abs_diff(to.x) & 15, from.y.abs_diff(to.y) & 15);
                    let length = self.lengths[usize::from(dy)][usize::from(dx)];
                    let total =
                        from_cost + length + u32::from(to.is_blocked) * BLOCKED_NODE_PENALTY;
                    if total < *best {
                        if *best == UNREACHED {
                            reached.push(next);
                        }
                        (*best, parent[next as usize]) = (total, id);
                        queue[(total / BUCKET_WIDTH) as usize % BUCKET_COUNT].push((next, total));
                        queued += 1;
                    }
                }
            }
        }
    }
}

/// The result of a search. The next search reuses its memory.
#[derive(Default)]
pub(crate) struct ShortestPathTree {
    cost: Vec<u32>,
    parent: Vec<NodeId>,
    reached: Vec<NodeId>,
    queue: Vec<Vec<(NodeId, u32)>>,
}

impl ShortestPathTree {
    pub(super) fn get_root(&self) -> Option<NodeId> {
        self.reached.first().copied()
    }

    /// The length of the route to a node plus its penalties, in cells.
    pub(crate) fn get_cost(&self, id: NodeId) -> Option<f64> {
        let cost = self.cost.get(id as usize).filter(|&&cost| cost != UNREACHED)?;
        Some(f64::from(*cost) / UNITS_PER_CELL)
    }

    /// The previous node on the route to a reached node; the start is its own parent.
    pub(super) fn get_parent(&self, id: NodeId) -> NodeId {
        self.parent[id as usize]
    }

    /// The nodes from the start to a node that was reached.
    pub(crate) fn get_path(&self, id: NodeId) -> Vec<NodeId> {
        let get_parent =
            |&id: &NodeId| Some(self.parent[id as usize]).filter(|&parent| parent != id);
        let mut path: Vec<_> = std::iter::successors(Some(id), get_parent).collect();
        path.reverse();
        path
    }
}
