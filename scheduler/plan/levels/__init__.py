"""The level formats. A new one needs its module here, and a line in LEVEL_FORMATS."""

from plywave.scheduler.plan.levels import base, partitions, sorted_runs

# A job takes the first that suits it. Its checkpoint stores the name.
LEVEL_FORMATS: dict[str, type[base.LevelFormat]] = {
    "partitions": partitions.Partitions,
    "sorted": sorted_runs.SortedRuns,
}
