// This file defines SIMD vectors of the processor's width, and elementary functions on them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>

#if defined(__AVX512F__)
constexpr int LANES = 16, REGISTERS = 32;
#elif defined(__AVX__)
constexpr int LANES = 8, REGISTERS = 16;
#elif defined(__aarch64__)
constexpr int LANES = 4, REGISTERS = 32;
#else
constexpr int LANES = 4, REGISTERS = 16;
#endif

typedef float vec __attribute__((vector_size(4 * LANES)));
typedef int32_t ivec __attribute__((vector_size(4 * LANES)));

constexpr int padded(int count) { return (count + LANES - 1) / LANES * LANES; }

inline vec splat(float x) { return x - vec{}; }
inline vec larger(vec a, vec b) { return a > b ? a : b; }
inline vec smaller(vec a, vec b) { return a < b ? a : b; }

// Returns 1 in the lanes of vector `index` that hold a row's first `count` floats, and 0 elsewhere.
inline vec within(int index, int count) {
    ivec column;
    for (int lane = 0; lane < LANES; lane++) column[lane] = index * LANES + lane;
    return column < count ? splat(1) : vec{};
}

template <int HALF, int... I>
inline vec interleave(vec a, vec b, std::integer_sequence<int, I...>) {
    return __builtin_shufflevector(a, b, (HALF * LANES / 2 + I / 2 + I % 2 * LANES)...);
}
template <int HALF>
inline vec interleave(vec a, vec b) {
    return interleave<HALF>(a, b, std::make_integer_sequence<int, LANES>{});
}

// Adds each lane to the one DISTANCE away, and so on by halves, until all hold the sum.
template <int DISTANCE, int... I>
inline vec fold(vec x, std::integer_sequence<int, I...> lanes) {
    x += __builtin_shufflevector(x, x, (I ^ DISTANCE)...);
    if constexpr (DISTANCE > 1) return fold<DISTANCE / 2>(x, lanes);
    return x;
}
inline float total(vec x) { return fold<LANES / 2>(x, std::make_integer_sequence<int, LANES>{})[0]; }

// log2(LANES) perfect shuffles transpose a square.
__attribute__((always_inline)) inline void transpose(vec (&square)[LANES]) {
#pragma GCC unroll 4
    for (int n = 1; n < LANES; n *= 2) {
        vec next[LANES];
#pragma GCC unroll 8
        for (int i = 0; i < LANES / 2; i++) {
            next[2 * i] = interleave<0>(square[i], square[i + LANES / 2]);
            next[2 * i + 1] = interleave<1>(square[i], square[i + LANES / 2]);
        }
#pragma GCC unroll 16
        for (int i = 0; i < LANES; i++) square[i] = next[i];
    }
}

// e^x = 2^n e^r with |r| <= ln(2)/2, where seven terms of Taylor's series reach float32 accuracy.
inline vec exponential(vec x) {
    x = smaller(splat(87), larger(splat(-87), x));
    const float rounder = 12582912.f;  // 1.5 * 2^23: adding it leaves an integer in the low bits
    vec shifted = x * 1.44269504f + rounder, n = shifted - rounder;
    vec r = x - n * 0.693359375f + n * 2.12194440e-4f, series = splat(1.f / 5040);
    for (float term : {1.f / 720, 1.f / 120, 1.f / 24, 1.f / 6, 0.5f, 1.f, 1.f})
        series = series * r + term;
    return series * (vec)(((ivec)shifted - (ivec)splat(rounder) + 127) << 23);
}

inline vec sigmoid(vec x) { return 1.f / (1.f + exponential(-x)); }
inline vec hyperbolic_tangent(vec x) { return 1.f - 2.f / (1.f + exponential(2.f * x)); }

// ln(1 + e^x) = max(x, 0) + 2 atanh(s), with s = u / (2 + u) <= 1/3 for u = e^-|x|.
inline vec softplus(vec x) {
    const vec u = exponential(smaller(x, -x)), s = u / (2.f + u);
    vec series = splat(1.f / 13);
    for (float term : {1.f / 11, 1.f / 9, 1.f / 7, 1.f / 5, 1.f / 3, 1.f}) series = series * s * s + term;
    return larger(x, vec{}) + 2.f * s * series;
}

// Returns the normal CDF and sets `density` (Abramowitz & Stegun 26.2.17, error below 8e-8).
inline vec normal_cdf(vec x, vec& density) {
    density = 0.39894228f * exponential(-0.5f * x * x);
    vec t = 1.f / (1.f + 0.2316419f * larger(x, -x)), series = splat(1.330274429f);
    for (float term : {-1.821255978f, 1.781477937f, -0.356563782f, 0.319381530f})
        series = series * t + term;
    vec tail = density * series * t;
    return x < 0 ? tail : 1.f - tail;
}
