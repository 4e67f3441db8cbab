"""The optional packages: package.xml omits them, and what needs them names the missing ones."""

import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from ament_index_python import get_package_prefix, get_package_share_path
from frontier_explorer.demo.dependencies import validate_installed
from harness import PACKAGE, RosTestGraph

# All but the simulator depend on Gazebo or RViz.
OPTIONAL_PACKAGES = {"nav2_bringup", "nav2_loopback_sim", "rviz2", "slam_toolbox"}


def test_manifest_omits_optional_packages() -> None:
    manifest = ElementTree.parse(get_package_share_path(PACKAGE) / "package.xml").getroot()
    names = {element.text for element in manifest if element.tag.endswith("depend")}
    assert "nav2_msgs" in names and not names & OPTIONAL_PACKAGES


def test_names_only_missing_packages(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("ROS_DISTRO", "jazzy")
    validate_installed([PACKAGE], ["yaml"])
    with pytest.raises(RuntimeError) as error:
        validate_installed([PACKAGE, "absent_package"], ["yaml", "absent"])
    assert str(error.value) == (
        "missing packages absent_package, absent: "
        "run `sudo apt install ros-jazzy-absent-package python3-absent`"
    )


def hide_optional_packages(graph: RosTestGraph) -> None:
    """Replaces each ament prefix with a copy of links, whose index lacks `OPTIONAL_PACKAGES`."""
    copies = []
    for index, prefix in enumerate(map(Path, os.environ["AMENT_PREFIX_PATH"].split(os.pathsep))):
        copy = graph.output_directory / f"prefix_{index}"
        packages = Path("share/ament_index/resource_index/packages")
        (copy / packages).mkdir(parents=True)
        (copy / "lib").symlink_to(prefix / "lib")
        for name in set(os.listdir(prefix / packages)) - OPTIONAL_PACKAGES:
            (copy / packages / name).touch()
            (copy / "share" / name).symlink_to(prefix / "share" / name)
        copies.append(str(copy))
    graph.environment["AMENT_PREFIX_PATH"] = os.pathsep.join(copies)


@pytest.mark.parametrize("rviz", [False, True])
def test_demo_names_missing_packages_and_starts_nothing(graph: RosTestGraph, rviz: bool) -> None:
    hide_optional_packages(graph)
    launch = graph.start_process("ros2", "launch", PACKAGE, "demo.launch.py", f"rviz:={rviz}")
    assert graph.wait_for_exit(launch) == 1
    log = launch.read_log()
    assert "missing packages nav2_bringup, nav2_loopback_sim" in log
    assert ("rviz2" in log) == rviz and "process started" not in log


def test_benchmark_names_missing_packages(graph: RosTestGraph) -> None:
    hide_optional_packages(graph)
    command = Path(get_package_prefix(PACKAGE), "lib", PACKAGE, "benchmark")
    benchmark = graph.start_process(command, "--explorer=a=true")
    assert graph.wait_for_exit(benchmark) == 1
    assert benchmark.read_log().startswith("benchmark: error: missing packages nav2_bringup")
