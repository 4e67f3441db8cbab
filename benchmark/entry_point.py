#!/usr/bin/env -S setpriv --pdeathsig TERM python3
"""Installed as `benchmark`. `ros2 run` does not forward SIGTERM, so the kernel sends it."""

import sys

from frontier_explorer.demo import dependencies

try:
    dependencies.validate_installed(dependencies.DEMO_PACKAGES, dependencies.BENCHMARK_MODULES)
except RuntimeError as error:
    sys.exit(f"benchmark: error: {error}")
else:
    from frontier_explorer.benchmark.main import main

    sys.exit(main())
