"""A steering policy written in Python, against the built-in ones, on a fat tree built by hand."""

import ns3_photonic

ns = ns3_photonic.load_ns()
ns.UsePicoseconds()


def best_shifts(problem):
    """Each OCS sends every pod some steps ahead, by the step that has the most demand left."""
    pods = range(problem.pods)
    left = [sum(problem.demand[pod][(pod + step) % problem.pods] for pod in pods) for step in pods]
    circuits = []
    for switch in problem.switches:
        step = left.index(max(left))
        left[step] /= 2
        circuits.append(switch.GetShifted(step))
    return circuits


for name, policy in {"none": "none", "max-weight": "max-weight", "ours": best_shifts}.items():
    network = ns.Make(
        ns.FatTreeHelper, Pods=4, TorsPerPod=2, HostsPerTor=2, AggsPerPod=2, Taper=4, OcsRadix=4
    )
    network.GetController().SetAttribute("Policy", policy)
    experiment = ns.Make(ns.Experiment)
    experiment.SetTopology(network)
    experiment.AddJob(ns.Make(ns.Job, Pattern="shift"))
    outcome = experiment.Run()
    print(f"{name:<12}{outcome.end.GetSeconds() * 1e3:.3f} ms")
    ns.Simulator.Destroy()
