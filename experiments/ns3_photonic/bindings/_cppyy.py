"""`make` leaves cppyy out, since it compiles for minutes. It is installed when first wanted."""

import importlib
import importlib.util
import subprocess
import sys

from ns3_photonic.errors import PhotonicError


def install_if_missing() -> None:
    """Have pip complete the installed ns3 wheel, which names the cppyy that it needs."""
    if importlib.util.find_spec("cppyy"):
        return
    print("Installing cppyy for ns-3's bindings, which takes a few minutes, once.", file=sys.stderr)
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-warn-conflicts", "ns3"]
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode:
        raise PhotonicError("cppyy could not be installed; `pip install ns3` tries again")
    importlib.invalidate_caches()
