"""An isolated ROS graph for each test, with simulated robots and clients of their explorers."""

import contextlib
import itertools
import os
import random
import signal
import socket
import subprocess
import time

import pytest
import rclpy
import yaml
from action_msgs.msg import GoalStatus, GoalStatusArray
from ament_index_python import get_package_prefix, get_packages_with_prefixes
from composition_interfaces.srv import ListNodes, LoadNode, UnloadNode
from frontier_explorer.action import Explore
from frontier_explorer.benchmark.isolation import restrict_to_localhost
from frontier_explorer.msg import ExplorationStatus
from geometry_msgs.msg import TransformStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from nav_msgs.msg import OccupancyGrid
from rcl_interfaces.srv import GetParameters
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future
from std_msgs.msg import Float64
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

PACKAGE = "frontier_explorer"
PLUGIN = "frontier_explorer::FrontierExplorer"
CONTAINER = "/nav2_container"
# After SIGINT, Humble's container waits forever for a component's executor that has already stopped.
CONTAINER_CAN_HANG = os.environ["ROS_DISTRO"] == "humble"
LATCHED_QOS = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# Only a failing test waits this long.
WAIT_TIMEOUT_S = int(os.environ.get("WAIT_TIMEOUT_S", "120"))
FIRST_DOMAIN_ID = int(os.environ.get("FIRST_DOMAIN_ID", "20"))
DOMAIN_ID_COUNT = 40
# Consecutive tests get different domains, since the endpoints of a test can outlive it.
DOMAIN_IDS = itertools.cycle(
    random.sample(range(FIRST_DOMAIN_ID, FIRST_DOMAIN_ID + DOMAIN_ID_COUNT), DOMAIN_ID_COUNT)
)


def reserve_domain():
    """Returns a domain id that no other test on this machine uses, and the lock that holds it."""
    for domain_id in itertools.islice(DOMAIN_IDS, DOMAIN_ID_COUNT):
        lock = socket.socket(socket.AF_UNIX)
        with contextlib.suppress(OSError):
            lock.bind(f"\0frontier_explorer_test_domain_{domain_id}")
            return domain_id, lock
    raise RuntimeError("all test domain ids are in use")


def skip_unless_installed(*packages):
    """For the optional packages, which package.xml omits."""
    if missing := sorted(set(packages) - set(get_packages_with_prefixes())):
        pytest.skip(f"needs {', '.join(missing)}")


def make_grid(rows, resolution, frame="map"):
    message = OccupancyGrid(data=[cell for row in rows for cell in row])
    message.header.frame_id = frame
    message.info.width, message.info.height = len(rows[0]), len(rows)
    message.info.resolution = resolution
    return message


def make_tf_message(x, y, parent="map", child="base_link", stamp=None):
    transform = TransformStamped(child_frame_id=child)
    transform.header.frame_id = parent
    transform.header.stamp = stamp or transform.header.stamp
    transform.transform.translation.x, transform.transform.translation.y = float(x), float(y)
    return TFMessage(transforms=[transform])


def get_marker_points(arrays, namespace):
    markers = [marker for array in arrays for marker in array.markers]
    return [point for marker in markers if marker.ns == namespace for point in marker.points]


class LoggedProcess(subprocess.Popen):
    """The leader of a new process group, with its output in a file."""

    def __init__(self, command, log_file, environment):
        self.log_file = log_file
        # A test runner under nohup, or in the background, would pass on ignored signals.
        command = ["env", "--default-signal", *command]
        with log_file.open("w") as output:
            super().__init__(
                command, stdout=output, stderr=output, env=environment, start_new_session=True
            )

    def read_log(self):
        return self.log_file.read_text(errors="replace")

    def interrupt_and_wait(self):
        """Sends SIGINT and returns the exit code. Kills what remains of the process group."""
        if self.poll() is None:
            self.send_signal(signal.SIGINT)
        try:
            return self.wait(30)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)


class RosTestGraph:
    def __init__(self, output_directory):
        self.output_directory, self.processes, self.clients = output_directory, [], {}
        self.container = None
        domain_id, self.domain_lock = reserve_domain()
        restrict_to_localhost()
        os.environ["ROS_HOME"] = os.environ["ROS_LOG_DIR"] = str(output_directory)
        self.environment = os.environ | {"ROS_DOMAIN_ID": str(domain_id)}
        self.context = rclpy.Context()
        rclpy.init(args=[], context=self.context, domain_id=domain_id)
        self.node = rclpy.create_node("test", context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)

    def close(self):
        def print_log(process):
            print(process.args, process.read_log(), sep="\n")

        with contextlib.ExitStack() as cleanup:
            cleanup.callback(self.domain_lock.close)
            cleanup.callback(self.context.shutdown)
            cleanup.callback(self.node.destroy_node)
            cleanup.callback(self.executor.shutdown, timeout_sec=0)
            for process in self.processes:
                cleanup.callback(print_log, process)
                cleanup.callback(process.interrupt_and_wait)
                if CONTAINER_CAN_HANG and process is self.container:
                    cleanup.callback(process.kill)

    def start_process(self, *command):
        log_file = self.output_directory / f"process_{len(self.processes)}.log"
        self.processes.append(LoggedProcess(list(map(str, command)), log_file, self.environment))
        return self.processes[-1]

    def start_node(self, package, executable, *remappings, **parameters):
        arguments = ["--ros-args"]
        for remapping in remappings:
            arguments += ["-r", remapping]
        for name, value in parameters.items():
            arguments += ["-p", f"{name}:={value}"]
        path = f"{get_package_prefix(package)}/lib/{package}/{executable}"
        return self.start_process(path, *arguments)

    def run_ros2_command(self, *arguments):
        """Runs `ros2` until it exits, and returns its output."""
        process = self.start_process("ros2", *arguments)
        assert self.wait_for_exit(process) == 0
        return process.read_log()

    def start_container(self):
        """Starts the container that Nav2 uses."""
        remapping = "__node:=nav2_container"
        executable = "component_container_isolated"
        self.container = self.start_node("rclcpp_components", executable, remapping)
        return self.container

    def list_components(self):
        return self.call_service(ListNodes, f"{CONTAINER}/_container/list_nodes").full_node_names

    def load_component(self, use_sim_time=True):
        """Loads an unconfigured explorer, and returns its unique id."""
        response = self.call_service(
            LoadNode,
            f"{CONTAINER}/_container/load_node",
            package_name=PACKAGE,
            plugin_name=PLUGIN,
            parameters=[Parameter("use_sim_time", value=use_sim_time).to_parameter_msg()],
        )
        assert response.success, response.error_message
        return response.unique_id

    def unload_component(self, unique_id):
        service = f"{CONTAINER}/_container/unload_node"
        assert self.call_service(UnloadNode, service, unique_id=unique_id).success

    def start_robots(self, *namespaces, speed=10, built_in=False):
        """Starts simulated robots, by default in the first of four 5 x 4 m rooms in a row."""
        world = [] if built_in else ["--world", self.write_rooms_map(), "--start", "2.5", "2", "0"]
        self.start_process(os.environ["ROS_ROBOTS"], "--speed", speed, *world, *namespaces)

    def write_rooms_map(self):
        def is_wall(x, y):
            door_rows = range(8, 30) if x // 100 % 2 else range(52, 74)
            return not (2 <= x < 400 and 2 <= y < 80) or (x % 100 < 2 and y not in door_rows)

        pixels = bytes(0 if is_wall(x, y) else 254 for y in range(82) for x in range(402))
        (self.output_directory / "rooms.pgm").write_bytes(b"P5 402 82 255\n" + pixels)
        metadata = {"image": "rooms.pgm", "resolution": 0.05, "origin": [0, 0, 0], "negate": 0}
        thresholds = {"free_thresh": 0.196, "occupied_thresh": 0.65}
        return self.write_yaml("rooms.yaml", metadata | thresholds)

    def write_yaml(self, file_name, content):
        path = self.output_directory / file_name
        path.write_text(yaml.dump(content))
        return path

    def wait_until(self, condition):
        """Spins until `condition` returns a true value, and returns that value."""
        deadline = time.monotonic() + WAIT_TIMEOUT_S
        while not (result := condition()):
            assert time.monotonic() < deadline, f"the condition was false for {WAIT_TIMEOUT_S} s"
            self.executor.spin_once(timeout_sec=0.05)
        return result

    def wait_for_result(self, future):
        self.wait_until(future.done)
        return future.result()

    def wait_for_exit(self, process):
        self.wait_until(lambda: process.poll() is not None)
        return process.returncode

    def wait_for_log(self, process, text):
        self.wait_until(lambda: text in process.read_log())

    def record_messages(self, message_type, topic, qos=100, **options):
        """Returns a list to which every message on `topic` is appended."""
        messages = []
        self.node.create_subscription(message_type, topic, messages.append, qos, **options)
        return messages

    def publish_message(self, topic, message, qos=LATCHED_QOS):
        """Publishes once `topic` has a subscriber, and returns the publisher."""
        publisher = self.node.create_publisher(type(message), topic, qos)
        self.wait_until(publisher.get_subscription_count)
        publisher.publish(message)
        return publisher

    def get_client(self, service_type, name):
        if name not in self.clients:
            self.clients[name] = self.node.create_client(service_type, name)
        return self.clients[name]

    def call_service(self, service_type, name, **request):
        client = self.get_client(service_type, name)
        self.wait_until(client.service_is_ready)
        return self.wait_for_result(client.call_async(service_type.Request(**request)))

    def wait_for_lifecycle_node(self, node_name):
        """Repeats `get_state` until it is answered: a killed node stays in the graph for 20 s."""
        self.get_client(ChangeState, f"{node_name}/change_state")
        client, futures = self.get_client(GetState, f"{node_name}/get_state"), []

        def is_answered():
            if client.service_is_ready():
                futures.append(client.call_async(GetState.Request()))
            self.executor.spin_until_future_complete(Future(), timeout_sec=0.1)
            return any(future.done() for future in futures)

        self.wait_until(is_answered)

    def change_state(self, node_name, *transitions):
        """Returns whether all lifecycle `transitions` succeeded."""
        self.wait_for_lifecycle_node(node_name)
        service = f"{node_name}/change_state"
        return all(
            self.call_service(ChangeState, service, transition=Transition(label=label)).success
            for label in transitions
        )

    def send_goal(self, action_type, name, on_feedback=None, **goal):
        if name not in self.clients:
            self.clients[name] = ActionClient(self.node, action_type, name)
        client = self.clients[name]
        self.wait_until(client.server_is_ready)
        return self.wait_for_result(client.send_goal_async(action_type.Goal(**goal), on_feedback))


class ExplorerClient:
    """Controls and observes one explorer and its robot through their ROS interfaces."""

    def __init__(self, graph, namespace=""):
        self.graph, self.namespace, self.name = graph, namespace, f"{namespace}/frontier_explorer"
        history_qos = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.statuses = graph.record_messages(ExplorationStatus, f"{self.name}/status", history_qos)
        goal_topic = f"{namespace}/navigate_to_pose/_action/status"
        self._goal_arrays = graph.record_messages(GoalStatusArray, goal_topic, LATCHED_QOS)
        self._transforms = graph.record_messages(TFMessage, f"{namespace}/tf", 1)
        self._coverages = graph.record_messages(Float64, f"{namespace}/coverage", LATCHED_QOS)

    def start_launch(self, parameters=None, **arguments):
        arguments = {"use_sim_time": True, "namespace": self.namespace or "/"} | arguments
        if parameters:
            content = {"frontier_explorer": {"ros__parameters": parameters}}
            arguments["params_file"] = self.graph.write_yaml("params.yaml", content)
        assignments = [f"{name}:={value}" for name, value in arguments.items()]
        command = "ros2", "launch", PACKAGE, "explore.launch.py"
        return self.graph.start_process(*command, *assignments)

    def start_executable(self, **parameters):
        """Starts the node without a lifecycle manager, unconfigured."""
        return self.graph.start_node(PACKAGE, PACKAGE, **{"use_sim_time": True} | parameters)

    def start_active_executable(self, **parameters):
        """Starts the node on the wall clock, and activates it."""
        process = self.start_executable(**{"use_sim_time": False} | parameters)
        assert self.change_state("configure", "activate")
        return process

    def change_state(self, *transitions):
        return self.graph.change_state(self.name, *transitions)

    def get_parameter_values(self, *names):
        response = self.graph.call_service(
            GetParameters, f"{self.name}/get_parameters", names=names
        )
        return [parameter_value_to_python(value) for value in response.values]

    def call_trigger(self, service):
        return self.graph.call_service(Trigger, f"{self.name}/{service}")

    def send_mission(self, on_feedback=None, **goal):
        return self.graph.send_goal(Explore, f"{self.name}/explore", on_feedback, **goal)

    @property
    def status(self):
        return self.statuses[-1] if self.statuses else ExplorationStatus()

    @property
    def targets(self):
        return [status.target.position for status in self.statuses if status.has_target]

    @property
    def goal_statuses(self):
        """The status of every goal that the navigator has accepted, oldest first."""
        return [goal.status for array in self._goal_arrays[-1:] for goal in array.status_list]

    @property
    def coverage_percent(self):
        return self._coverages[-1].data

    @property
    def robot_position(self):
        translation = self._get_latest_transform().transform.translation
        return translation.x, translation.y

    def _get_latest_transform(self):
        return self.graph.wait_until(lambda: self._transforms)[-1].transforms[0]

    def wait_sim_time(self, duration_s):
        deadline = self._get_latest_transform().header.stamp.sec + duration_s
        self.graph.wait_until(lambda: self._get_latest_transform().header.stamp.sec > deadline)

    def wait_for_state(self, state, reason=None):
        self.graph.wait_until(
            lambda: self.status.state == state and reason in (None, self.status.reason)
        )
        return self.status

    def wait_until_driving(self):
        start_position = self.robot_position
        self.graph.wait_until(
            lambda: (
                self.robot_position != start_position
                and GoalStatus.STATUS_EXECUTING in self.goal_statuses
            )
        )

    def assert_stopped_by_cancel(self):
        canceled = ([GoalStatus.STATUS_CANCELING], [GoalStatus.STATUS_CANCELED])
        self.graph.wait_until(lambda: self.goal_statuses[-1:] in canceled)
        self.wait_sim_time(1)
        expected = self.robot_position, len(self.goal_statuses)
        self.wait_sim_time(3)
        assert (self.robot_position, len(self.goal_statuses)) == expected
