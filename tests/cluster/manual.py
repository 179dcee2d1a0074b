"""The manual's commands, and the figures of the runs that they make."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Small batches with dropout, so that a run makes many calls.
SAMPLED = "--recipe large --batch-size 256 --fanouts 5,5 --dropout 0.2 --patience 0"


def commands(page, text):
    """The one block of shell commands on that page which holds the text."""
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    (block,) = [block for block in blocks if text in block]
    return block.replace("\\\n", "")


def epochs(run):
    file = run / "metrics.jsonl"
    return file.read_text().count("\n") if file.exists() else 0


def losses(run):
    return [json.loads(line)["loss"] for line in (run / "metrics.jsonl").read_text().splitlines()]


def weights(run):
    return (run / "weights.safetensors").read_bytes()
