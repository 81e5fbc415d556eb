"""What a puzzle is: its rules, its start and goal, and what else it may offer."""
