"""A call needs no new memory, at whichever depth it is made."""

import resource

from plywave.common.call_stack import with_stack_room


def descend(depth):
    if depth:
        for _ in range(300):
            descend(0)
        descend(depth - 1)


def test_repeated_calls_cause_no_page_faults():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    with_stack_room(descend, depth=600)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before < 300
