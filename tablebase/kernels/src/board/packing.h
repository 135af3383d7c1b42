/* Packed sets and values: a bit or a byte for each member of a plane, in the order of its bits. */
#pragma once
#include "planes.h"

#define ROUNDS 3 /* between tests for the end of a loop, which is hard to predict */

/* Packed sets */

/* Parallel bit extract on each word. Without AVX2, each round takes the lowest member of all four. */
OPERATION Plane squeeze_words(Plane plane, Plane among) {
#ifdef __AVX2__
  return of_words(_pext_u64(word_of(plane, 0), word_of(among, 0)), _pext_u64(word_of(plane, 1), word_of(among, 1)),
                  _pext_u64(word_of(plane, 2), word_of(among, 2)), _pext_u64(word_of(plane, 3), word_of(among, 3)));
#else
  Plane places = no_positions();
  for (int place = 0; !is_empty(plane);)
    for (int round = 0; round < ROUNDS; round++, place++) {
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
    for (int round = 0; round < ROUNDS; round++) {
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

/* Packed values. No rank of the white queen has more than 32 quiet positions. These touch up to 64
 * bytes past the last value, so buffers have slack. */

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
