"""Time the k-th solution of English pegs, fetched anew each time. Any release can run this."""

import json
import time
from random import Random
from statistics import median

import plywave

if __name__ == "__main__":
    job, random = plywave.solve("peg:english", symmetry=True), Random(1)
    seconds, moves = [], []
    for _ in range(21):
        rank, began = random.randrange(job.solution_count or 0), time.perf_counter()
        moves.append(plywave.get_job(job.id).solution(rank).moves)
        seconds.append(time.perf_counter() - began)
    print(json.dumps({"seconds": median(seconds), "moves": moves}))
