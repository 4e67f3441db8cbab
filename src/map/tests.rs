//! Compares the word-parallel operations with their per-cell definitions.

use super::*;
use crate::api::{Grid, GridInfo, Patch};
use crate::geometry::{Point, Polygon, Pose};
use fastrand::Rng;

fn iter_all_cells(bits: &BitGrid) -> impl Iterator<Item = Cell> {
    let columns = bits.get_width() as i32;
    (0..bits.get_height() as i32).flat_map(move |y| (0..columns).map(move |x| Cell::new(x, y)))
}

/// Random cells within the margin of a packed grid.
fn generate_random_grid(rng: &mut Rng) -> BitGrid {
    let (width, height, density) = (rng.i32(1..130), rng.i32(1..30), rng.f64().powi(3));
    let mut bits = BitGrid::new(width as usize + 16, height as usize + 16);
    for cell in iter_all_cells(&bits).filter(|c| c.x < width && c.y < height) {
        bits.set(cell.offset((8, 8)), rng.f64() < density);
    }
    bits
}

#[test]
fn stencils_and_dilation_agree_with_their_definitions() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let (bits, radius) = (generate_random_grid(rng), rng.f64() * 7.0);
        let (adjacent, gaps, dilated) =
            (bits.get_adjacent_cells(), bits.get_gap_cells(), bits.dilate(radius));
        for cell in iter_all_cells(&bits) {
            let is_set =
                |(dx, dy): (i32, i32), steps| bits.get(cell.offset((dx * steps, dy * steps)));
            let sides = || NEIGHBOUR_OFFSETS[..4].iter().copied();
            assert_eq!(adjacent.get(cell), sides().any(|step| is_set(step, 1)));
            assert_eq!(
                gaps.get(cell),
                sides().any(|s| is_set(s, 1) && (is_set(s, -1) || is_set(s, -2)))
            );
            let is_near = |other: Cell| bits.get(other) && other.distance(cell) <= radius;
            assert_eq!(dilated.get(cell), cell.iter_square(7, 1).any(is_near), "seed {seed}");
        }
    }
}

#[test]
fn runs_and_tiles_reproduce_the_grid() {
    for seed in 0..40 {
        let bits = generate_random_grid(&mut Rng::with_seed(seed));
        let (mut from_runs, mut from_tiles) = (bits.create_empty(), bits.create_empty());
        for (first, end) in bits.find_runs() {
            from_runs.fill_row(first.y as usize, first.x as usize, end as usize);
        }
        iter_all_cells(&bits).for_each(|tile| from_tiles.fill_tile(tile, bits.get_tile(tile)));
        assert_eq!((&from_runs, &from_tiles), (&bits, &bits));
    }
}

#[test]
fn packing_and_patching_classify_every_value() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let (width, height) = (rng.usize(1..200), rng.usize(1..6));
        let info = GridInfo { width, height, resolution: 0.05, ..GridInfo::default() };
        let mut cells = Vec::new();
        while cells.len() < width * height {
            let value = [-1, 0, rng.i8(..)][rng.usize(..3)];
            cells.extend(std::iter::repeat(value).take([1, 70][rng.usize(..2)]));
        }
        cells.truncate(width * height);
        let max_free = rng.u8(..100);
        let thresholds = Thresholds { max_free, min_occupied: rng.u8(max_free + 1..=100) };

        let packed = PackedGrid::new(&Grid { frame: "", info, cells: &cells }, thresholds);
        for cell in iter_all_cells(&packed.free) {
            let value =
                packed.geometry.to_grid_index(cell).map_or(-1, |(x, y)| cells[y * width + x]);
            assert_eq!(packed.free.get(cell), (0..=max_free as i8).contains(&value));
            assert_eq!(packed.occupied.get(cell), value >= thresholds.min_occupied as i8);
        }
        let occupied = vec![100; cells.len()];
        let mut patched = PackedGrid::new(&Grid { frame: "", info, cells: &occupied }, thresholds);
        patched.apply_patch(&Patch { column: 0, row: 0, width, height, cells: &cells }, thresholds);
        assert_eq!(patched, packed);
    }
}

#[test]
fn fills_the_cells_whose_centres_lie_in_a_polygon() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let origin = Pose::new(-rng.f64(), -rng.f64(), rng.f64());
        let geometry = GridGeometry(GridInfo { width: 60, height: 40, resolution: 0.1, origin });
        let centre = Point::new(2.0, 2.0);
        let star = (0..9)
            .map(|n| centre.with_yaw(f64::from(n) * 0.69).project_forward(0.3 + rng.f64() * 5.0));
        let boundary = Polygon::new(star.collect()).unwrap();
        let mut bits = BitGrid::new(76, 56);
        geometry.fill_polygon(&mut bits, boundary.get_vertices());
        for cell in iter_all_cells(&bits) {
            assert_eq!(
                bits.get(cell),
                boundary.distance(geometry.get_centre(cell)) == 0.0,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn translation_and_tile_reduction_agree_with_their_definitions() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let (source, target) = (generate_random_grid(rng), generate_random_grid(rng));
        let (dx, dy) = (rng.i32(-140..140), rng.i32(-20..20));
        let moved = source.translate((dx, dy), target.create_empty());
        for cell in iter_all_cells(&moved) {
            assert_eq!(moved.get(cell), source.get(cell.offset((-dx, -dy))), "seed {seed}");
        }
        let tiles = source.reduce_to_tiles();
        assert!(iter_all_cells(&tiles).all(|tile| tiles.get(tile) == (source.get_tile(tile) != 0)));
    }
}
