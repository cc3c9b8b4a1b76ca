import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_manuals_own_loop_runs():
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/usage.md").read_text("utf-8"), re.S)
    names = {}
    exec(examples[-1], names)
    assert names["vocabulary"].decode(names["anchored"][0].tolist()) == "Un cat black"
    assert names["loss"].isfinite()
