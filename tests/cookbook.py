"""The examples in the docs, for the tests and the benchmarks to run."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def examples(page, language):
    """Each section's example in that language, by its heading."""
    sections = re.split(r"(?m)^#+ (.*)\n", (ROOT / page).read_text(encoding="utf-8"))[1:]
    return {
        heading: block[1]
        for heading, text in zip(sections[::2], sections[1::2], strict=True)
        if (block := re.search(rf"```{language}\n(.*?)```", text, re.DOTALL))
    }


def queries(epoch):
    """The cookbook's SQL, with Grafana's range as the day up to `epoch`."""
    return {
        heading: sql.replace("$__from", f"{epoch - 86400:.0f}000").replace(
            "$__to", f"{epoch:.0f}000"
        )
        for heading, sql in examples("docs/cookbook.md", "sql").items()
    }
