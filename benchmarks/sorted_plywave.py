"""The plywave command without partitions, to time sorted runs on puzzles with published levels."""

from plywave.cli.main import main
from plywave.scheduler.plan.levels import partitions

if __name__ == "__main__":
    partitions.may_sweep = lambda levels: False
    main()
