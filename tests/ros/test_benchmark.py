"""The benchmark's scoring, results, input validation and process cleanup, without Nav2."""

import math
import os
import time
from unittest import mock
from xml.etree import ElementTree

import psutil
import pytest
import rclpy
from frontier_explorer.benchmark import arguments, isolation, process_tree, table
from frontier_explorer.benchmark.arguments import Explorer, Settings
from frontier_explorer.benchmark.coverage import CoverageScorer
from frontier_explorer.benchmark.metrics import MetricsRecorder
from frontier_explorer.benchmark.records import append_record, load_records
from frontier_explorer.benchmark.runner import run_explorer, validate_explorer
from frontier_explorer.benchmark.usage import UsageMeter
from frontier_explorer.demo.inputs import World
from harness import make_grid, skip_unless_installed
from nav_msgs.msg import Odometry

CELL_VALUES = {".": 0, "#": 100, "?": -1}
SETTINGS = Settings(12.0, 360.0, 100.0, "", "", time_limit=100.0, idle_timeout=25.0)


def parse_grid(text, origin=(0.0, 0.0)):
    """Cells of 1 m, with the bottom row first and a space between rows."""
    grid = make_grid([[CELL_VALUES[cell] for cell in row] for row in text.split()], 1.0)
    grid.info.origin.position.x, grid.info.origin.position.y = origin
    return grid


def create_scorer(world, yaw=0.0):
    return CoverageScorer(parse_grid(world), (0.5, 0.5, yaw))


def parse_map(text):
    """A SLAM map whose first cell is centered on the start."""
    return parse_grid(text, (-0.5, -0.5))


@pytest.mark.parametrize(
    ("world", "slam_map", "coverage", "largest_unseen_m2"),
    [
        (".... ....", ".... ...#", 100, 0),
        (".... ....", "?..? ...?", 62.5, 2),
        (".... ....", "...", 37.5, 5),
        ("..#. ..#.", "..#? .?#?", 75, 1),
        ("..?. ..?.", ".. ..", 100, 0),
    ],
)
def test_scores_reachable_floor(world, slam_map, coverage, largest_unseen_m2):
    scorer = create_scorer(world)
    assert scorer.compute_coverage_percent(parse_map(slam_map)) == coverage
    assert scorer.compute_largest_unseen_m2(parse_map(slam_map)) == largest_unseen_m2


def test_rotates_map_by_start_yaw():
    slam_map = parse_map("...?")
    assert create_scorer(". . . .", math.pi / 2).compute_coverage_percent(slam_map) == 75
    assert create_scorer(". . . .").compute_coverage_percent(slam_map) == 25


def test_excludes_floor_behind_gap_narrower_than_robot():
    rows = [[0] * 10 + [0 if 4 <= row < 7 else 100] + [0] * 10 for row in range(11)]
    world, left_room = make_grid(rows, 0.1), make_grid([[0] * 12] * 11, 0.1)
    left_room.info.origin.position.x = left_room.info.origin.position.y = -0.55
    assert CoverageScorer(world, (0.55, 0.55, 0.0)).compute_coverage_percent(left_room) == 100
    with pytest.raises(ValueError, match="does not fit"):
        CoverageScorer(world, (1.05, 0.55, 0.0))


def record_drive(final_map, end_s=30.0):
    """The robot drives 4 m from 10 s to `end_s`, and `final_map` arrives at 25 s."""
    recorder = MetricsRecorder(create_scorer("...."), parse_map(".."), 0.0)
    for time_s, x, speed in [(5.0, 0.0, 0.0), (10.0, 0.0, 0.2), (end_s, 4.0, 0.2)]:
        odometry = Odometry()
        odometry.pose.pose.position.x, odometry.twist.twist.linear.x = x, speed
        recorder.add_odometry(odometry, time_s)
    recorder.add_map(parse_map(final_map), 25.0)
    return recorder


def test_measures_from_first_motion_to_last():
    assert record_drive("....").build_metrics("stopped") == {
        "ending": "stopped",
        "seconds": 20,
        "s90": 15,
        "metres": 4,
        "mean_speed": 0.2,
        "coverage": 100,
        "largest_unseen_m2": 0,
        "finished": True,
        "curve": [(0, 50), (15, 100)],
    }


def test_finishes_only_when_stopped_with_full_coverage():
    assert not record_drive("....").build_metrics("time limit")["finished"]
    metrics = record_drive("...?").build_metrics("stopped")
    assert (metrics["finished"], metrics["s90"]) == (False, None)


def test_finds_each_ending():
    recorder = record_drive("....")
    assert recorder.find_ending(54.0, SETTINGS, has_crashed=False) is None
    assert recorder.find_ending(55.0, SETTINGS, has_crashed=False) == "stopped"
    assert recorder.find_ending(55.0, SETTINGS, has_crashed=True) == "crashed"
    assert (
        record_drive("....", end_s=110.0).find_ending(110.0, SETTINGS, has_crashed=False)
        == "time limit"
    )
    stationary = MetricsRecorder(create_scorer("...."), parse_map(".."), 0.0)
    assert stationary.find_ending(59.0, SETTINGS, has_crashed=False) is None
    assert stationary.find_ending(60.0, SETTINGS, has_crashed=False) == "no motion"


def make_record(explorer, world="house", **values):
    record = dict.fromkeys(table.COLUMNS) | record_drive("....").build_metrics("stopped")
    record |= {"explorer": explorer, "world": world, "run": 1, "command": ["true"]}
    return record | {"settings": SETTINGS._asdict()} | values


def parse_rows(text):
    return [[cell.strip() for cell in line[2:-2].split(" | ")] for line in text.splitlines()]


def test_formats_one_row_per_run():
    headings, _, row = parse_rows(table.format_results([make_record("a|b", s90=None)]))
    assert len(headings) == len(row)
    assert " ".join(row) == r"house a\|b 1 stopped 20 - 4.0 0.20 100.00 0.00 yes - - - -"


def test_divides_means_by_best_other_finished_explorer():
    records = [
        make_record("ours", seconds=10),
        make_record("ours", seconds=30, run=2),
        make_record("fast", seconds=80),
        make_record("slow", seconds=200),
        make_record("unfinished", seconds=1, s90=5, finished=False),
        make_record("ours", "office", seconds=50, s90=0),
        make_record("slow", "office", seconds=50),
        make_record("ours", "maze"),
    ]
    rows = parse_rows(table.format_ratios(records))
    assert rows[2] == ["ours", "4 of 4", "0.50 (2)", "3.00 (1)", "1.00 (2)", "-", "-"]
    assert rows[5] == ["unfinished", "0 of 1", "-", "0.33 (1)", "-", "-", "-"]


def test_chart_keeps_labels_as_text(tmp_path):
    pytest.importorskip("matplotlib")
    from frontier_explorer.benchmark.chart import draw_chart

    labels, world = ["_first", r"$\unknown$", "<b>&"], "$a_b_c$"
    draw_chart([make_record(label, world) for label in labels], tmp_path / "chart.svg")
    texts = {
        text.strip() for text in ElementTree.parse(tmp_path / "chart.svg").getroot().itertext()
    }
    assert {*labels, world} <= texts


def test_resumes_only_comparable_runs(tmp_path):
    path, explorers = tmp_path / "runs.jsonl", [Explorer("a", ["true"])]
    assert load_records(path, explorers, SETTINGS) == []
    for label in "ab":
        append_record(path, make_record(label))
    assert [run["explorer"] for run in load_records(path, explorers, SETTINGS)] == ["a", "b"]
    with pytest.raises(ValueError, match="`range` 12.0, not 3.5"):
        load_records(path, explorers, SETTINGS._replace(range=3.5))
    with pytest.raises(ValueError, match="line 2 .* `command`"):
        load_records(path, [Explorer("b", ["false"])], SETTINGS)
    append_record(path, {})
    with pytest.raises(ValueError, match="line 3 .* is not a run record"):
        load_records(path, explorers, SETTINGS)


def load_worlds(directory, *command_line):
    skip_unless_installed("nav2_bringup")
    parsed = arguments.create_parser().parse_intermixed_args(["--explorer=a=true", *command_line])
    arguments.validate_arguments(parsed)
    return [world.path.stem for world in arguments.create_worlds(parsed, directory)]


def test_uses_built_in_building_only_without_other_worlds(tmp_path):
    assert load_worlds(tmp_path) == ["studio"]
    names = load_worlds(tmp_path, str(tmp_path / "studio.yaml"), "--generated=2", "--area=30")
    assert names == ["studio", "generated_0", "generated_1"]


def test_splits_explorer_at_first_equals_sign():
    assert arguments.parse_explorer("a b=env x:=1 'y z'") == ("a b", ["env", "x:=1", "y z"])


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        ("--explorer=true", "expected LABEL=COMMAND"),
        ("--explorer==true", "expected LABEL=COMMAND"),
        ("--explorer=ros2 launch a b autostart:=true", "expected LABEL=COMMAND"),
        ("--explorer=b=true 'x", "No closing quotation"),
        ("--explorer=b=missing_program", "`missing_program` of `b` is not an executable"),
        ("--explorer=a=false", "label `a` is used more than once"),
        ("missing.yaml", "missing.yaml: No such file"),
        ("--nav2-params=missing.yaml", "No such file .*missing.yaml"),
        ("--runs=0", "--runs: expected a positive integer"),
        ("--time-limit=nan", "--time-limit: expected a positive number"),
        ("--range=0", "`range` must be 0.5 to 100, not 0"),
        ("--fov=361", "`fov` must be 10 to 360, not 361"),
        ("--domain-id=102", "--domain-id must be 1 to 101"),
    ],
)
def test_rejects_invalid_argument(tmp_path, monkeypatch, argument, expected):
    def raise_error(_, message):
        raise ValueError(message)

    monkeypatch.setattr("argparse.ArgumentParser.error", raise_error)
    with pytest.raises((ValueError, OSError), match=expected):
        load_worlds(tmp_path, argument)


def test_reports_output_of_explorer_that_exits_at_startup(tmp_path):
    explorer = Explorer("broken", ["sh", "-c", "echo package not found; exit 3"])
    with pytest.raises(RuntimeError, match="`broken` exited with code 3 .*\n  package not found"):
        validate_explorer(explorer, tmp_path)


def test_reports_crashed_child_of_running_launch(tmp_path):
    explorer = Explorer("broken", ["sh", "-c", "echo [node-1]: process has died; exec sleep 60"])
    with pytest.raises(RuntimeError, match=r"`broken` failed at startup: \[node-1\]"):
        validate_explorer(explorer, tmp_path)


def test_restarts_stack_only_after_lost_response(graph, tmp_path, monkeypatch):
    launcher = tmp_path / "ros2"
    launcher.write_text(
        '#!/bin/sh\nmkdir "$0.started" && echo failed to send response && exec sleep 60\n'
        "echo Failed to bring up all requested nodes; exec sleep 60"
    )
    launcher.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    rclpy.init(args=[], domain_id=graph.context.get_domain_id())
    try:
        with pytest.raises(RuntimeError, match="failed at startup: Failed to bring up"):
            run_explorer(Explorer("a", ["true"]), World(tmp_path, [0, 0, 0]), SETTINGS, tmp_path)
    finally:
        rclpy.shutdown()


def test_isolates_environment():
    with mock.patch.dict(os.environ, ROS_DOMAIN_ID="5", ROS_STATIC_PEERS="localhost"):
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
        with pytest.raises(ValueError, match="this shell's ROS_DOMAIN_ID"):
            isolation.isolate_environment(5)
        isolation.isolate_environment(67)
        assert os.environ["ROS_DOMAIN_ID"] == "67"
        assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
        assert "ROS_STATIC_PEERS" not in os.environ


def test_rejects_domain_with_another_node(graph):
    isolation.validate_domain_is_unused(graph.node)
    robot = rclpy.create_node("robot", context=graph.context)
    with pytest.raises(ValueError, match=f"in use by {robot.get_name()};"):
        isolation.validate_domain_is_unused(graph.node)


def test_kills_descendants_that_ignore_sigint_or_leave_group(tmp_path, monkeypatch):
    monkeypatch.setattr(process_tree, "SHUTDOWN_TIMEOUT_S", 0.2)
    script = "trap '' INT; setsid sleep 60 & sleep 60 & wait"
    tree = process_tree.ProcessTree("test", ["sh", "-c", script], tmp_path / "log")
    while len(processes := tree.find_processes()) < 3:
        tree.validate_is_running("before its children started")
        time.sleep(0.05)
    tree.close()
    _, survivors = psutil.wait_procs(processes, 3)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in survivors)


def test_measures_usage_between_samples_without_launcher():
    def make_process(name, cpu_totals_s, resident_mb):
        process = mock.Mock()
        process.name.return_value = name
        process.cpu_times.side_effect = [mock.Mock(user=total, system=1) for total in cpu_totals_s]
        process.memory_info.side_effect = [
            mock.Mock(rss=mb * 1e6, shared=5e6) for mb in resident_mb
        ]
        return process

    meter = UsageMeter()
    processes = [make_process("node", [7, 9], [30, 20]), make_process("ros2", [1, 2], [50, 50])]
    meter.add_sample(100.0, processes)
    assert meter.get_usage() == {}
    meter.add_sample(110.0, processes)
    assert meter.get_usage() == {"node": {"cpu_percent": 20, "private_mb": 25}}
