"""Decide which tasks a job needs next. Plans are pure logic, and do no I/O."""
