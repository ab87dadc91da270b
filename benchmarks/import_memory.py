"""The peak memory of `mmtau import` on a log of 20 MB and on one of 2 GB. It needs 3 GB of disk.

python benchmarks/import_memory.py
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

MMTAU = [sys.executable, "-c", "from mmtau.cli.main import main; main()"]
TARGET = 1.1
MEGABYTE = 2**20
PHOTO = "data:image/jpeg;base64," + "QUJD" * 25_000


def dialogue(number: int) -> dict:
    """Most of it is a photograph, as in many real logs. Judging 2 GB of words would take hours."""
    call = {"id": "c", "type": "function", "function": {"name": "refund", "arguments": json.dumps({"order": number})}}
    shown = [{"type": "text", "text": f"Order {number} is broken."}, {"type": "image_url", "image_url": {"url": PHOTO}}]
    messages = [
        {"role": "system", "content": f"Help customer {number}."},
        {"role": "user", "content": shown},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "Refunded."},
        {"role": "assistant", "content": "It has been refunded."},
    ]
    return {"id": number, "messages": messages}


def peak_megabytes(size: int) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.jsonl")
        count = 0
        with log.open("w") as file:
            while file.tell() < size * MEGABYTE:
                count += 1
                print(json.dumps(dialogue(count)), file=file)
        command = [*MMTAU, "import", log, "--out", Path(folder, "run"), "--irreversible", "refund"]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("The import failed.")
        return usage.ru_maxrss / 1024, count


def main() -> int:
    (small, few), (large, many) = peak_megabytes(20), peak_megabytes(2048)
    print(
        f"20 MB, {few} dialogues: {small:.0f} MB. 2 GB, {many:,} dialogues: {large:.0f} MB. Ratio: {large / small:.2f}"
    )
    return int(large / small > TARGET)


if __name__ == "__main__":
    sys.exit(main())
