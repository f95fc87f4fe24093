"""Small results folders whose every number is known."""

import json

import pytest

TABLES = {
    "nodes": """node,kind,level,group
        0,host,0,0 1,host,0,0 2,host,0,1 3,host,0,1 4,tor,1,0 5,tor,1,1 6,agg,2,0 7,agg,2,1""",
    "links": """link,layer,src,dst,ocs,rate_bps,bytes,utilization
        0,host-tor,0,4,-1,8000,1000,0.25 1,host-tor,1,4,-1,8000,3000,0.75
        2,host-tor,2,5,-1,8000,0,0 3,host-tor,3,5,-1,8000,2000,0.5
        4,tor-agg,4,7,0,8000,400,0.1 5,tor-agg,5,6,0,8000,800,0.2""",
    "circuits": """time_s,ocs,input,output,src,dst
        0,0,0,0,4,6 0,0,1,1,5,7 2,0,0,1,4,7 2,0,1,0,5,6""",
    "messages": """job,src,dst,src_host,dst_host,bytes,kind,start_s,end_s
        0,0,1,0,2,100,p2p,0,1 0,0,1,0,2,200,p2p,1,3 0,1,0,2,0,50,p2p,0,3 0,1,0,2,0,0,p2p,0,4""",
    "jobs": "job,name,ranks,start_s,end_s,messages,bytes 0,solver,2,0,4,4,350",
    "timeline": """job,rank,state,start_s,end_s
        0,0,compute,0,1 0,0,wait,1,4 0,1,wait,0,2""",
    "goodput": "time_s,width_s,bytes 0,1,100 1,1,0 2,1,250 3,1,50",
    "throughput": """time_s,width_s,layer,bytes
        0,2,host-tor,1000 0,2,tor-agg,500 2,2,host-tor,5000 2,2,tor-agg,700""",
    "reconfigurations": "reconfiguration,requested_s,start_s,end_s,compute_s,control_s,drain_s,"
    "switching_s,polling_s,rule_update_s,stages,circuits_changed,frames_lost,frames_overflowed,"
    "flows_hit,timeouts,longest_stall_s 0,1,1,2,0,0,0,1,0,0,1,2,7,0,1,0,1",
    "tcp": "time_s,src_host,dst_host,cwnd_bytes,rtt_s 0,0,2,1000, 1,0,2,2000,0.001",
}
SUMMARY = {
    "schema_version": 1,
    "seed": 1,
    "completed": True,
    "completion_time_s": 4.0,
    "end_time_s": 4.0,
    "topology": "fat-tree",
    "hosts": 4,
    "frames_dropped": 7,
    "drops": {"outage": 7},
    "warnings": [],
}


@pytest.fixture
def write_run(tmp_path):
    """Writes a run's folder. A table is given as rows between spaces, or None to leave it out."""

    def write(name="run", summary=None, **tables):
        folder = tmp_path / name
        folder.mkdir(parents=True)
        (folder / "summary.json").write_text(json.dumps(SUMMARY | (summary or {})))
        (folder / "scenario.toml").write_text(f'[steering]\npolicy = "{folder.name}"\n')
        for table, rows in (TABLES | tables).items():
            if rows is not None:
                (folder / f"{table}.csv").write_text("\n".join(rows.split()) + "\n")
        return folder

    return write


@pytest.fixture
def sweep_folder(tmp_path):
    """Three outages by two modes by three seeds. Seed 3 of the longest drop did not complete."""
    folder = tmp_path / "sweep"
    folder.mkdir()
    varied = ["steering.switching_time", "steering.outage"]
    description = {"schema_version": 1, "varied": varied, "seeds": [1, 2, 3], "scenario": {"a": 1}}
    (folder / "sweep.json").write_text(json.dumps(description))
    rows = [",".join(varied) + ",seed,completed,completion_time_s,run,status,reason"]
    for setting, base in (("1ms", 20), ("10us", 10), ("100ms", 30)):
        for mode, extra in (("drop", 5), ("none", 0)):
            for seed in (1, 2, 3):
                stuck = (setting, mode, seed) == ("100ms", "drop", 3)
                time = base + extra + seed
                end = "False,,x,undelivered,<b>stuck</b>" if stuck else f"True,{time},x,ok,"
                rows.append(f"{setting},{mode},{seed},{end}")
    (folder / "results.csv").write_text("\n".join(rows) + "\n")
    return folder
