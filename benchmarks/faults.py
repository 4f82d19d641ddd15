"""The whole fault suite: python -m benchmarks.faults embedded|distributed [CONVERSATIONS]"""

import sys
import tempfile

from tests.support import faults

PER_ROUND = 24

if __name__ == "__main__":
    rounds = int(sys.argv[2] if len(sys.argv) > 2 else 192) // PER_ROUND
    with tempfile.TemporaryDirectory() as folder:
        wrong, sprung = faults.run(folder, sys.argv[1] == "distributed", rounds, 3, PER_ROUND, seed=7)
    print(f"{rounds * PER_ROUND} conversations, {sprung.total()} faults: {dict(sorted(sprung.items()))}")
    print("\n".join(wrong) or "None lost, none duplicated, no push without approval.")
    sys.exit(bool(wrong))
