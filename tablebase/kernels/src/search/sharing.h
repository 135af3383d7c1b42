/* The atomics through which threads share a search's memory. */
#pragma once
#include <stdint.h>

static inline uint64_t read_shared(const uint64_t *word) {
  return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

static inline void write_shared(uint64_t *word, uint64_t value) {
  __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

/* False if the word no longer holds `old`. */
static inline int replace_shared(uint64_t *word, uint64_t old, uint64_t value) {
  return __atomic_compare_exchange_n(word, &old, value, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}
