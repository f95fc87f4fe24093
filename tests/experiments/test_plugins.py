import shutil
from pathlib import Path

import pytest

from ns3_photonic import InputError, Scenario, _cache, check, run, sweep

POLICY = """
#include "ns3/photonic-components.h"
#include "ns3/photonic-steering-policy.h"
#include <iostream>
using namespace ns3;
using namespace ns3::photonic;

struct Ahead : SteeringPolicy
{
    static TypeId GetTypeId()
    {
        static TypeId tid = MakeComponentTypeId<Ahead, SteeringPolicy>("Ahead").AddAttribute(
            "Steps", "How far.", UintegerValue(1), MakeUintegerAccessor(&Ahead::steps),
            MakeUintegerChecker<uint32_t>(0, 3));
        return tid;
    }
    Circuits Solve(const SteeringProblem& problem) override
    {
        std::cout << "progress is slow {" << std::endl;
        return Circuits(problem.switches.size(), problem.switches[0].GetShifted(steps));
    }
    uint32_t steps;
};
PHOTONIC_REGISTER(Ahead, "ahead", "Some pods ahead.");
"""
SMALL = {"transport": {"kind": "lossless"}, "workload": {"message_size": "1KB"}}


@pytest.fixture(autouse=True)
def _unoptimised(monkeypatch):
    monkeypatch.setenv("CXXFLAGS", "-O0")


def test_a_plugins_component_and_its_attributes_are_keys(capsys):
    Path("ahead.cc").write_text(POLICY)
    scenario = Scenario(SMALL, plugins=["ahead.cc"], steering={"policy": "ahead", "steps": 2})
    result = run(scenario)
    circuits, pod = result.circuits_at(), result.nodes["group"]
    assert set((circuits["dst"].map(pod) - circuits["src"].map(pod)) % 4) == {2}
    assert capsys.readouterr().err == "Compiling ahead.cc\nprogress is slow {\n"
    assert scenario.uses("steering.steps") and run(result.folder).summary == result.summary
    with pytest.raises(InputError, match=r"steering\.steps: 4 is above the most, 3"):
        scenario.with_values({"steering.steps": 4})
    with pytest.raises(InputError, match=r"steering\.policy: .ahead. is not one of"):
        Scenario(steering={"policy": "ahead"})

    shutil.copy(
        _cache.folder() / f"{result.record['inputs'][str(Path('ahead.cc').absolute())]}.so", "a.so"
    )
    assert run(scenario, {"plugins": "a.so"}).summary == result.summary
    assert "Compiling" not in capsys.readouterr().err


def test_an_edit_or_a_damaged_library_is_compiled_again_and_an_edit_is_run_again(capsys):
    def work():
        sweep(scenario, out="out")
        errors = capsys.readouterr().err
        return "Compiling" in errors, "done already" not in errors

    Path("my #1.h").write_text("int number = 1;")
    Path("my code.cc").write_text('#include "my #1.h"\n')
    scenario = Scenario(SMALL, plugins="my code.cc")
    assert (work(), work()) == ((True, True), (False, False))
    Path("my #1.h").write_text("int number = 2;")
    assert work() == (True, True)
    for library in _cache.folder().glob("*.so"):
        library.write_bytes(library.read_bytes()[:100])
    assert work() == (True, False)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.cc", "\nint x = missing;", r"(?s)a\.cc did not compile:.*a\.cc:2:.*missing"),
        ("a.cc", "extern int absent; int x = absent;", r"cannot be loaded: .*a\.cc: .*absent"),
        ("a.cc", "int x = (__builtin_trap(), 1);", "cannot be loaded: the simulator crashed"),
        ("a.py", "", "is neither a C.. source"),
        ("a.cc", None, "No such file"),
    ],
)
def test_a_bad_plugin_comes_back_with_its_own_message(name, text, message):
    if text is not None:
        Path(name).write_text(text)
    with pytest.raises(InputError, match=message):
        check({"plugins": [name]})


def test_plugins_keep_their_own_functions_and_may_not_share_a_name():
    def plugin(name, steps):
        code = POLICY.replace("Ahead", name.title()).replace('"ahead"', f'"{name}"')
        code = code.replace("GetShifted(steps)", "GetShifted(Choose())")
        code = code.replace("struct", f"int Choose() {{ return {steps}; }}\nstruct")
        Path(f"{name}.cc").write_text(code)
        return f"{name}.cc"

    plugins = [plugin("first", 1), plugin("second", 2)]
    result = run(Scenario(SMALL, plugins=plugins, steering={"policy": "second"}))
    circuits, pod = result.circuits_at(), result.nodes["group"]
    assert set((circuits["dst"].map(pod) - circuits["src"].map(pod)) % 4) == {2}
    with pytest.raises(InputError, match='two components are named "rotor"'):
        check({"plugins": [plugin("rotor", 1)]})


def test_an_exception_of_a_plugin_comes_back_with_its_message():
    thrower = POLICY.replace(
        "return Circuits", 'throw std::runtime_error("my own"); return Circuits'
    )
    Path("ahead.cc").write_text(thrower)
    with pytest.raises(InputError, match="plugins: an exception was thrown: my own"):
        run(Scenario(SMALL, plugins=["ahead.cc"], steering={"policy": "ahead"}))


def test_a_congestion_control_gets_what_it_asks_for():
    def control(name, base, body=""):
        return f"""struct {name} : {base} {{
            static TypeId GetTypeId() {{
                static auto id =
                    TypeId("ns3::Tcp{name}").SetParent<{base}>().AddConstructor<{name}>();
                return id;
            }}
            Ptr<TcpCongestionOps> Fork() override {{ return CopyObject<{name}>(this); }}
            {body}
        }};
        NS_OBJECT_ENSURE_REGISTERED({name});
        """

    init = "void Init(Ptr<TcpSocketState> state) override { state->%s; }"
    Path("own.cc").write_text(
        '#include "ns3/tcp-cubic.h"\nusing namespace ns3;\n'
        + control("Marked", "TcpNewReno", init % "m_useEcn = TcpSocketState::On")
        + control("Paced", "TcpNewReno", init % "m_pacing = true")
        + control("Cubical", "TcpCubic")
    )
    scenario = Scenario(plugins=["own.cc"], workload={"pattern": "incast", "message_size": "200KB"})

    def outcome(name, changes):
        summary = run(scenario, {"transport.congestion_control": name} | changes).summary
        return summary["completion_time_s"], summary["ecn_marks"], summary["peak_queue_bytes"]

    plain = outcome("newreno", {})
    assert outcome("marked", {}) == outcome("newreno", {"transport.ecn": True}) != plain
    assert outcome("paced", {}) == outcome("newreno", {"transport.pacing": True}) != plain
    with pytest.raises(InputError, match="ecn: cannot be off with marked"):
        outcome("marked", {"transport.ecn": False})
    (warning,) = check(scenario, {"transport.congestion_control": "cubical"})["warnings"]
    assert "compare it with a subclass that changes nothing" in warning
