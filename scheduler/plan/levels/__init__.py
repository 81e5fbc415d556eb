"""Plan the levels of one side of a search. Strategies need only `Levels`, from growth.py."""
