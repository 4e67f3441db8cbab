//! The report of a mission: one HTML page without scripts or external resources.

mod picture;

use super::status_reporter::format_duration;
use super::trail::Trail;
use crate::api::{Cause, Overview};
use crate::exploration::{UnmappedCause, UnmappedRegion};
use crate::map::PackedGrid;

const MAX_LISTED_REGIONS: usize = 200;
const STYLE: &str = "body{font:16px/1.4 sans-serif;max-width:56em;margin:1em auto;padding:0 1em}\
                     th,td{text-align:left;padding:.15em 1.2em .15em 0}\
                     svg{width:100%;max-height:80vh;background:#c9ced6}";

pub(super) struct MissionReport<'a> {
    pub(super) path: &'a str,
    /// `None` while the mission is in progress.
    pub(super) termination: Option<&'a Cause>,
    /// Square metres, metres and seconds.
    pub(super) totals: (f64, f64, f64),
    pub(super) map: Option<&'a PackedGrid>,
    pub(super) trail: &'a Trail,
    pub(super) overview: &'a Overview,
    pub(super) regions: &'a [UnmappedRegion],
}

impl MissionReport<'_> {
    pub(super) fn format_html(&self) -> String {
        let title = escape_text(self.path.rsplit('/').next().unwrap_or_default());
        let result = self.termination.map_or("<b>Not finished.</b>".into(), |cause| {
            format!("<b>{}</b>: {}", cause.reason, escape_text(&cause.detail))
        });
        let (area, distance, duration) =
            (self.totals.0, self.totals.1, format_duration(self.totals.2));
        let picture = self.map.map(|map| picture::draw_picture(self, map)).unwrap_or_default();
        let regions = self.format_regions();
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>{title}</title>\n\
             <style>{STYLE}</style>\n<h1>{title}</h1>\n<p>{result}</p>\n\
             <p>Mapped {area:.1} m² and drove {distance:.1} m in {duration}.</p>\n\
             {picture}<h2>Left unmapped</h2>\n{regions}</html>\n"
        )
    }

    /// The regions that have a number in the table and in the picture.
    fn iter_numbered_regions(&self) -> impl Iterator<Item = (usize, &UnmappedRegion)> {
        let significant = self.regions.iter().filter(|r| r.cause != UnmappedCause::TooSmall);
        (1..=MAX_LISTED_REGIONS).zip(significant)
    }

    fn format_regions(&self) -> String {
        let mut text = String::new();
        for (number, UnmappedRegion { position, cause }) in self.iter_numbered_regions() {
            let cause = cause.describe_cause();
            text += &format!("<tr><td>{number}</td><td>{position}</td><td>{cause}</td></tr>\n");
        }
        text = match text.is_empty() {
            true => "<p>No significant region is known.</p>\n".into(),
            false => format!(
                "<table>\n<tr><th></th><th>Position (m)</th><th>Cause</th></tr>\n{text}</table>\n"
            ),
        };
        let small_count =
            self.regions.iter().filter(|r| r.cause == UnmappedCause::TooSmall).count();
        let unlisted_count =
            self.regions.len() - small_count - self.iter_numbered_regions().count();
        let remainders = [
            ("Further regions", unlisted_count),
            (UnmappedCause::TooSmall.describe_cause(), small_count),
        ];
        for (label, count) in remainders.into_iter().filter(|&(_, count)| count > 0) {
            text += &format!("<p>{label} (orange dots): {count}.</p>\n");
        }
        text
    }
}

/// For the content of an element; no attribute holds text.
fn escape_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
