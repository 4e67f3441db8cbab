//! Formats the summary table of a benchmark.

use crate::output::{escape_control_characters, format_table};
use crate::record::Record;
use frontier_explorer::Strategy;
use frontier_sim::Report;

/// The strategy that time ratios refer to.
const BASELINE: Strategy = Strategy::Nearest;
/// The maximum number of unfinished missions that are listed.
const MAX_LISTED_ROWS: usize = 12;

/// A mission, and the baseline's report for the same start if the baseline was run.
type Pair<'a> = (&'a Record, Option<&'a Report>);

/// Formats the means per world and overall. `records` has one record per strategy for each start,
/// and `starts` has the start index of each record.
pub(super) fn format_summary(
    records: &[Record],
    starts: &[usize],
    strategies: &[Strategy],
) -> String {
    let mut pairs: Vec<Pair> = Vec::new();
    for same_start in records.chunks(strategies.len()) {
        let baseline = same_start.iter().find(|record| record.strategy == BASELINE);
        pairs.extend(
            same_start.iter().map(|record| (record, baseline.map(|record| &record.report))),
        );
    }
    let mut worlds: Vec<_> = records.iter().map(|record| record.world.as_str()).collect();
    worlds.dedup();
    let has_baseline = strategies.contains(&BASELINE);
    let format_world_rows = |world: Option<&str>| {
        let pairs =
            pairs.iter().filter(move |(record, _)| world.map_or(true, |name| record.world == name));
        let format_strategy = |&strategy: &Strategy| {
            let selected: Vec<_> =
                pairs.clone().filter(|pair| pair.0.strategy == strategy).copied().collect();
            format_row(world.unwrap_or("all"), strategy, &selected, has_baseline)
        };
        strategies.iter().map(format_strategy).collect::<Vec<_>>()
    };
    let mut rows: Vec<_> =
        worlds.iter().flat_map(|&world| format_world_rows(Some(world))).collect();
    if worlds.len() > 1 {
        rows.push(Vec::new());
        rows.extend(format_world_rows(None));
    }
    let ratio = format!("time / {BASELINE}");
    let mut header =
        vec!["world", "strategy", "finished", "coverage", "goals", "m99", "metres", "seconds"];
    header.extend(has_baseline.then_some(ratio.as_str()));
    header.push("mappable coverage");
    format_table(&header, 2, &rows) + &format_unfinished(records, starts)
}

fn format_row(world: &str, strategy: Strategy, pairs: &[Pair], has_baseline: bool) -> Vec<String> {
    let format_mean = |decimals: usize, get_metric: fn(&Report, Option<&Report>) -> Option<f64>| {
        let sum: Option<f64> =
            pairs.iter().map(|(record, baseline)| get_metric(&record.report, *baseline)).sum();
        sum.map_or("-".into(), |sum| format!("{:.decimals$}", sum / pairs.len() as f64))
    };
    let finished = pairs.iter().filter(|(record, _)| record.report.finished).count();
    let mut row = vec![
        world.into(),
        strategy.to_string(),
        format!("{finished}/{}", pairs.len()),
        format_mean(2, |report, _| Some(report.coverage)),
        format_mean(0, |report, _| Some(report.goals as f64)),
        format_mean(1, |report, _| report.m99),
        format_mean(1, |report, _| Some(report.metres)),
        format_mean(1, |report, _| Some(report.seconds)),
    ];
    if has_baseline {
        row.push(format_mean(3, |report, baseline| {
            Some(report.seconds / baseline?.seconds).filter(|ratio| ratio.is_finite())
        }));
    }
    row.push(format_mean(2, |report, _| Some(report.mappable_coverage)));
    row
}

/// Lists the unfinished missions, those of the default strategy first.
fn format_unfinished(records: &[Record], starts: &[usize]) -> String {
    let mut unfinished: Vec<_> =
        records.iter().zip(starts).filter(|(record, _)| !record.report.finished).collect();
    unfinished.sort_by_key(|(record, _)| record.strategy as usize);
    let mut text = String::from(if unfinished.is_empty() { "" } else { "\n\nNot finished:" });
    for (record, start) in unfinished.iter().take(MAX_LISTED_ROWS) {
        let Report { coverage, largest_unseen_m2, .. } = record.report;
        text += &format!(
            "\n  {}, start {start}, {}: {}, {coverage}% mapped, largest unmapped region {largest_unseen_m2} m²",
            escape_control_characters(&record.world),
            record.strategy,
            record.format_termination(),
        );
    }
    if unfinished.len() > MAX_LISTED_ROWS {
        text += &format!("\n  and {} more; --json lists all", unfinished.len() - MAX_LISTED_ROWS);
    }
    text
}
