/* Operations on planes: sets of the 256 ways to place both queens.
 *
 * A position is bit 16 * white_queen + black_queen. So a 16-bit lane is one square of the white
 * queen, and a 64-bit word is one of its ranks. A plane is one vector with AVX2, and otherwise two,
 * since a compiler keeps a vector that is wider than its registers in memory.
 */
#pragma once
#include "bits.h"

#ifdef __AVX2__
#define PARTS 1
#else
#define PARTS 2
#endif
typedef uint64_t Words __attribute__((vector_size(32 / PARTS), aligned(8), may_alias));
typedef uint16_t Lanes __attribute__((vector_size(32 / PARTS), aligned(8), may_alias));
typedef struct { Words parts[PARTS]; } Plane;

#define OPERATION static inline __attribute__((always_inline))
#define EVERY_LANE 0x0001000100010001ull
#define EVERY_BYTE 0x0101010101010101ull

/* The plane whose vector number `i` is this expression. */
#define BY_PARTS(expression) \
  ({ Plane result; for (int i = 0; i < PARTS; i++) result.parts[i] = (Words)(expression); result; })

/* Sets */

OPERATION Plane no_positions(void) { return BY_PARTS((Words){0}); }
OPERATION Plane both(Plane a, Plane b) { return BY_PARTS(a.parts[i] & b.parts[i]); }
OPERATION Plane either(Plane a, Plane b) { return BY_PARTS(a.parts[i] | b.parts[i]); }
OPERATION Plane without(Plane a, Plane b) { return BY_PARTS(a.parts[i] & ~b.parts[i]); }
OPERATION Plane differing(Plane a, Plane b) { return BY_PARTS(a.parts[i] ^ b.parts[i]); }
OPERATION uint64_t word_of(Plane plane, int rank) { return plane.parts[rank / (4 / PARTS)][rank % (4 / PARTS)]; }
OPERATION int contains(Plane plane, int queens) { return word_of(plane, queens / 64) >> queens % 64 & 1; }

OPERATION Plane of_words(uint64_t first, uint64_t second, uint64_t third, uint64_t fourth) {
#ifdef __AVX2__
  return (Plane){{{first, second, third, fourth}}};
#else
  return (Plane){{{first, second}, {third, fourth}}};
#endif
}

OPERATION Plane with_ranks(Plane plane, int first, int second, int third, int fourth) {
  return of_words(word_of(plane, first), word_of(plane, second), word_of(plane, third), word_of(plane, fourth));
}

OPERATION int is_empty(Plane plane) {
#ifdef __AVX2__
  return _mm256_testz_si256((__m256i)plane.parts[0], (__m256i)plane.parts[0]);
#else
  Words words = plane.parts[0] | plane.parts[1];
  return !(words[0] | words[1]);
#endif
}

OPERATION Words bits_in_each_byte(Words words) {
  words -= words >> 1 & 0x55 * EVERY_BYTE;
  words = (words & 0x33 * EVERY_BYTE) + (words >> 2 & 0x33 * EVERY_BYTE);
  return (words + (words >> 4)) & 0x0F * EVERY_BYTE;
}

OPERATION int size_of(Plane plane) {
  return bit_count(word_of(plane, 0)) + bit_count(word_of(plane, 1)) + bit_count(word_of(plane, 2)) +
         bit_count(word_of(plane, 3));
}

/* How many members of the plane come before bit `queens`. */
OPERATION int size_before(Plane plane, int queens) {
  int size = bit_count(word_of(plane, queens / 64) & ((1ull << queens % 64) - 1));
  for (int rank = 0; rank < queens / 64; rank++) size += bit_count(word_of(plane, rank));
  return size;
}

/* Queens */

OPERATION Plane black_queen_on(unsigned squares) { return BY_PARTS((Lanes){0} + (uint16_t)squares); }

OPERATION Plane same_square(void) {
  const uint64_t first_rank = 0x0008000400020001;
  return of_words(first_rank, first_rank << 4, first_rank << 8, first_rank << 12);
}

OPERATION Plane white_queen_on(unsigned squares) {
  const Plane own = same_square(), all = black_queen_on(squares);
  return BY_PARTS((Lanes)(all.parts[i] & own.parts[i]) == (Lanes)own.parts[i]);
}

OPERATION Plane queen_on(int side, unsigned squares) {
  return side ? black_queen_on(squares) : white_queen_on(squares);
}

/* The squares on which that side's queen stands in any of the positions. */
OPERATION unsigned queen_squares(int side, Plane plane) {
  if (!side) plane = both(BY_PARTS((Lanes)plane.parts[i] != 0), same_square());
  uint64_t lanes = word_of(plane, 0) | word_of(plane, 1) | word_of(plane, 2) | word_of(plane, 3);
  lanes |= lanes >> 32;
  return (lanes | lanes >> 16) & 0xFFFF;
}

/* Move a queen one step. The caller masks out the steps that wrap round the board: the black
 * queen's across the a and d files, and the white queen's across the first and last ranks. */
OPERATION Plane step_queen(int side, Plane plane, int files, int ranks) {
  int squares = 4 * ranks + files;
  if (side) return BY_PARTS(squares > 0 ? (Lanes)plane.parts[i] << squares : (Lanes)plane.parts[i] >> -squares);
  if (ranks > 0) plane = with_ranks(plane, 3, 0, 1, 2);
  if (ranks < 0) plane = with_ranks(plane, 1, 2, 3, 0);
  return BY_PARTS(files >= 0 ? plane.parts[i] << 16 * files : plane.parts[i] >> -16 * files);
}

OPERATION Plane slide(int side, Plane from, Plane open_squares, int files, int ranks) {
  Plane reached = both(step_queen(side, from, files, ranks), open_squares);
  reached = both(step_queen(side, either(from, reached), files, ranks), open_squares);
  return both(step_queen(side, either(from, reached), files, ranks), open_squares);
}

OPERATION Plane slides(int side, Plane from, unsigned empty, int files) {
  unsigned no_wrap = !side || !files ? 0xFFFF : files > 0 ? 0xEEEE : 0x7777;
  Plane open_squares = queen_on(side, empty & no_wrap);
  Plane upward = both(open_squares, of_words(-side, -1, -1, -1));
  Plane downward = both(open_squares, of_words(-1, -1, -1, -side));
  Plane reached = either(slide(side, from, upward, files, 1), slide(side, from, downward, files, -1));
  return files ? either(reached, slide(side, from, open_squares, files, 0)) : reached;
}

OPERATION Plane all_slides(int side, Plane from, unsigned empty) {
  return either(either(slides(side, from, empty, -1), slides(side, from, empty, 0)), slides(side, from, empty, 1));
}

/* The positions one move of `side`'s queen away from `plane`: its successors and predecessors. */
OPERATION Plane queen_moves(int side, Plane plane, unsigned empty) {
  return side ? all_slides(1, plane, empty) : all_slides(0, plane, empty);
}

/* Symmetries */

OPERATION Plane swap_bits(Plane plane, uint64_t lower, int distance) {
  Plane changed = BY_PARTS((plane.parts[i] ^ plane.parts[i] >> distance) & lower);
  return BY_PARTS(plane.parts[i] ^ changed.parts[i] ^ changed.parts[i] << distance);
}

/* Exchange bits between words. The word that holds the `upper` bits of a pair comes first. */
OPERATION Plane swap_across(Plane plane, Plane partners, Plane is_first, uint64_t upper, int distance) {
  Plane rising = BY_PARTS((plane.parts[i] ^ partners.parts[i] << distance) & upper & is_first.parts[i]);
  Plane falling = BY_PARTS((plane.parts[i] ^ partners.parts[i] >> distance) & upper >> distance & ~is_first.parts[i]);
  return differing(plane, either(rising, falling));
}

/* Treat the plane as 4 x 4 groups of bits, a rank to a row, and exchange rows with columns. */
OPERATION Plane transpose_groups(Plane plane, uint64_t odd, uint64_t upper, int bits) {
  plane = swap_across(plane, with_ranks(plane, 1, 0, 3, 2), of_words(-1, 0, -1, 0), odd, bits);
  return swap_across(plane, with_ranks(plane, 2, 3, 0, 1), of_words(-1, -1, 0, 0), upper, 2 * bits);
}

OPERATION Plane mirror_files(Plane plane) {
  plane = swap_bits(swap_bits(plane, 0x5555 * EVERY_LANE, 1), 0x3333 * EVERY_LANE, 2);
  return swap_bits(swap_bits(plane, 0x0000FFFF0000FFFF, 16), 0x00000000FFFFFFFF, 32);
}

OPERATION Plane mirror_ranks(Plane plane) {
  return with_ranks(swap_bits(swap_bits(plane, 0x0F0F * EVERY_LANE, 4), 0x00FF * EVERY_LANE, 8), 3, 2, 1, 0);
}

OPERATION Plane mirror_diagonal(Plane plane) {
  plane = swap_bits(swap_bits(plane, 0x0A0A * EVERY_LANE, 3), 0x00CC * EVERY_LANE, 6);
  return transpose_groups(plane, 0xFFFF0000FFFF0000, 0xFFFFFFFF00000000, 16);
}

/* The positions whose image under `symmetry` is in the plane. */
OPERATION Plane before_symmetry(Plane plane, int symmetry) {
  if (symmetry & 1) plane = mirror_files(plane);
  if (symmetry & 2) plane = mirror_ranks(plane);
  return symmetry & 4 ? mirror_diagonal(plane) : plane;
}

/* The same positions with the two queens' squares exchanged. */
OPERATION Plane swap_queens(Plane plane) {
  plane = swap_bits(swap_bits(plane, 0x0000AAAA0000AAAA, 15), 0x00000000CCCCCCCC, 30);
  return transpose_groups(plane, 0xF0F0 * EVERY_LANE, 0xFF00 * EVERY_LANE, 4);
}
