/* Lists of positions of one placement, and reading all their values from a stored plane at once.
 *
 * A loop over a plane's few bits ends unpredictably, which costs more than its work. So these go by
 * a fixed number of squares, or by whole vectors where the CPU can shuffle bytes.
 */
#pragma once
#include <string.h>

#include "planes.h"
#ifdef __aarch64__
#include <arm_neon.h>
#endif

#define LIST_ROOM 128 /* for the 94 quiet positions that a plane can have, and a vector's overrun */
#define STAYS (-1)

/* The squares of the two queens. "Own" is the side whose moves are being looked up. */
typedef struct {
  uint8_t own[LIST_ROOM], other[LIST_ROOM];
  int count;
} QueenList;

/* By a byte: the numbers of its set bits, one in each byte. */
static uint64_t BIT_NUMBERS[256];

static void __attribute__((constructor)) derive_bit_numbers(void) {
  for (int byte = 1; byte < 256; byte++) BIT_NUMBERS[byte] = BIT_NUMBERS[byte & (byte - 1)] << 8 | lowest_bit(byte);
}

/* List the pairs of a square in `squares` and each square in its lane, in the order of the bits. */
OPERATION int list_pairs(uint8_t *firsts, uint8_t *seconds, const void *lanes, unsigned squares) {
  size_t count = 0;
  for (; squares; squares &= squares - 1) {
    const uint8_t *lane = (const uint8_t *)lanes + 2 * lowest_bit(squares);
    uint64_t lower = BIT_NUMBERS[lane[0]], upper = BIT_NUMBERS[lane[1]] + 8 * EVERY_BYTE;
    size_t middle = count + BIT_COUNT[lane[0]], end = middle + BIT_COUNT[lane[1]];
    memset(firsts + count, lowest_bit(squares), 16);
    memcpy(seconds + count, &lower, 8);
    memcpy(seconds + middle, &upper, 8);
    count = end;
  }
  return count;
}

/* For each of a plane's 32 bytes, count the bits in the bytes before it. */
OPERATION Plane bits_before_each_byte(Plane plane) {
  Plane counts = BY_PARTS(bits_in_each_byte(plane.parts[i])), sums = counts;
  for (int shift = 8; shift < 64; shift *= 2) sums = BY_PARTS(sums.parts[i] + (sums.parts[i] << shift));
  uint64_t one = word_of(sums, 0) >> 56, two = one + (word_of(sums, 1) >> 56), three = two + (word_of(sums, 2) >> 56);
  Plane in_lower_ranks = of_words(0, one * EVERY_BYTE, two * EVERY_BYTE, three * EVERY_BYTE);
  return BY_PARTS(sums.parts[i] - counts.parts[i] + in_lower_ranks.parts[i]);
}

#if defined(__AVX2__) || defined(__aarch64__)

#ifdef __AVX2__
#define LIST_STEP 32
#else
#define LIST_STEP 16
#endif
typedef uint8_t Bytes __attribute__((vector_size(LIST_STEP), aligned(1), may_alias));

/* Look each index up in a table of 16 bytes. An index from 128 up gives 0. */
OPERATION Bytes shuffled(const void *table, Bytes indexes) {
#ifdef __AVX2__
  return (Bytes)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128(table)), (__m256i)indexes);
#else
  return (Bytes)vqtbl1q_u8(vld1q_u8(table), (uint8x16_t)indexes);
#endif
}

/* The same for a longer table, which is read up to the next multiple of 16 bytes. */
OPERATION Bytes picked(const void *table, int size, Bytes indexes) {
  Bytes found = {0};
  int start = 0;
  do found |= shuffled((const uint8_t *)table + start, (indexes & 15) | (Bytes)((indexes & 0xF0) != (uint8_t)start));
  while ((start += 16) < size);
  return found;
}

OPERATION void map_squares(uint8_t *squares, int count, const uint8_t *image) {
  for (int i = 0; i < count; i += LIST_STEP) *(Bytes *)(squares + i) = shuffled(image, *(Bytes *)(squares + i));
}

OPERATION void look_up(uint8_t *found, const QueenList *list, unsigned origins, int target, const Plane *quiet,
                       const uint8_t *values, const uint8_t *image, int own_is_black) {
  static const uint8_t bit_of[16] = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  static const uint8_t nibble_count[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
  const Plane before = bits_before_each_byte(*quiet);
  const Bytes zero = {0}, moves = zero - (uint8_t)(target != STAYS), swaps = zero - (uint8_t)own_is_black;
  for (int i = 0; i < list->count; i += LIST_STEP) {
    Bytes own = *(const Bytes *)(list->own + i), is_upper = (Bytes)(own > 7);
    Bytes allowed = shuffled(bit_of, own) & ((is_upper & (uint8_t)(origins >> 8)) | (~is_upper & (uint8_t)origins));
    own = shuffled(image, (own & ~moves) | (moves & (uint8_t)target));
    Bytes other = shuffled(image, *(const Bytes *)(list->other + i)), exchange = (own ^ other) & swaps;
    Bytes white = own ^ exchange, black = other ^ exchange, place = white + white - (Bytes)(black > 7);
    Bytes byte = picked(quiet, 32, place), bit = shuffled(bit_of, black), below = byte & (bit - 1);
    Bytes rank = picked(&before, 32, place) + shuffled(nibble_count, below & 15) + shuffled(nibble_count, below >> 4);
    Bytes is_absent = (Bytes)((byte & bit) == 0) | (Bytes)(allowed == 0);
    *(Bytes *)(found + i) = picked(values, size_of(*quiet), rank | is_absent) - is_absent;
  }
}

#else

#define LIST_STEP 16

OPERATION void map_squares(uint8_t *squares, int count, const uint8_t *image) {
  for (int i = 0; i < count; i++) squares[i] = image[squares[i]];
}

OPERATION void look_up(uint8_t *found, const QueenList *list, unsigned origins, int target, const Plane *quiet,
                       const uint8_t *values, const uint8_t *image, int own_is_black) {
  const Plane before = bits_before_each_byte(*quiet);
  for (int i = 0; i < list->count; i++) {
    unsigned own = image[target == STAYS ? list->own[i] : target], other = image[list->other[i]];
    unsigned queens = own_is_black ? 16 * other + own : 16 * own + other;
    unsigned byte = ((const uint8_t *)quiet)[queens / 8];
    unsigned rank = ((const uint8_t *)&before)[queens / 8] + BIT_COUNT[byte & ((1 << queens % 8) - 1)];
    unsigned is_stored = byte >> queens % 8 & origins >> list->own[i] & 1;
    found[i] = 1 + ((values[rank] - 1) & -is_stored);
  }
}

#endif
