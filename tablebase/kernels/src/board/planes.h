/* Operations on planes: sets of the 256 ways to place both queens.
 *
 * A position is bit 16 * white_queen + black_queen. So a 16-bit lane is one square of the white
 * queen, and a 64-bit word is one of its ranks. The compiler turns the vector types into AVX2 where
 * that is switched on, and otherwise into whatever the CPU has.
 */
#pragma once
#include "bits.h"

typedef uint64_t Words __attribute__((vector_size(32), aligned(8), may_alias));
typedef uint16_t Lanes __attribute__((vector_size(32), aligned(8), may_alias));
typedef struct { Words words; } Plane;

#define OPERATION static inline __attribute__((always_inline))
#define EVERY_LANE 0x0001000100010001ull
#define EVERY_BYTE 0x0101010101010101ull

/* Sets */

OPERATION Plane no_positions(void) { return (Plane){{0, 0, 0, 0}}; }
OPERATION Plane both(Plane a, Plane b) { return (Plane){a.words & b.words}; }
OPERATION Plane either(Plane a, Plane b) { return (Plane){a.words | b.words}; }
OPERATION Plane without(Plane a, Plane b) { return (Plane){a.words & ~b.words}; }
OPERATION Plane differing(Plane a, Plane b) { return (Plane){a.words ^ b.words}; }
OPERATION uint64_t word_of(Plane plane, int rank) { return plane.words[rank]; }
OPERATION int contains(Plane plane, int queens) { return plane.words[queens / 64] >> queens % 64 & 1; }

OPERATION int is_empty(Plane plane) {
#ifdef __AVX2__
  return _mm256_testz_si256((__m256i)plane.words, (__m256i)plane.words);
#else
  return !(plane.words[0] | plane.words[1] | plane.words[2] | plane.words[3]);
#endif
}

OPERATION Words bits_in_each_byte(Words words) {
  words -= words >> 1 & 0x55 * EVERY_BYTE;
  words = (words & 0x33 * EVERY_BYTE) + (words >> 2 & 0x33 * EVERY_BYTE);
  return (words + (words >> 4)) & 0x0F * EVERY_BYTE;
}

OPERATION int size_of(Plane plane) {
  return bit_count(plane.words[0]) + bit_count(plane.words[1]) + bit_count(plane.words[2]) +
         bit_count(plane.words[3]);
}

/* How many members of the plane come before bit `queens`. */
OPERATION int size_before(Plane plane, int queens) {
  int size = bit_count(plane.words[queens / 64] & ((1ull << queens % 64) - 1));
  for (int rank = 0; rank < queens / 64; rank++) size += bit_count(plane.words[rank]);
  return size;
}

/* Queens */

OPERATION Plane black_queen_on(unsigned squares) { return (Plane){(Words)((Lanes){0} + (uint16_t)squares)}; }

OPERATION Plane white_queen_on(unsigned squares) {
#ifdef __AVX2__
  const Lanes own = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  return (Plane){(Words)(((Lanes)black_queen_on(squares).words & own) == own)};
#else
  Plane plane;
  for (int rank = 0; rank < 4; rank++)
    plane.words[rank] = ((squares >> 4 * rank & 15) * 0x0000200040008001ull & EVERY_LANE) * 0xFFFF;
  return plane;
#endif
}

OPERATION Plane queen_on(int side, unsigned squares) {
  return side ? black_queen_on(squares) : white_queen_on(squares);
}

/* Move a queen one step. The caller masks out the steps that wrap round the board: the black
 * queen's across the a and d files, and the white queen's across the first and last ranks. */
OPERATION Words step_queen(int side, Words words, int files, int ranks) {
  int squares = 4 * ranks + files;
  if (side) return (Words)(squares > 0 ? (Lanes)words << squares : (Lanes)words >> -squares);
  if (ranks > 0) words = (Words){words[3], words[0], words[1], words[2]};
  if (ranks < 0) words = (Words){words[1], words[2], words[3], words[0]};
  return files >= 0 ? words << 16 * files : words >> -16 * files;
}

OPERATION Words slide(int side, Words from, Words open_squares, int files, int ranks) {
  Words reached = step_queen(side, from, files, ranks) & open_squares;
  reached = step_queen(side, from | reached, files, ranks) & open_squares;
  return step_queen(side, from | reached, files, ranks) & open_squares;
}

OPERATION Words slides(int side, Words from, unsigned empty, int files) {
  unsigned no_wrap = !side || !files ? 0xFFFF : files > 0 ? 0xEEEE : 0x7777;
  Words open_squares = queen_on(side, empty & no_wrap).words;
  Words upward = open_squares & (Words){-side, -1, -1, -1};
  Words downward = open_squares & (Words){-1, -1, -1, -side};
  Words reached = slide(side, from, upward, files, 1) | slide(side, from, downward, files, -1);
  if (files) reached |= slide(side, from, open_squares, files, 0);
  return reached;
}

/* The positions one move of `side`'s queen away from `plane`: its successors and predecessors. */
OPERATION Plane queen_moves(int side, Plane plane, unsigned empty) {
  Words from = plane.words;
  if (side) return (Plane){slides(1, from, empty, -1) | slides(1, from, empty, 0) | slides(1, from, empty, 1)};
  return (Plane){slides(0, from, empty, -1) | slides(0, from, empty, 0) | slides(0, from, empty, 1)};
}

/* Symmetries */

OPERATION Words swap_bits(Words words, uint64_t lower, int distance) {
  Words differing = (words ^ words >> distance) & lower;
  return words ^ differing ^ differing << distance;
}

OPERATION Words mirror_files(Words words) {
  words = swap_bits(swap_bits(words, 0x5555 * EVERY_LANE, 1), 0x3333 * EVERY_LANE, 2);
  return swap_bits(swap_bits(words, 0x0000FFFF0000FFFF, 16), 0x00000000FFFFFFFF, 32);
}

OPERATION Words mirror_ranks(Words words) {
  words = swap_bits(swap_bits(words, 0x0F0F * EVERY_LANE, 4), 0x00FF * EVERY_LANE, 8);
  return (Words){words[3], words[2], words[1], words[0]};
}

OPERATION Words mirror_diagonal(Words words) {
  Lanes l = (Lanes)swap_bits(swap_bits(words, 0x0A0A * EVERY_LANE, 3), 0x00CC * EVERY_LANE, 6);
  return (Words)(Lanes){l[0], l[4], l[8],  l[12], l[1], l[5], l[9],  l[13],
                        l[2], l[6], l[10], l[14], l[3], l[7], l[11], l[15]};
}

/* The positions whose image under `symmetry` is in the plane. */
static __attribute__((noinline)) Plane before_symmetry(Plane plane, int symmetry) {
  if (symmetry & 1) plane.words = mirror_files(plane.words);
  if (symmetry & 2) plane.words = mirror_ranks(plane.words);
  if (symmetry & 4) plane.words = mirror_diagonal(plane.words);
  return plane;
}

/* The same positions with the two queens' squares exchanged. */
OPERATION Plane swap_queens(Plane plane) {
  Words words = swap_bits(swap_bits(plane.words, 0x0000AAAA0000AAAA, 15), 0x00000000CCCCCCCC, 30);
  const uint64_t odd = 0xF0F0 * EVERY_LANE, upper = 0xFF00 * EVERY_LANE;
  Words other = {words[1], words[0], words[3], words[2]};
  words = (words & (Words){~odd, odd, ~odd, odd}) | (other << 4 & (Words){odd, 0, odd, 0}) |
          (other >> 4 & (Words){0, ~odd, 0, ~odd});
  other = (Words){words[2], words[3], words[0], words[1]};
  return (Plane){(words & (Words){~upper, ~upper, upper, upper}) | (other << 8 & (Words){upper, upper, 0, 0}) |
                 (other >> 8 & (Words){0, 0, ~upper, ~upper})};
}

/* Packed sets: one bit for each member of `among`, which has fewer than 64. */

OPERATION uint64_t packed(Plane plane, Plane among) {
  uint64_t places = 0;
  for (int rank = 3; rank >= 0; rank--)
    places = places << bit_count(among.words[rank]) | squeeze(plane.words[rank], among.words[rank]);
  return places;
}

OPERATION Plane unpacked(uint64_t places, Plane among) {
  uint64_t words[4];
  for (int rank = 0; rank < 4; rank++) {
    words[rank] = unsqueeze(places, among.words[rank]);
    places >>= bit_count(among.words[rank]);
  }
  return (Plane){{words[0], words[1], words[2], words[3]}};
}

/* Packed values: one byte for each member of `quiet`, in bit order. No rank of the white queen has
 * more than 32 quiet positions. These touch up to 64 bytes past the last value, so buffers have slack.
 */

OPERATION uint32_t matching_bytes(const uint8_t *bytes, int value) {
#ifdef __AVX2__
  __m256i run = _mm256_loadu_si256((const __m256i *)bytes);
  return _mm256_movemask_epi8(_mm256_cmpeq_epi8(run, _mm256_set1_epi8(value)));
#else
  typedef uint8_t Run __attribute__((vector_size(16), aligned(1), may_alias));
  typedef uint64_t Pair __attribute__((vector_size(16)));
  uint32_t matches = 0;
  for (int half = 0; half < 2; half++) {
    Pair equal = (Pair)(((const Run *)bytes)[half] == (uint8_t)value) & 0x0101010101010101;
    for (int i = 0; i < 2; i++) matches |= (uint32_t)(equal[i] * 0x0102040810204080 >> 56) << (16 * half + 8 * i);
  }
  return matches;
#endif
}

/* The members of `quiet` whose byte is `value`. */
OPERATION Plane with_value(const uint8_t *values, const Plane *quiet, int value) {
  uint64_t found[4];
  for (int rank = 0; rank < 4; rank++) {
    uint64_t members = quiet->words[rank];
    found[rank] = unsqueeze(matching_bytes(values, value), members);
    values += bit_count(members);
  }
  return (Plane){{found[0], found[1], found[2], found[3]}};
}

OPERATION void set_bytes(uint8_t *bytes, uint64_t places, int value) {
#ifdef __AVX2__
  const __m256i own_bit = _mm256_set1_epi64x(0x8040201008040201);
  const __m256i own_byte = _mm256_setr_epi64x(0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303);
  for (__m256i *run = (__m256i *)bytes; run < (__m256i *)bytes + 2; run++, places >>= 32) {
    __m256i bits = _mm256_shuffle_epi8(_mm256_set1_epi32((uint32_t)places), own_byte) & own_bit;
    __m256i chosen = _mm256_cmpeq_epi8(bits, own_bit);
    _mm256_storeu_si256(run, _mm256_blendv_epi8(_mm256_loadu_si256(run), _mm256_set1_epi8(value), chosen));
  }
#else
  for (; places; places &= places - 1) bytes[lowest_bit(places)] = value;
#endif
}

/* Give `value` to the members of `among`, a subset of `quiet`. */
OPERATION void set_values(uint8_t *values, const Plane *quiet, Plane among, int value) {
  uint64_t places[2];
  int sizes[2];
  for (int half = 0; half < 2; half++) {
    uint64_t lower = quiet->words[2 * half], upper = quiet->words[2 * half + 1];
    places[half] = squeeze(among.words[2 * half], lower) | squeeze(among.words[2 * half + 1], upper) << bit_count(lower);
    sizes[half] = bit_count(lower) + bit_count(upper);
  }
  if (__builtin_expect(sizes[0] + sizes[1] < 64, 1)) {
    set_bytes(values, places[0] | places[1] << sizes[0], value);
  } else {
    set_bytes(values, places[0], value);
    set_bytes(values + sizes[0], places[1], value);
  }
}

/* Zero those of `count` values that are `ply`. Return the least among `ply + 2`, `ply + 4` and so
 * on, or 0 if there is none. */
OPERATION int take_value(uint8_t *values, int count, int ply) {
  int least = 255; /* of value - (ply + 2); a smaller value wraps round to more than 253 - ply */
#ifdef __AVX2__
  const __m256i place = _mm256_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
                                         17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31);
  const __m256i one = _mm256_set1_epi8(1);
  __m256i lowest = _mm256_set1_epi8(-1);
  for (; count > 0; count -= 32, values += 32) {
    __m256i run = _mm256_loadu_si256((const __m256i *)values);
    __m256i gap = _mm256_sub_epi8(run, _mm256_set1_epi8(ply + 2));
    __m256i beyond = _mm256_cmpgt_epi8(place, _mm256_set1_epi8(count - 1));
    _mm256_storeu_si256((__m256i *)values, run & (beyond | ~_mm256_cmpeq_epi8(gap, _mm256_set1_epi8(-2))));
    lowest = _mm256_min_epu8(lowest, gap | beyond | _mm256_cmpeq_epi8(gap & one, one));
  }
  __m128i half = _mm_min_epu8(_mm256_castsi256_si128(lowest), _mm256_extracti128_si256(lowest, 1));
  least = _mm_cvtsi128_si32(_mm_minpos_epu16(_mm_min_epu8(half, _mm_srli_epi16(half, 8)))) & 255;
#else
  for (int i = 0; i < count; i++) {
    uint8_t gap = values[i] - ply - 2;
    values[i] = values[i] == ply ? 0 : values[i];
    gap |= -(gap & 1);
    least = gap < least ? gap : least;
  }
#endif
  return least > 253 - ply ? 0 : ply + 2 + least;
}
