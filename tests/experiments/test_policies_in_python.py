import functools
import os
import signal
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import ns3_photonic
from ns3_photonic import InputError, Scenario, _user_code, check, run, sweep

TREE = {
    "network": {"pods": 4, "tors_per_pod": 2, "hosts_per_tor": 2, "aggs_per_pod": 2, "taper": 4},
    "transport": {"kind": "lossless"},
    "workload": {"pattern": "shift", "message_size": "20KB"},
}
SHIFT = "def choose(problem, step=2):\n    return [s.GetShifted(step) for s in problem.switches]\n"
OURS = {"steering.policy": "policy.py:choose"}


def write(text, name="policy.py"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(textwrap.dedent(text))


def steps(result):
    """How many pods ahead the circuits lead at the end."""
    circuits, pod = result.circuits_at(), result.nodes["group"]
    return set((circuits["dst"].map(pod) - circuits["src"].map(pod)) % 4)


def test_a_file_and_a_function_give_the_run_of_the_same_fixed_circuits():
    def choose(problem, step):
        return np.array([(switch.pods + step) % problem.pods for switch in problem.switches])

    write(SHIFT)
    fixed = run(TREE, {"steering": {"policy": "fixed", "circuits": [[2, 3, 0, 1]] * 4}})
    in_file = run(TREE, OURS)
    given = run(TREE, {"steering.policy": choose, "steering.parameters.step": 2})
    assert fixed.summary == in_file.summary == given.summary
    assert steps(given) == {2}
    assert run(given.folder).summary == given.summary


def test_the_problem_is_the_network_and_its_demand():
    def choose(problem):
        expected = np.roll(np.eye(4), 2, axis=1) * 4 * 20_000
        assert (problem.demand == expected).all()
        assert (problem.demandByTor == [expected / 2] * 2).all()
        assert (problem.isLive, problem.hasCore, problem.time) == (True, True, 5e-6)
        assert (problem.CountLinks(problem.current) == 4 * np.eye(4)).all()
        crossed = [switch.GetShifted(2) for switch in problem.switches]
        assert list(problem.FindIslands(crossed)) == [0, 0, 0, 0]
        assert problem.CountLinks(crossed[:3])[0].tolist() == [0, 0, 3, 0]
        assert problem.switches[0].GetPodOf(3) == 3
        problem.demand -= 1
        Path("asked").touch()
        return crossed

    changes = {"policy": choose, "trigger": "times", "times": ["5us"], "demand": "declared"}
    run(TREE, {"steering": changes})
    assert Path("asked").exists()


def test_runs_share_no_state_and_draw_by_their_seed():
    write("""
        import random
        import numpy as np
        calls = []
        def choose(problem):
            assert not calls
            calls.append(1)
            steps = [random.randrange(4), *np.random.randint(4, size=3)]
            return [switch.GetShifted(step) for switch, step in zip(problem.switches, steps)]
    """)
    serial, parallel = (sweep(TREE, fixed=OURS, seeds=5, jobs=jobs).results for jobs in (1, 2))
    assert serial.equals(parallel) and serial["completed"].all()
    assert serial["core_bytes"].nunique() > 1


def test_parameters_are_swept_and_an_edit_of_any_of_the_code_is_noticed(capsys):
    def swept():
        result = sweep(TREE, {"steering.parameters.step": [1, 2]}, fixed=OURS, out="out")
        return [steps(each) for each in result.runs()], "done already" in capsys.readouterr().err

    write("from . import offset", "lib/__init__.py")
    write("OFFSET = 0", "lib/offset.py")
    write(SHIFT.replace("    return", "    import lib\n    step += lib.offset.OFFSET\n    return"))
    assert swept() == ([{1}, {2}], False)
    assert swept() == ([{1}, {2}], True)
    write("OFFSET = 1", "lib/offset.py")
    assert swept() == ([{2}, {3}], False)


def test_a_function_of_the_users_module_goes_by_value(monkeypatch):
    write(SHIFT, "code/mine.py")
    monkeypatch.syspath_prepend("code")
    import mine

    first = Scenario(TREE).with_values({"steering.policy": mine.choose})
    mine.choose.__defaults__ = (3,)
    second = first.with_values({"steering.policy": mine.choose})
    del sys.modules["mine"]
    Path("code/mine.py").unlink()
    assert first != second
    assert [steps(run(each)) for each in (first, second)] == [{2}, {3}]


def test_functions_are_named_in_the_tables():
    def shift(problem, step):
        return [switch.GetShifted(step) for switch in problem.switches]

    policies = [
        "none",
        functools.partial(shift, step=2),
        lambda p: shift(p, 1),
        lambda p: p.current,
    ]
    result = sweep(TREE, {"steering.policy": policies})
    assert list(result.results["steering.policy"]) == [
        "none",
        "shift(step=2)",
        "lambda 1",
        "lambda 2",
    ]
    assert [steps(each) for each in list(result.runs())[1:]] == [{2}, {1}, {0}]


@pytest.mark.parametrize(
    ("code", "is_known_before", "message"),
    [
        ("def choose(problem:\n", True, r"policy.py: line 1: SyntaxError"),
        ("\nimport nowhere", True, r"policy.py: line 2, in <module>: ModuleNotFoundError.*nowhere"),
        ("def chose(problem): ...", True, 'has no function "choose"; did you mean "chose"'),
        ("def choose(problem, depth): ...", True, "steering.parameters: missing .*'depth'"),
        ("def choose(p):\n    1 / 0", False, "line 2, in choose: ZeroDivisionError: division by"),
        ("def choose(p): ...", False, "returned None; expected, for each OCS"),
        ("def choose(p): return [[0.5]]", False, r"returned \[\[0.5\]\]"),
        ("def choose(p): return [[-1]]", False, r"returned \[\[-1\]\]"),
        ("def choose(p): return [[0] * 4] * 4", False, "must name each of 0 to 3 once"),
        ("def choose(p): raise SystemExit", False, "SystemExit"),
        ("import os\ndef choose(p): os._exit(0)", False, "crashed or was killed"),
    ],
)
def test_a_mistake_comes_back_with_its_own_message(code, is_known_before, message):
    write(code)
    with pytest.raises(InputError, match=f"steering.policy.*{message}"):
        check(TREE, OURS) if is_known_before else run(TREE, OURS, out="out")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"steering.policy": "policy.py"}, "name a function"),
        (OURS, "policy.py: No such file"),
        ({"workload.name": print}, "workload.name: cannot be a function"),
        ({"steering.parameters.x": None}, "steering.parameters: expected a table"),
    ],
)
def test_a_bad_way_to_name_code_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        check(TREE, changes)


def test_a_policy_that_fails_or_hangs_is_a_row_and_leaves_no_process(processes):
    write(
        SHIFT.replace(
            "    return",
            "    import os, pathlib\n    pathlib.Path(f'pid{step}').write_text(str(os.getpid()))\n"
            "    while step == 1: __import__('time').sleep(0.01)\n    assert step\n    return",
        )
    )
    rows = sweep(TREE, {"steering.parameters.step": [0, 1, 2]}, fixed=OURS, wall_limit="3s").results
    assert list(rows["status"]) == ["failed", "failed", "completed"]
    assert "AssertionError" in rows["reason"][0] and "wall-time" in rows["reason"][1]
    processes.wait_for(lambda: not processes.is_alive(int(Path("pid1").read_text())))


def test_killing_the_command_ends_the_policy(processes):
    write("import os\ndef choose(p):\n    os.mkdir(f'pid-{os.getpid()}')\n    while True: pass")
    Path("s.toml").write_text(Scenario(TREE).with_values(OURS).to_toml())
    command = processes.start("photonic", "run", "s.toml", stdout=None, stderr=None)
    (mark,) = processes.wait_for(lambda: list(Path().glob("pid-*")))
    children = [*processes.children(command.pid), int(mark.name[4:])]
    os.kill(command.pid, signal.SIGKILL)
    processes.wait_for(lambda: not any(map(processes.is_alive, children)))


def test_reading_results_runs_no_code(photonic):
    write(SHIFT)
    folder = run(TREE, OURS | {"record.links": False, "record.messages": False}).folder
    write("open('ran', 'w')")
    assert ns3_photonic.load(folder).scenario["steering"]["policy"].endswith("policy.py:choose")
    assert Scenario.load(folder).uses("steering.parameters.step")
    assert photonic("report", folder)[0] == 0
    assert not Path("ran").exists()


def test_a_function_draws_by_the_seed_or_is_warned_of(capsys):
    from random import Random, randrange

    @functools.cache
    def step():
        return randrange(4)

    def choose(problem):
        return [switch.GetShifted(step()) for switch in problem.switches]

    drawn = sweep(TREE, fixed={"steering.policy": choose}, seeds=6)
    assert len({min(steps(each)) for each in drawn.runs()}) > 1
    assert "warning" not in capsys.readouterr().err
    own = Random(1)
    Scenario(TREE, steering={"policy": lambda problem: own.choice([problem.current])})
    assert "draws the same numbers with every seed" in capsys.readouterr().err


def test_a_module_that_no_import_statement_names_is_warned_of():
    write(SHIFT, "hidden.py")
    write("import importlib\nchoose = importlib.import_module('hid' + 'den').choose")
    (warning,) = run(TREE, OURS).summary["warnings"]
    assert "hidden.py, of which the run has no copy" in warning


def test_only_pythons_own_folders_hold_installed_packages():
    assert _user_code.is_installed(pytest.__file__)
    assert not _user_code.is_installed("/home/someone/my-packages/policy.py")
