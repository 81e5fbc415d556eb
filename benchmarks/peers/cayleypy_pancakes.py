"""Explore pancakes with one of CayleyPy's methods on the CPU. Prints each level's size as JSON.

python cayleypy_pancakes.py METHOD PANCAKES
"""

import json
import sys

import cayleypy

METHODS = {
    "bfs": lambda graph: graph.bfs().layer_sizes,
    "bfs_bitmask": cayleypy.bfs_bitmask,
    "bfs_numpy": cayleypy.bfs_numpy,
}

if __name__ == "__main__":
    group = cayleypy.PermutationGroups.pancake(int(sys.argv[2]))
    sizes = METHODS[sys.argv[1]](cayleypy.CayleyGraph(group, device="cpu"))
    print(json.dumps(list(map(int, sizes))))
