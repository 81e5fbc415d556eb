/* Count a 15-puzzle's solutions of one length, by depth-first search with the Manhattan distance.
 * Usage: count_fifteen LENGTH MOST_NODES TILE...   The goal has the hole first.
 * Prints the count, or -1 if it would take more nodes. */
#include <stdio.h>
#include <stdlib.h>

static int board[16], distance[16][16];
static long nodes_left;

static long count(int hole, int came_from, int bound, int moves_left) {
    if (bound == 0) return moves_left == 0;
    if (--nodes_left < 0) return 0;
    int beside[] = {hole - 4, hole + 4, hole % 4 ? hole - 1 : -1, hole % 4 < 3 ? hole + 1 : -1};
    long found = 0;
    for (int i = 0; i < 4; i++) {
        int from = beside[i];
        if (from < 0 || from > 15 || from == came_from) continue;
        int tile = board[from], next = bound - distance[tile][from] + distance[tile][hole];
        if (next >= moves_left) continue;
        board[hole] = tile;
        found += count(from, hole, next, moves_left - 1);
        board[from] = tile;
    }
    return found;
}

int main(int argc, char **argv) {
    if (argc != 19) return 2;
    for (int a = 0; a < 16; a++)
        for (int b = 0; b < 16; b++) distance[a][b] = abs(a / 4 - b / 4) + abs(a % 4 - b % 4);
    int hole = 0, bound = 0;
    for (int at = 0; at < 16; at++) {
        board[at] = atoi(argv[3 + at]) & 15;
        if (board[at]) bound += distance[board[at]][at];
        else hole = at;
    }
    nodes_left = atol(argv[2]);
    long found = count(hole, -1, bound, atoi(argv[1]));
    printf("%ld\n", nodes_left < 0 ? -1 : found);
    return 0;
}
