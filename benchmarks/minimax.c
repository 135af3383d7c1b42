/* A plain solution of the problem, with no tables. It reads a valid game file on standard input. */

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EMPTY, PAWN, KNIGHT, BISHOP, ROOK, QUEEN }; /* Black's pieces are negative. */
enum { WHITE = 1, BLACK = -1, MOST_MOVES = 128 };

typedef struct { int from, to, piece; } Move;

static const int STEPS[16][2] = {
    {0, 1}, {1, 0}, {0, -1}, {-1, 0}, {1, 1},   {1, -1},  {-1, -1}, {-1, 1},
    {1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1},  {-1, 2},
};
static const int FIRST_STEP[] = {[KNIGHT] = 8, [BISHOP] = 4, [ROOK] = 0, [QUEEN] = 0};
static const int END_STEP[] = {[KNIGHT] = 16, [BISHOP] = 8, [ROOK] = 4, [QUEEN] = 8};

static int board[16];

static bool on_board(int file, int rank) { return file >= 0 && file < 4 && rank >= 0 && rank < 4; }

static Move *add_pawn_moves(Move *end, int from, int side) {
    int rank = from / 4 + side;
    for (int file = from % 4 - 1; file <= from % 4 + 1; file++) {
        int to = 4 * rank + file;
        if (!on_board(file, rank)) continue;
        if (file == from % 4 ? board[to] != EMPTY : board[to] * side >= 0) continue;
        if (on_board(file, rank + side))
            *end++ = (Move){from, to, side * PAWN};
        else
            for (int kind = KNIGHT; kind <= ROOK; kind++) *end++ = (Move){from, to, side * kind};
    }
    return end;
}

static Move *add_piece_moves(Move *end, int from, int side) {
    int kind = abs(board[from]);
    for (int step = FIRST_STEP[kind]; step < END_STEP[kind]; step++) {
        int file = from % 4, rank = from / 4;
        while (file += STEPS[step][0], rank += STEPS[step][1], on_board(file, rank)) {
            int to = 4 * rank + file;
            if (board[to] * side <= 0) *end++ = (Move){from, to, board[from]};
            if (board[to] != EMPTY || kind == KNIGHT) break;
        }
    }
    return end;
}

/* Does White capture the queen within that many plies? A side with no move loses. */
static bool white_wins(int side, int plies) {
    Move moves[MOST_MOVES], *end = moves;
    for (int from = 0; from < 16; from++) {
        if (board[from] == side * PAWN)
            end = add_pawn_moves(end, from, side);
        else if (board[from] * side > 0)
            end = add_piece_moves(end, from, side);
    }
    for (Move *move = moves; move < end; move++)
        if (board[move->to] == -side * QUEEN) return side == WHITE;
    if (side == WHITE && plies < 3) return false;
    for (Move *move = moves; move < end; move++) {
        int moved = board[move->from], captured = board[move->to];
        board[move->from] = EMPTY, board[move->to] = move->piece;
        bool wins = white_wins(-side, plies - 1);
        board[move->from] = moved, board[move->to] = captured;
        if (wins == (side == WHITE)) return wins;
    }
    return side == BLACK;
}

int main(void) {
    static const char LETTERS[] = ".PNBRQ";
    int games, whites, blacks, plies, rank;
    char letter, file;
    if (scanf("%d", &games) != 1) return 1;
    while (games--) {
        if (scanf("%d %d %d", &whites, &blacks, &plies) != 3) return 1;
        memset(board, 0, sizeof board);
        for (int piece = 0; piece < whites + blacks; piece++) {
            if (scanf(" %c %c %d", &letter, &file, &rank) != 3) return 1;
            int kind = strchr(LETTERS, letter) - LETTERS;
            board[4 * (rank - 1) + file - 'A'] = piece < whites ? kind : -kind;
        }
        puts(white_wins(WHITE, plies) ? "YES" : "NO");
    }
    return 0;
}
