import pytest

import ns3_photonic


@pytest.fixture
def run(tmp_path_factory):
    """Runs an example by its name, or any other scenario. In a key, `__` stands for the dot."""

    def run(scenario, allow_incomplete=False, **settings):
        dotted = {key.replace("__", "."): value for key, value in settings.items()}
        chosen = ns3_photonic.example(scenario) if isinstance(scenario, str) else scenario
        out = tmp_path_factory.mktemp("run")
        return ns3_photonic.run(
            chosen, dotted, out=out, progress=False, allow_incomplete=allow_incomplete
        )

    return run
