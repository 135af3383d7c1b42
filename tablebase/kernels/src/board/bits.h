/* Single instructions and atomics that Cython has no syntax for. */
#pragma once
#include <stdint.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

static inline uint64_t ceil_div(uint64_t total, uint64_t size) { return (total + size - 1) / size; }

static inline int lowest_bit(uint64_t bits) { return __builtin_ctzll(bits); }

static inline int bit_count(uint64_t bits) {
#if defined(__x86_64__) && !defined(__POPCNT__)
  /* Here the builtin would be a library call. */
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56;
#else
  return __builtin_popcountll(bits);
#endif
}

/* By a byte: how many bits it has. By two bytes: `squeeze` and `unsqueeze`, the mask coming first. */
static uint8_t BIT_COUNT[256], SQUEEZED[256][256], UNSQUEEZED[256][256];

static void __attribute__((constructor)) derive_byte_tables(void) {
  for (int among = 1; among < 256; among++) {
    int lowest = among & -among, rest = among ^ lowest;
    BIT_COUNT[among] = BIT_COUNT[rest] + 1;
#ifndef __AVX2__
    for (int bits = 0; bits < 256; bits++) {
      SQUEEZED[among][bits] = SQUEEZED[rest][bits] << 1 | ((bits & lowest) != 0);
      UNSQUEEZED[among][bits] = UNSQUEEZED[rest][bits >> 1] | (bits & 1) * lowest;
    }
#endif
  }
}

/* Parallel bit extract: renumber `squares`, a subset of `among`, by their places in `among`. */
static inline unsigned squeeze(unsigned squares, unsigned among) {
#ifdef __AVX2__
  return _pext_u32(squares, among);
#else
  return SQUEEZED[among & 255][squares & 255] | SQUEEZED[among >> 8][squares >> 8] << BIT_COUNT[among & 255];
#endif
}

/* Parallel bit deposit, the inverse of `squeeze`. Places beyond the size of `among` are dropped. */
static inline unsigned unsqueeze(unsigned places, unsigned among) {
#ifdef __AVX2__
  return _pdep_u32(places, among);
#else
  return UNSQUEEZED[among & 255][places & 255] | UNSQUEEZED[among >> 8][places >> BIT_COUNT[among & 255] & 255] << 8;
#endif
}

/* A pointer that is set once and read without a lock. `publish` is false if it was already set. */
static inline void *published(void **slot) { return __atomic_load_n(slot, __ATOMIC_ACQUIRE); }

static inline int publish(void **slot, void *value) {
  void *empty = 0;
  return __atomic_compare_exchange_n(slot, &empty, value, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

/* Returns the total before the addition. */
static inline uint64_t add_atomically(uint64_t *total, uint64_t amount) {
  return __atomic_fetch_add(total, amount, __ATOMIC_RELAXED);
}

static inline uint64_t read_atomically(const uint64_t *total) { return __atomic_load_n(total, __ATOMIC_RELAXED); }

static inline uint64_t read_shared(const uint64_t *word) { return __atomic_load_n(word, __ATOMIC_ACQUIRE); }

static inline void write_shared(uint64_t *word, uint64_t value) { __atomic_store_n(word, value, __ATOMIC_RELEASE); }

/* Compare and swap. False if the word no longer holds `old`. */
static inline int replace_shared(uint64_t *word, uint64_t old, uint64_t value) {
  return __atomic_compare_exchange_n(word, &old, value, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

static inline void raise_flag(uint8_t *flag) { __atomic_store_n(flag, 1, __ATOMIC_RELAXED); }

static inline int flag_is_set(const uint8_t *flag) { return __atomic_load_n(flag, __ATOMIC_RELAXED); }

static inline void prefetch(const void *address) { __builtin_prefetch(address); }

/* Up to 64 bytes, which may lie in two cache lines. */
static inline void prefetch_bytes(const uint8_t *first, int count) {
  prefetch(first);
  prefetch(first + count - 1);
}
