//! Simple polygons.

use super::Point;

/// A polygon without self-intersections, which may be concave.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Polygon(Vec<Point>);

impl Polygon {
    /// Validates `vertices`. A repeated vertex, as in a closed ring, is ignored.
    pub(crate) fn new(mut vertices: Vec<Point>) -> Result<Self, String> {
        if let Some(vertex) = vertices.iter().find(|v| !v.with_yaw(0.0).is_plausible()) {
            return Err(format!("has a point that is out of range: {vertex}"));
        }
        vertices.dedup();
        if vertices.len() > 1 && vertices.first() == vertices.last() {
            vertices.pop();
        }
        if vertices.len() < 3 {
            return Err(format!("needs at least three points, not {}", vertices.len()));
        }
        if vertices.iter().all(|&v| cross_product(vertices[0], vertices[1], v).abs() < 1e-9) {
            return Err("encloses no area: its points lie on one line".into());
        }
        let edges: Vec<_> = iter_edges(&vertices).collect();
        for (index, &(a, b)) in edges.iter().enumerate() {
            let non_adjacent = (index + 2).min(edges.len())..edges.len() - usize::from(index == 0);
            if let Some((c, d)) = edges[non_adjacent].iter().find(|e| intersects(a, b, e.0, e.1)) {
                return Err(format!("crosses itself: edge {a} to {b} intersects edge {c} to {d}"));
            }
        }
        Ok(Self(vertices))
    }

    pub(crate) fn get_vertices(&self) -> &[Point] {
        &self.0
    }

    pub(crate) fn compute_area(&self) -> f64 {
        iter_edges(&self.0).map(|(a, b)| cross_product(a, b, self.0[0])).sum::<f64>().abs() / 2.0
    }

    /// The distance from `point` to the polygon; 0 inside it.
    pub(crate) fn distance(&self, point: Point) -> f64 {
        let crosses_ray = |&(a, b): &(Point, Point)| {
            (a.y <= point.y) != (b.y <= point.y)
                && (cross_product(a, b, point) > 0.0) == (a.y < b.y)
        };
        if iter_edges(&self.0).filter(crosses_ray).count() % 2 == 1 {
            return 0.0;
        }
        let distances = iter_edges(&self.0).map(|(a, b)| point.distance_to_segment(a, b));
        distances.fold(f64::INFINITY, f64::min)
    }
}

/// Each vertex of a polygon with the next one.
pub(crate) fn iter_edges(vertices: &[Point]) -> impl Iterator<Item = (Point, Point)> + '_ {
    vertices.iter().copied().zip(vertices.iter().copied().cycle().skip(1))
}

/// Twice the signed area of the triangle; positive if `point` is left of the line from `a` to `b`.
fn cross_product(a: Point, b: Point, point: Point) -> f64 {
    (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x)
}

/// Whether the segments from `a` to `b` and from `c` to `d` have a point in common.
fn intersects(a: Point, b: Point, c: Point, d: Point) -> bool {
    let overlaps = |a: f64, b: f64, c: f64, d: f64| a.min(b) <= c.max(d) && c.min(d) <= a.max(b);
    overlaps(a.x, b.x, c.x, d.x)
        && overlaps(a.y, b.y, c.y, d.y)
        && cross_product(a, b, c) * cross_product(a, b, d) <= 0.0
        && cross_product(c, d, a) * cross_product(c, d, b) <= 0.0
}
