"""scikit-build-core, with a check of the machine before pip goes looking for ns-3.

Were ns3 a static build requirement, an unsupported machine would get pip's "no matching
distribution", or a failure deep in cppyy's build, and never our explanation.
"""

from typing import Any

import preflight
from scikit_build_core import build
from scikit_build_core.build import *  # noqa: F403

NS3 = "ns3==3.44.post0"


def get_requires_for_build_wheel(config_settings: Any = None) -> "list[str]":
    preflight.check()
    return [*build.get_requires_for_build_wheel(config_settings), NS3]


def get_requires_for_build_editable(config_settings: Any = None) -> "list[str]":
    preflight.check()
    return [*build.get_requires_for_build_editable(config_settings), NS3]
