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
#define BY_PARTS(expression) ({ Plane result; for (int i = 0; i < PARTS; i++) result.parts[i] = (Words)(expression); result; })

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

/* Packed sets: one bit for each member of `among`, in bit order. */

/* Parallel bit extract on each word. Without AVX2, each round takes the lowest member of all four. */
OPERATION Plane squeeze_words(Plane plane, Plane among) {
#ifdef __AVX2__
  return of_words(_pext_u64(word_of(plane, 0), word_of(among, 0)), _pext_u64(word_of(plane, 1), word_of(among, 1)),
                  _pext_u64(word_of(plane, 2), word_of(among, 2)), _pext_u64(word_of(plane, 3), word_of(among, 3)));
#else
  Plane places = no_positions();
  for (int place = 0; !is_empty(plane);)
    for (int round = 0; round < 3; round++, place++) {
      Plane rest = BY_PARTS(among.parts[i] & (among.parts[i] - 1)), lowest = without(plane, rest);
      places = BY_PARTS(places.parts[i] | -lowest.parts[i] >> 63 << place);
      plane = both(plane, rest), among = rest;
    }
  return places;
#endif
}

/* Parallel bit deposit on each word, the inverse of `squeeze_words`. */
OPERATION Plane unsqueeze_words(Plane places, Plane among) {
#ifdef __AVX2__
  return of_words(_pdep_u64(word_of(places, 0), word_of(among, 0)), _pdep_u64(word_of(places, 1), word_of(among, 1)),
                  _pdep_u64(word_of(places, 2), word_of(among, 2)), _pdep_u64(word_of(places, 3), word_of(among, 3)));
#else
  Plane plane = no_positions();
  do
    for (int round = 0; round < 3; round++) {
      Plane rest = BY_PARTS(among.parts[i] & (among.parts[i] - 1)), lowest = differing(among, rest);
      plane = BY_PARTS(plane.parts[i] | (lowest.parts[i] & -(places.parts[i] & 1)));
      places = BY_PARTS(places.parts[i] >> 1), among = rest;
    }
  while (!is_empty(among));
  return plane;
#endif
}

/* `among` has fewer than 64 members. */
OPERATION uint64_t packed(Plane plane, Plane among) {
  Plane words = squeeze_words(both(plane, among), among);
  uint64_t places = 0;
  for (int rank = 3; rank >= 0; rank--) places = places << bit_count(word_of(among, rank)) | word_of(words, rank);
  return places;
}

OPERATION Plane unpacked(uint64_t places, Plane among) {
  uint64_t second = places >> bit_count(word_of(among, 0)), third = second >> bit_count(word_of(among, 1));
  return unsqueeze_words(of_words(places, second, third, third >> bit_count(word_of(among, 2))), among);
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

/* The places of `value` among `count` bytes, fewer than 64. */
OPERATION uint64_t places_with_value(const uint8_t *values, int count, int value) {
  uint64_t places = matching_bytes(values, value);
  if (count > 32) places |= (uint64_t)matching_bytes(values + 32, value) << 32;
  return places & ((1ull << count) - 1);
}

/* The members of `quiet` whose byte is `value`. */
OPERATION Plane with_value(const uint8_t *values, Plane quiet, int value) {
  uint64_t places[4];
  for (int rank = 0; rank < 4; rank++) {
    places[rank] = matching_bytes(values, value);
    values += bit_count(word_of(quiet, rank));
  }
  return unsqueeze_words(of_words(places[0], places[1], places[2], places[3]), quiet);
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
OPERATION void set_values(uint8_t *values, Plane quiet, Plane among, int value) {
  uint64_t places[2];
  int sizes[2];
  Plane words = squeeze_words(among, quiet);
  for (int half = 0; half < 2; half++) {
    uint64_t lower = word_of(quiet, 2 * half), upper = word_of(quiet, 2 * half + 1);
    places[half] = word_of(words, 2 * half) | word_of(words, 2 * half + 1) << bit_count(lower);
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
