import json
from pathlib import Path

import dask.dataframe as dd
import pandas as pd
import pytest
from distributed import Client

import judgekit
from benchmarks.monitoring import START
from judgekit.integrations.dask import grade
from tests.docs.pages import examples
from tests.workshop import fair, sums, truth

RULES = """import os, re

def grade(item):
    if item.id == "s150" and not os.path.exists(mark := os.environ["DIED"]):
        os.mkdir(mark)
        os._exit(1)
    return {"correct": int(item.input.split()[0]) + 7 == int(re.search(r"\\d+", item.output)[0])}
"""


def test_the_recipe_outlives_a_worker_and_monitor_and_estimate_read_its_verdicts(shop, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("DIED", died := str(tmp_path_factory.mktemp("elsewhere") / "died"))
    shop.study(70), shop.write("rules.py", RULES), shop.judges(luna={"function": "rules:grade"})
    shop.ok("calibrate"), shop.ok("export", "labels", "labels.csv")
    runs = pd.DataFrame(sums(400)).assign(timestamp=lambda own: START + 86400 * (own.index // 200))
    dd.from_pandas(runs, 4).to_parquet("runs.parquet", write_index=False)
    [recipe] = examples("monitoring.md", "python")
    exec(recipe, {"__name__": "__main__"})
    verdicts = pd.read_parquet("verdicts").set_index("item_id")["value"].to_dict()
    assert Path(died).exists()
    assert verdicts == {run.id: truth(run.input, run.output) for run in runs.itertuples()}

    shop.write("release.yaml", "certificates: certificates/luna.json\n")
    lines = examples("monitoring.md", "sh")[-1].splitlines()
    monitored, estimated = (shop.json(*line.split()[1:]) for line in lines)
    assert [each["judged"] for each in monitored["windows"]] == [200, 200]
    assert not Path("reports/monitor/verdicts").exists()
    assert '"items": 400' in json.dumps(estimated)


def test_the_workers_share_the_cap_and_the_concurrency(shop, server):
    server.answer = fair
    judge = shop.uncertified(**server.judge(max_tokens=100, price={"input": 0, "output": 10}, concurrency=2))
    items = dd.from_pandas(pd.DataFrame(sums(200)), 4)
    with Client(n_workers=2, threads_per_worker=1, processes=False, dashboard_address=None, protocol="inproc://"):
        found = grade(judge, items, max_cost=0.01, redact=[r"\+ 7"]).compute()
        with pytest.raises(judgekit.InputError, match="needs a price"):
            grade(shop.uncertified(**server.judge(model="openai:unheard-of")), items, max_cost=1)
    assert 0 < len(found) == len(server.calls) < 200
    assert server.most_active <= 2 and all("[redacted 1]" in call.text for call in server.calls)
