//! The palette: the hues of the RViz markers, brightened for a dark background.

use frontier_explorer::Condition;

/// Red, green and blue.
pub(super) type Color = [u8; 3];

const fn from_hex(rgb: u32) -> Color {
    let [_, red, green, blue] = rgb.to_be_bytes();
    [red, green, blue]
}

pub(super) const UNKNOWN: Color = from_hex(0x0d131d);
/// Floor that is not mapped yet.
pub(super) const UNMAPPED_FLOOR: Color = from_hex(0x171f2d);
pub(super) const FLOOR: Color = from_hex(0x2a3f5e);
/// Floor in the sensor's current field of view.
pub(super) const VISIBLE_FLOOR: Color = from_hex(0x36537c);
pub(super) const WALL: Color = from_hex(0xdde6f3);
pub(super) const TEXT: Color = from_hex(0xffffff);
pub(super) const SECONDARY_TEXT: Color = from_hex(0x8d9bb0);
pub(super) const TRAIL: Color = from_hex(0xffd9a0);
pub(super) const ROUTE: Color = from_hex(0x56c4ff);
pub(super) const OPEN: Color = from_hex(0x22dda0);
pub(super) const COOLING: Color = from_hex(0xf5a800);
pub(super) const FORBIDDEN: Color = from_hex(0xff6238);
pub(super) const BOUNDARY: Color = from_hex(0xe58bc0);
pub(super) const HOME: Color = from_hex(0xf0e442);

/// The trails of a team. All are among the `FOREGROUNDS`, since an animation has few colors.
pub(super) const TRAILS: [Color; 8] =
    [TRAIL, BOUNDARY, OPEN, ROUTE, FORBIDDEN, HOME, TEXT, COOLING];
/// The colors that others are blended onto.
pub(super) const BACKGROUNDS: [Color; 4] = [UNKNOWN, UNMAPPED_FLOOR, FLOOR, VISIBLE_FLOOR];
/// The colors that are blended onto the backgrounds.
pub(super) const FOREGROUNDS: [Color; 11] =
    [FLOOR, WALL, TEXT, SECONDARY_TEXT, TRAIL, ROUTE, OPEN, COOLING, FORBIDDEN, BOUNDARY, HOME];

pub(super) fn get_condition_color(condition: Condition) -> Color {
    match condition {
        Condition::Open => OPEN,
        Condition::Cooling => COOLING,
        Condition::Unreachable => FORBIDDEN,
        Condition::Shadow => SECONDARY_TEXT,
    }
}

/// Interpolates linearly from `background` to `color` by `fraction`.
pub(super) fn blend(background: Color, color: Color, fraction: f32) -> Color {
    std::array::from_fn(|channel| {
        (f32::from(background[channel]) * (1.0 - fraction)
            + f32::from(color[channel]) * fraction
            + 0.5) as u8
    })
}
