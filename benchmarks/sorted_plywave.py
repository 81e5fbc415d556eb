"""The plywave command without partitions, to time sorted runs on puzzles with published levels."""

from plywave.cli.main import main
from plywave.scheduler.plan.levels import LEVEL_FORMATS

if __name__ == "__main__":
    del LEVEL_FORMATS["partitions"]
    main()
