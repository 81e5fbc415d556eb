"""The sections of docs/benchmarks.md, in the order of the page and of a run."""

from sections import (
    beside_cayleypy,
    designing,
    estimates,
    families,
    faults,
    hand_written,
    largest_jobs,
    more_workers,
    other_programs,
    outages,
    own_puzzles,
    published_puzzles,
    searching_less,
    server,
    simulated_workers,
    small_jobs,
    small_levels,
    stored_results,
)

# The most important come first, in case a run is stopped. The first four fill the README's table.
SECTIONS = [
    hand_written.SECTION,
    families.SECTION,
    own_puzzles.SECTION,
    published_puzzles.SECTION,
    small_jobs.SECTION,
    small_levels.SECTION,
    searching_less.SECTION,
    stored_results.SECTION,
    designing.SECTION,
    server.SECTION,
    outages.SECTION,
    faults.SECTION,
    more_workers.SECTION,
    estimates.SECTION,
    simulated_workers.SECTION,
    other_programs.SECTION,
    largest_jobs.SECTION,
    beside_cayleypy.SECTION,
]
