import json
from pathlib import Path

FOUND = """
found = {"metrics": result.metrics}
found["traces"] = len(mlflow.search_traces(return_type="list", flush=True))
mlflow.search_traces().to_csv("traces.csv")
"""

TRACED = """
from mlflow.entities import Trace
[feedback] = certified("certificates/luna.json").run(trace=Trace.from_json(open("trace.json").read()))
found["traced"] = feedback.value
"""

EXPORT = Path(__file__).parents[1] / "logs/platforms/exports/mlflow/traces.jsonl"
OFFLINE = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_ALLOW_FILE_STORE": "true", "MLFLOW_TRACKING_URI": "mlruns"}


def test_the_example_scores_rows_and_a_trace_and_leaves_what_is_undecided_out_of_the_mean(bench):
    bench.certify()
    trace = EXPORT.read_text("utf-8").splitlines()[0]
    bench.shop.write("trace.json", trace.replace("Where is lamp 0?", "3 + 7?").replace("It is in room 0.", "It is 11."))
    [example] = bench.examples("MLflow")
    found, _ = bench.python(example + FOUND + TRACED, questions=[*bench.passes, bench.unknown, bench.error], **OFFLINE)
    assert found == {"metrics": {"correct/mean": 1.0, "luna/error_count": 2}, "traces": 5, "traced": False}
    bench.shop.judges()
    assert bench.shop.json("import", "traces.csv")["items"]["added"] == 5
    values = [row["value"] for row in bench.shop.exported("verdicts") if row["judge"].startswith("luna ")]
    assert sorted(values) == ["error", "pass", "pass", "pass", "unknown"]
    assert "room 0" in json.dumps(bench.judged[-1].body)
