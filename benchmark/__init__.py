"""Compares explorers on the Nav2 and slam_toolbox of demo.launch.py."""
