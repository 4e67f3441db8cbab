//! Encodes animated GIFs in which each frame contains only the changed pixels.

use super::canvas::Canvas;
use super::color::{self, Color};
use crate::Result;
use std::collections::HashMap;

/// The number of blend levels per foreground and background pair, for anti-aliased edges.
const BLEND_LEVEL_COUNT: u8 = 5;
/// The transparent palette index, which keeps the pixel of the previous frame.
const TRANSPARENT_INDEX: u8 = u8::MAX;

/// An in-memory GIF encoder.
pub(crate) struct Animation {
    encoder: gif::Encoder<Vec<u8>>,
    palette: Vec<Color>,
    index_cache: HashMap<Color, u8>,
    /// The currently displayed palette index of each pixel.
    displayed: Vec<u8>,
}

impl Animation {
    /// Creates a looping animation with frames of this size.
    pub(crate) fn new((width, height): (usize, usize)) -> Result<Self> {
        let mut palette = color::BACKGROUNDS.to_vec();
        for background in color::BACKGROUNDS {
            for color in color::FOREGROUNDS {
                let blend_level = |step| {
                    color::blend(background, color, f32::from(step) / f32::from(BLEND_LEVEL_COUNT))
                };
                palette.extend((1..=BLEND_LEVEL_COUNT).map(blend_level));
            }
        }
        let mut encoder =
            gif::Encoder::new(Vec::new(), width as u16, height as u16, &palette.concat())?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self {
            encoder,
            palette,
            index_cache: HashMap::new(),
            displayed: vec![TRANSPARENT_INDEX; width * height],
        })
    }

    /// Appends `canvas` as a frame that is displayed for `delay` centiseconds.
    pub(crate) fn add(&mut self, canvas: &Canvas, delay: u16) -> Result {
        let mut displayed = std::mem::take(&mut self.displayed);
        let mut previous = ([0; 4], TRANSPARENT_INDEX);
        let encode_pixel = |(&pixel, displayed): (&[u8; 4], &mut u8)| {
            if previous.0 != pixel {
                previous = (pixel, self.find_palette_index([pixel[0], pixel[1], pixel[2]]));
            }
            if std::mem::replace(displayed, previous.1) == previous.1 {
                TRANSPARENT_INDEX
            } else {
                previous.1
            }
        };
        let indexes: Vec<_> =
            canvas.get_pixels().iter().zip(&mut displayed).map(encode_pixel).collect();
        self.displayed = displayed;

        let width = canvas.get_size().0;
        let is_changed = |&index: &u8| index != TRANSPARENT_INDEX;
        let top = indexes.iter().position(is_changed).unwrap_or(0) / width;
        let bottom = indexes.iter().rposition(is_changed).unwrap_or(0) / width + 1;
        self.encoder.write_frame(&gif::Frame {
            delay,
            transparent: Some(TRANSPARENT_INDEX),
            top: top as u16,
            width: width as u16,
            height: (bottom - top) as u16,
            buffer: indexes[top * width..bottom * width].into(),
            ..gif::Frame::default()
        })?;
        Ok(())
    }

    pub(crate) fn finish(self) -> std::io::Result<Vec<u8>> {
        self.encoder.into_inner()
    }

    fn find_palette_index(&mut self, color: Color) -> u8 {
        let get_squared_distance = |other: &Color| -> u32 {
            other.iter().zip(color).map(|(&a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
        };
        *self.index_cache.entry(color).or_insert_with(|| {
            let entries = self.palette.iter().zip(0..TRANSPARENT_INDEX);
            entries
                .min_by_key(|(entry, _)| get_squared_distance(entry))
                .expect("the palette has entries")
                .1
        })
    }
}
