"""Deduplicating a pool of 22,000 tools, of which 2,000 are planted copies, against only embedding them.

python benchmarks/tool_pool.py
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import product
from pathlib import Path
from random import Random

from mmtau.models.embedding import embed

ORIGINALS = 20_000
COPIES = 1_000
MOST_SECONDS = 600
MOST_MEGABYTES = 2_000
MMTAU = [sys.executable, "-c", "from mmtau.cli.main import main; main()"]

VERBS = "get list create delete update export archive share rate validate merge estimate translate approve rank print"
THINGS = (
    "invoice recipe playlist ticket contract sensor shipment patient lesson photo survey wallet route article lease "
    "vaccine license container warehouse campaign dataset firewall garden hotel inventory journal keyboard laboratory "
    "mortgage network orchestra passport quarry reactor satellite tournament umbrella vineyard workshop yacht"
)
FIELDS = (
    "school hospital airline museum factory bank farm court stadium library harbour theatre mine clinic casino embassy "
    "bakery observatory prison aquarium brewery cinema dairy foundry gallery hostel kennel laundry nursery pharmacy "
    "ranch studio"
)


def planted_tools() -> list[dict]:
    rng = Random(0)
    tools = []
    for verb, thing, field in rng.sample(list(product(VERBS.split(), THINGS.split(), FIELDS.split())), ORIGINALS):
        owner = rng.choice(THINGS.split())
        format_ = rng.choice(["a summary", "every detail", "a status code"])
        description = (
            f"{verb.title()} one {thing} of the {field}, found by its identifier or its {owner}, and return {format_}."
        )
        properties = {name: {"type": "string", "description": f"The {name}."} for name in (thing, owner, field)}
        parameters = {"type": "object", "properties": properties, "required": [thing]}
        tools.append({"name": f"{verb}_{field}_{thing}", "description": description, "parameters": parameters})
    reworded = [
        t | {"name": f"{t['name']}_v2", "description": t["description"].replace("found by", "given")}
        for t in tools[:COPIES]
    ]
    return [*tools, *tools[-COPIES:], *reworded]


def main() -> int:
    tools = planted_tools()
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "tools.json")
        out = Path(scratch, "pool.json")
        source.write_text(json.dumps(tools))
        started = time.perf_counter()
        subprocess.run([*MMTAU, "toolcalls", "pool", source, "--out", out], check=True, capture_output=True)
        seconds = time.perf_counter() - started
        pool = json.loads(out.read_text())
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    embed(["warm up"])
    started = time.perf_counter()
    embed([f"{tool['name']}: {tool['description']}" for tool in tools[:COPIES]])
    embedding = (time.perf_counter() - started) * len(tools) / COPIES
    reasons = Counter(removal["reason"] for removal in pool["removed"])
    caught = sum(removal["name"].endswith("_v2") for removal in pool["removed"])
    print(f"kept {len(pool['tools']):,} of {len(tools):,}; removed {dict(reasons)}; reworded copies: {caught}")
    print(f"{seconds:.0f} s and {megabytes:.0f} MB, or {seconds / embedding:.1f} times the time of embedding alone")
    return int(seconds > MOST_SECONDS or megabytes > MOST_MEGABYTES or reasons["exact duplicate"] != COPIES)


if __name__ == "__main__":
    sys.exit(main())
