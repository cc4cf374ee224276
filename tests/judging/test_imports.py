import subprocess
import sys

from tests.workshop import fair, sums

SCRIPT = "import atexit, sys, judgekit.cli; atexit.register(lambda: print(*sys.modules)); judgekit.cli.main()"


def test_run_imports_no_pandas_and_only_those_of_the_sdks_types_that_a_batch_uses(shop, server):
    server.answer = fair
    shop.add("items", sums(2))
    shop.judges(one=server.judge(), other=server.judge("anthropic"))
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, "run", "--batch"], text=True)
    assert printed.count("2 items graded, 2 new samples") == 2
    assert "pandas" not in printed.split()
    assert printed.count("anthropic.types.") < 1500  # of about 3,400
