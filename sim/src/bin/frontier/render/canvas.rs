//! Draws anti-aliased shapes and text.

use super::color::{self, Color};
use frontier_sim::{FileError, InFile};
use image::{ExtendedColorType, ImageFormat};
use noto_sans_mono_bitmap::{get_raster, get_raster_width, FontWeight, RasterHeight};
use std::path::Path;
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform};

/// The offset in pixels from the left and from the top.
pub(super) type PixelPosition = (f32, f32);

#[derive(Clone, Copy)]
pub(super) struct Font(FontWeight, RasterHeight);

impl Font {
    pub(super) const TITLE: Self = Self(FontWeight::Bold, RasterHeight::Size20);
    pub(super) const BODY: Self = Self(FontWeight::Regular, RasterHeight::Size20);
    pub(super) const SMALL: Self = Self(FontWeight::Regular, RasterHeight::Size16);

    pub(super) fn measure_width(self, text: &str) -> f32 {
        (text.chars().count() * get_raster_width(self.0, self.1)) as f32
    }
}

/// An opaque image.
#[derive(Clone)]
pub(crate) struct Canvas(Pixmap);

impl Canvas {
    pub(super) fn new(width: usize, height: usize) -> Self {
        let pixmap = Pixmap::new(width as u32, height as u32).expect("the image size is nonzero");
        let mut canvas = Self(pixmap);
        canvas.fill_rect((0.0, 0.0), (width as f32, height as f32), color::UNKNOWN);
        canvas
    }

    pub(crate) fn save_png(&self, path: &Path) -> Result<(), FileError> {
        let (pixels, width, height) = (self.0.data(), self.0.width(), self.0.height());
        let (layout, format) = (ExtendedColorType::Rgba8, ImageFormat::Png);
        image::save_buffer_with_format(path, pixels, width, height, layout, format).in_file(path)
    }

    pub(super) fn get_size(&self) -> (usize, usize) {
        (self.0.width() as usize, self.0.height() as usize)
    }

    /// Returns the RGBA pixels in row-major order, top row first.
    pub(super) fn get_pixels(&self) -> &[[u8; 4]] {
        bytemuck::cast_slice(self.0.data())
    }

    /// Applies `transform` to the color of a pixel, if it is inside the image.
    pub(super) fn update_pixel(
        &mut self,
        x: usize,
        y: usize,
        transform: impl FnOnce(Color) -> Color,
    ) {
        let (width, height) = self.get_size();
        if x < width && y < height {
            let pixel = &mut self.0.data_mut()[4 * (y * width + x)..][..3];
            pixel.copy_from_slice(&transform([pixel[0], pixel[1], pixel[2]]));
        }
    }

    pub(super) fn fill_rect(
        &mut self,
        (x, y): PixelPosition,
        (width, height): PixelPosition,
        color: Color,
    ) {
        if let Some(rectangle) = Rect::from_xywh(x, y, width, height).filter(|_| width > 0.0) {
            let paint = Paint { anti_alias: false, ..create_paint(color) };
            self.0.fill_rect(rectangle, &paint, Transform::identity(), None);
        }
    }

    pub(super) fn fill_circle(&mut self, (x, y): PixelPosition, radius: f32, color: Color) {
        self.fill_path(PathBuilder::from_circle(x, y, radius), create_paint(color));
    }

    pub(super) fn stroke_circle(
        &mut self,
        (x, y): PixelPosition,
        radius: f32,
        width: f32,
        color: Color,
    ) {
        self.stroke_path(PathBuilder::from_circle(x, y, radius), width, color);
    }

    pub(super) fn fill_polygon(
        &mut self,
        vertices: impl IntoIterator<Item = PixelPosition>,
        color: Color,
    ) {
        self.fill_path(build_path(vertices), create_paint(color));
    }

    /// Fills a polygon without anti-aliasing, which compresses better in a GIF.
    pub(super) fn fill_aliased_polygon(
        &mut self,
        vertices: impl IntoIterator<Item = PixelPosition>,
        color: Color,
    ) {
        self.fill_path(build_path(vertices), Paint { anti_alias: false, ..create_paint(color) });
    }

    pub(super) fn stroke_polyline(
        &mut self,
        pixels: impl IntoIterator<Item = PixelPosition>,
        width: f32,
        color: Color,
    ) {
        self.stroke_path(build_path(pixels), width, color);
    }

    /// Draws text from its top left corner, and returns the x coordinate of its end.
    pub(super) fn draw_text(
        &mut self,
        (mut x, y): PixelPosition,
        text: &str,
        font: Font,
        color: Color,
    ) -> f32 {
        let find_glyph = |glyph| get_raster(glyph, font.0, font.1);
        for glyph in text.chars().filter_map(|glyph| find_glyph(glyph).or_else(|| find_glyph('?')))
        {
            for (row, line) in glyph.raster().iter().enumerate() {
                for (column, &opacity) in line.iter().enumerate() {
                    let blend_glyph =
                        |background| color::blend(background, color, f32::from(opacity) / 255.0);
                    self.update_pixel(x as usize + column, y as usize + row, blend_glyph);
                }
            }
            x += glyph.width() as f32;
        }
        x
    }

    fn fill_path(&mut self, path: Option<tiny_skia::Path>, paint: Paint) {
        if let Some(path) = path {
            self.0.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
        }
    }

    fn stroke_path(&mut self, path: Option<tiny_skia::Path>, width: f32, color: Color) {
        let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
        let stroke = Stroke { width, line_cap, line_join, ..Stroke::default() };
        if let Some(path) = path {
            self.0.stroke_path(&path, &create_paint(color), &stroke, Transform::identity(), None);
        }
    }
}

fn create_paint([red, green, blue]: Color) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, u8::MAX);
    paint
}

/// Returns `None` for fewer than two points.
fn build_path(pixels: impl IntoIterator<Item = PixelPosition>) -> Option<tiny_skia::Path> {
    let mut pixels = pixels.into_iter();
    let mut builder = PathBuilder::new();
    pixels.next().map(|(x, y)| builder.move_to(x, y))?;
    pixels.for_each(|(x, y)| builder.line_to(x, y));
    builder.finish()
}
