"""The simulated world of demo.launch.py."""
