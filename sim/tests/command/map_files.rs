//! Map files load with the same cell values as in map_server.

use crate::test_directory::{assert_contains, TestDirectory, HEADER};
use frontier_explorer::{Grid, GridInfo, Pose};
use frontier_sim::MapFile;
use image::{DynamicImage, GrayImage, ImageBuffer, ImageFormat, LumaA, RgbImage};
use std::io::Cursor;

/// A 3 x 2 image, top row first.
const GREY_LEVELS: [u8; 6] = [0, 254, 205, 255, 128, 50];
const EXPECTED_CELLS: [i8; 6] = [0, -1, 100, 100, 0, -1];

fn encode_pgm(grey_levels: &[u8]) -> Vec<u8> {
    [format!("P5\n{} 1\n255\n", grey_levels.len()).as_bytes(), grey_levels].concat()
}

fn encode_image(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn load_map_from_yaml(yaml: impl AsRef<[u8]>, image: &[u8]) -> Result<MapFile, String> {
    let directory = TestDirectory::new();
    directory.write_file("map.pgm", image);
    MapFile::load(&directory.write_file("map.yaml", yaml)).map_err(|error| error.to_string())
}

fn load_map(header: &str, image: &[u8]) -> Result<MapFile, String> {
    load_map_from_yaml(format!("image: map.pgm\n{header}"), image)
}

fn load_cells(header: &str, image: &[u8]) -> Vec<i8> {
    load_map(header, image).unwrap().cells
}

#[test]
fn loads_same_cells_from_every_image_format_regardless_of_extension() {
    let grey = DynamicImage::from(GrayImage::from_raw(3, 2, GREY_LEVELS.into()).unwrap());
    let images = [
        [b"P5\n# CREATOR: map_saver.cpp 0.050 m/pix\n3 2\n255\n", &GREY_LEVELS[..]].concat(),
        b"P2\r\n# GIMP\r\n3 2 # size\r\n255\r\n# top\r\n0 254 205\r\n255 128 50".to_vec(),
        [b"P5 3 2 65535\n".to_vec(), GREY_LEVELS.map(|grey| [grey; 2]).concat()].concat(),
        encode_image(grey.clone(), ImageFormat::Png),
        encode_image(grey.to_luma_alpha8(), ImageFormat::Png),
        encode_image(grey.to_luma16(), ImageFormat::Png),
        encode_image(grey.to_rgb8(), ImageFormat::Png),
        encode_image(grey.to_rgba16(), ImageFormat::Png),
        encode_palette_png(),
        encode_image(grey.clone(), ImageFormat::Bmp),
        encode_image(grey.to_rgb8(), ImageFormat::Bmp),
        encode_image(grey.to_rgba8(), ImageFormat::Bmp),
        encode_padded_run_length_bmp(),
    ];
    for (index, image) in images.iter().enumerate() {
        let map = load_map(HEADER, image).unwrap();
        assert_eq!((map.info.width, &map.cells[..]), (3, &EXPECTED_CELLS[..]), "image {index}");
    }
}

fn encode_palette_png() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 3, 2);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(GREY_LEVELS.map(|grey| [grey; 3]).concat());
    encoder.write_header().unwrap().write_image_data(&[0, 1, 2, 3, 4, 5]).unwrap();
    bytes
}

/// Encodes a run-length BMP as `convert map.pgm map.bmp` does, with each row padded to 4 pixels.
fn encode_padded_run_length_bmp() -> Vec<u8> {
    let header = [0, 0, 78, 40, 3, 2, 8 << 16 | 1, 1, 0, 0, 0, 6, 0].map(u32::to_le_bytes).concat();
    let palette = GREY_LEVELS.map(|grey| [grey, grey, grey, 0]).concat();
    let rows = [1, 3, 1, 4, 1, 5, 1, 0, 0, 0, 1, 0, 1, 1, 2, 2, 0, 1];
    [b"BM", &header[..], &palette, &rows].concat()
}

#[test]
fn applies_mode_and_negate_like_map_server() {
    let image = encode_pgm(&[0, 89, 90, 100, 101, 150, 205, 206, 255]);
    let create_header_with_mode = |name| format!("{HEADER}mode: {name}\n");
    assert_eq!(
        load_cells(&create_header_with_mode("trinary"), &image),
        [100, 100, -1, -1, -1, -1, -1, 0, 0]
    );
    assert_eq!(
        load_cells(&create_header_with_mode("scale"), &image),
        [100, 100, 99, 91, 90, 48, 0, 0, 0]
    );
    assert_eq!(
        load_cells(&create_header_with_mode("Raw"), &image),
        [0, 89, 90, 100, -1, -1, -1, -1, -1]
    );
    for true_literal in ["1", "true", "True", "yes"] {
        let header = HEADER.replace("negate: 0", &format!("negate: {true_literal}"));
        assert_eq!(load_cells(&header, &image), [0, -1, -1, -1, -1, -1, 100, 100, 100]);
    }
    assert_eq!(load_cells(&HEADER.replace("negate: 0", "negate: false"), &image)[0], 100);
}

#[test]
fn weights_colour_channels_and_loads_transparency_as_unknown() {
    let raw_header = format!("{HEADER}mode: raw\n");
    let colours = RgbImage::from_raw(3, 1, vec![255, 0, 0, 0, 150, 0, 0, 0, 255]).unwrap();
    assert_eq!(load_cells(&raw_header, &encode_image(colours, ImageFormat::Png)), [76, 88, 29]);

    let alpha_image =
        ImageBuffer::<LumaA<u16>, _>::from_raw(3, 1, vec![0, 0xffff, 0, 0xfffe, 0, 0]);
    let alpha_image = encode_image(alpha_image.unwrap(), ImageFormat::Png);
    assert_eq!(load_cells(HEADER, &alpha_image), [100, -1, -1]);
    assert_eq!(load_cells(&raw_header, &alpha_image), [0, 0, 0]);
}

#[test]
fn loads_map_saver_grey_as_unknown_under_high_free_threshold() {
    assert_eq!(
        load_cells(&HEADER.replace("0.196", "0.25"), &encode_pgm(&[204, 205, 254])),
        [0, -1, 0]
    );
}

#[test]
fn resolves_relative_and_absolute_image_paths() {
    let directory = TestDirectory::new();
    let image = directory.write_file("my images/büro 1.pgm", encode_pgm(&[0, 254]));
    for name in ["../my images/büro 1.pgm", image.to_str().unwrap()] {
        let yaml = directory.write_file("maps/map.yaml", format!("image: {name}\n{HEADER}"));
        assert_eq!(MapFile::load(&yaml).unwrap().cells, [100, 0]);
    }
}

#[test]
fn accepts_common_yaml_encodings_and_styles() {
    let canonical_yaml = format!("image: map.pgm\n{HEADER}");
    let utf16 =
        format!("\u{feff}{canonical_yaml}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [Vec<u8>; 7] = [
        canonical_yaml.replace('\n', "\r\n").into(),
        format!("\u{feff}{canonical_yaml}").into(),
        utf16,
        [b"# B\xfcro\n", canonical_yaml.as_bytes()].concat(),
        format!("%YAML 1.1\n---\n{canonical_yaml}floor: 3\n...\n").into(),
        canonical_yaml.replace("[0, 0, 0]", "\n  - 0.\n  - -0e0\n  - +0  # yaw").into(),
        canonical_yaml.replace("1.0", "'1'").into(),
    ];
    let expected = load_map_from_yaml(&canonical_yaml, &encode_pgm(&GREY_LEVELS)).unwrap();
    for variant in variants {
        assert_eq!(
            load_map_from_yaml(variant, &encode_pgm(&GREY_LEVELS)).unwrap().info,
            expected.info
        );
    }
}

#[test]
fn preserves_unknown_cells_and_rotation_in_save_load_round_trip() {
    let directory = TestDirectory::new();
    let origin = Pose::new(-1.25, 1e-7, 2.5);
    let info = GridInfo { width: 3, height: 2, resolution: 0.05, origin };
    let grid = Grid { frame: "", info, cells: &[0, -1, 100, 70, 30, -1] };
    MapFile::save(grid, &directory.get_path("it's #1: v2.0")).unwrap();
    let map = MapFile::load(&directory.get_path("it's #1: v2.0.yaml")).unwrap();
    assert_eq!((map.info, &map.cells[..]), (info, &EXPECTED_CELLS[..]));
}

#[test]
fn rejects_invalid_header_with_cause() {
    let cases = [
        ("resolution: 1.0\n", "", "`resolution` (a number of metres) is missing"),
        ("1.0", "0,05", "`resolution` must be a number of metres, not `0,05`"),
        ("1.0", "0", "map.yaml: grid refused: its resolution is 0"),
        ("[0, 0, 0]", "[0, 0]", "`origin` must be [x, y, yaw], not a list of 2 numbers"),
        ("[0, 0, 0]", "[0, .nan, 0]", "`origin` must be"),
        ("[0, 0, 0]", "[0, 0, 0", "not valid YAML"),
        ("negate: 0", "negate: maybe", "`negate` must be"),
        ("negate: 0", "negate: 0\nnegate: 1", "`negate` is defined twice"),
        ("negate: 0", "negate: 0\nmode: binary", "trinary, scale or raw"),
    ];
    for (valid_text, invalid_text, expected_error) in cases {
        assert_contains(
            &load_map(&HEADER.replace(valid_text, invalid_text), &encode_pgm(&GREY_LEVELS))
                .unwrap_err(),
            expected_error,
        );
    }
    assert_contains(
        &load_map_from_yaml(format!("image: missing.pgm\n{HEADER}"), b"").unwrap_err(),
        "missing.pgm: ",
    );
    assert_contains(
        &load_map_from_yaml(format!("image: .\n{HEADER}"), b"").unwrap_err(),
        "is not a file",
    );
}

#[test]
fn rejects_corrupt_or_oversized_image_with_cause() {
    let cases: [(&[u8], _); 7] = [
        (b"", "not a PGM, PNG or BMP"),
        (b"version https://git-lfs.github.com/spec/v1\n", "not a PGM, PNG or BMP"),
        (b"P5 3 2 255\nabc", "truncated"),
        (b"P5 16000 16000 255\nabc", "truncated"),
        (b"P5 100000 100000 255\n", "100000 x 100000 cells is past the limit"),
        (b"P2 100000 100000 255\n0 0", "100000 x 100000 cells"),
        (b"P5 0 0 255\n", "empty"),
    ];
    for (image, expected_error) in cases {
        assert_contains(&load_map(HEADER, image).unwrap_err(), expected_error);
    }
}

#[test]
fn rejects_yaml_above_resource_limits() {
    let nested_aliases =
        (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1));
    let cases = [
        ("#".repeat(1 << 20), "limit of 1 MiB"),
        (format!("deep:\n{}x", "- ".repeat(100_000)), "limit of 32 levels"),
        (
            format!("a0: &a0 x\n{}", nested_aliases.collect::<String>()),
            "alias expansion exceeds the limit",
        ),
    ];
    for (extra_yaml, expected_error) in cases {
        assert_contains(
            &load_map(&format!("{HEADER}{extra_yaml}"), &encode_pgm(&GREY_LEVELS)).unwrap_err(),
            expected_error,
        );
    }
}
