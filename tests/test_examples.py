import csv
import shutil
import sys
from pathlib import Path

import pyarrow.parquet
import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(
    ("by", "network"), [("word", "bilstm"), ("character", "gru"), ("word", "lstm")]
)
def test_sentiment(python, tmp_path, lines, by, network):
    with (tmp_path / "reviews.csv").open("w", encoding="utf-8-sig", newline="") as file:
        rows = [
            (verdict == "好吃", line + verdict) for line in lines for verdict in ("好吃", "失望")
        ]
        csv.writer(file).writerows([["Reviews"], ["Label", "Review"], [], *rows])
    flags = ["--by", by, "--network", network, "--epochs", 15]
    output = python(ROOT / "examples/sentiment.py", tmp_path / "reviews.csv", *flags).stdout
    assert float(output.split("accuracy ")[1].split("%")[0]) > 90


def test_spark(python, tmp_path):
    pytest.importorskip("pyspark", reason="the spark extra")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java 17")
    (tmp_path / "in.txt").write_text("我买了星澜晚霜\n\n今天下雨\n", "utf-8")
    local = {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
        "PYSPARK_SUBMIT_ARGS": "--master local[2] --conf spark.ui.enabled=false pyspark-shell",
    }
    arguments = ["in.txt", "out", "--user-dict", ROOT / "dicts/products.txt"]
    python(ROOT / "examples/spark.py", *arguments, env=local, cwd=tmp_path)
    words = pyarrow.parquet.read_table(tmp_path / "out")["words"].to_pylist()
    assert words == [["我", "买", "了", "星澜晚霜"], [], ["今天", "下雨"]]
