//! Decodes a map image to the same gray levels that map_server obtains from GraphicsMagick.

use frontier_explorer::GridInfo;
use image::{ColorType, ImageDecoder, ImageError, ImageReader};
use std::error::Error;
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

/// The value of the BMP header's compression field for 8-bit run-length encoding.
const BMP_COMPRESSION_RLE8: [u8; 4] = [1, 0, 0, 0];
/// Upper bounds on the size of a header with comments, and of one pixel in a text format.
const MAX_HEADER_BYTES: u64 = 1 << 20;
const MAX_PIXEL_BYTES: u64 = 16;

/// An image of which only the header has been decoded.
pub(crate) struct MapImage {
    decoder: Box<dyn ImageDecoder>,
    pub(crate) info: GridInfo,
}

impl MapImage {
    /// Opens an image with the resolution and origin of `geometry`. Rejects invalid grid sizes.
    pub(crate) fn open(path: &Path, geometry: GridInfo) -> Result<Self, Box<dyn Error>> {
        if !path.metadata()?.is_file() {
            return Err("is not a file".into());
        }
        let image = Self::decode_header(BufReader::new(File::open(path)?), geometry, 0)?;
        let pixel_count = (image.info.width * image.info.height) as u64;
        let mut file = BufReader::new(File::open(path)?);
        let header = file.fill_buf()?;
        let is_text_pgm = header.starts_with(b"P2");
        let is_rle_bmp =
            header.starts_with(b"BM") && header.get(30..34) == Some(&BMP_COMPRESSION_RLE8);
        if !is_text_pgm && !is_rle_bmp {
            return Ok(image);
        }
        let (mut bytes, mut padding) = (Vec::new(), 0);
        file.take(MAX_HEADER_BYTES + MAX_PIXEL_BYTES * pixel_count).read_to_end(&mut bytes)?;
        match is_text_pgm {
            true => erase_comments(&mut bytes),
            false => padding = include_row_padding(&mut bytes),
        }
        Self::decode_header(Cursor::new(bytes), geometry, padding)
    }

    fn decode_header(
        bytes: impl BufRead + Seek + 'static,
        geometry: GridInfo,
        padding: u32,
    ) -> Result<Self, Box<dyn Error>> {
        let decoder = match ImageReader::new(bytes).with_guessed_format()?.into_decoder() {
            Err(ImageError::Unsupported(cause)) => {
                return Err(
                    format!("is not a PGM, PNG or BMP in a supported encoding: {cause}").into()
                )
            }
            Err(ImageError::Limits(_)) => return Err("exceeds the limit on the grid size".into()),
            result => result.map_err(describe_decode_error)?,
        };
        let (width, height) = decoder.dimensions();
        let info =
            GridInfo { width: (width - padding) as usize, height: height as usize, ..geometry };
        info.validate()?;
        Ok(Self { decoder: Box::new(decoder), info })
    }

    /// Converts each pixel with `to_cell(gray, is_opaque)`. The bottom row comes first.
    pub(crate) fn decode_cells(self, to_cell: impl Fn(u8, bool) -> i8) -> Result<Vec<i8>, String> {
        let Self { decoder, info: GridInfo { width, height, .. } } = self;
        // Zeroed pages are committed on first write, so an overstated image size uses no memory.
        let describe_allocation_error =
            |()| format!("{width} x {height} pixels do not fit in memory");
        let mut pixels = bytemuck::try_zeroed_vec(decoder.total_bytes() as usize)
            .map_err(describe_allocation_error)?;
        let color_type = decoder.color_type();
        decoder.read_image_boxed(&mut pixels).map_err(describe_decode_error)?;

        let mut cells =
            bytemuck::try_zeroed_vec(width * height).map_err(describe_allocation_error)?;
        let image_rows = pixels.chunks(pixels.len() / height).rev();
        for (row, line) in cells.chunks_mut(width).zip(image_rows) {
            if color_type == ColorType::L8 {
                row.iter_mut().zip(line).for_each(|(cell, &gray)| *cell = to_cell(gray, true));
            } else {
                let line = line.chunks(color_type.bytes_per_pixel().into());
                let line = line.map(|pixel| to_gray_and_opacity(pixel, color_type));
                row.iter_mut()
                    .zip(line)
                    .for_each(|(cell, pixel)| *cell = to_cell(pixel.0, pixel.1));
            }
        }
        Ok(cells)
    }
}

/// Replaces comments with spaces: map_server accepts them among the pixels of a text PGM, but the
/// decoder accepts them only in the header.
fn erase_comments(pgm: &mut [u8]) {
    for line in pgm.split_mut(|byte| b"\r\n".contains(byte)) {
        line.iter_mut().skip_while(|byte| **byte != b'#').for_each(|byte| *byte = b' ');
    }
}

/// Adds the row padding to the header's width and returns the number of added columns. ImageMagick
/// and GraphicsMagick encode that padding, which the decoder otherwise rejects.
fn include_row_padding(bmp: &mut [u8]) -> u32 {
    let width = u32::from_le_bytes([bmp[18], bmp[19], bmp[20], bmp[21]]);
    let padding = width.wrapping_neg() % 4;
    bmp[18..22].copy_from_slice(&width.saturating_add(padding).to_le_bytes());
    padding
}

fn describe_decode_error(cause: ImageError) -> String {
    format!("is truncated or corrupt: {cause}")
}

/// Returns the Rec. 601 luma, rounded at 16 bits and truncated to 8, and whether the pixel is
/// opaque.
fn to_gray_and_opacity(pixel: &[u8], color_type: ColorType) -> (u8, bool) {
    let channel_count = usize::from(color_type.channel_count());
    let read_channel = |index: usize| match pixel.len() == channel_count {
        true => u32::from(pixel[index]) * 257,
        false => u32::from(u16::from_ne_bytes([pixel[2 * index], pixel[2 * index + 1]])),
    };
    let luma = match color_type.has_color() {
        true => {
            (299 * read_channel(0) + 587 * read_channel(1) + 114 * read_channel(2) + 500) / 1000
        }
        false => read_channel(0),
    };
    ((luma / 257) as u8, !color_type.has_alpha() || read_channel(channel_count - 1) == 0xffff)
}
