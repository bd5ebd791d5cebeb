// This file defines row-major matrices, with rows padded to whole vectors, and their product.
#pragma once

#include <algorithm>
#include <type_traits>

#include "simd.hpp"

struct Matrix {
    float* data = nullptr;
    int rows = 0, columns = 0;
    long stride = 0;

    int vectors() const { return padded(columns) / LANES; }
    vec* operator[](int row) const { return reinterpret_cast<vec*>(data + row * stride); }
    float& at(int row, int column) const { return data[row * stride + column]; }
    Matrix slice(int first, int count) const {
        return {data + first * stride, count, columns, stride};
    }
    // Returns `count` blocks of `width` columns, from block `first`. Each is padded separately.
    Matrix blocks(int first, int count, int width) const {
        return {data + first * padded(width), rows, (count - 1) * padded(width) + width, stride};
    }
};

// Calls `work(row, vector)` for every vector of a matrix.
template <class Work>
inline void each(const Matrix& shape, Work work) {
    for (int r = 0, rows = shape.rows, vectors = shape.vectors(); r < rows; r++)
        for (int v = 0; v < vectors; v++) work(r, v);
}

// The left factor is read a float at a time, so two strides serve for it and for its transpose.
struct Factor {
    const float* data;
    int rows, depth;
    long row_step, depth_step;
};
inline Factor plain(Matrix m) { return {m.data, m.rows, m.columns, m.stride, 1}; }
inline Factor transposed(Matrix m) { return {m.data, m.columns, m.rows, 1, m.stride}; }

// With few registers a tile is small, and the counting of its loop takes a twentieth of its time.
constexpr int DEPTH_UNROLL = REGISTERS < 32 ? 4 : 1;

// A tile of the product is summed in registers. `start` is null, or what the product is added to.
template <int ROWS, int VECTORS>
__attribute__((noinline)) void tile(Factor a, const float* b, long b_stride, const float* start,
                                    long start_stride, float* c, long c_stride) {
    vec sum[ROWS][VECTORS];
#pragma GCC unroll 8
    for (int r = 0; r < ROWS; r++)
#pragma GCC unroll 8
        for (int v = 0; v < VECTORS; v++)
            sum[r][v] = start ? reinterpret_cast<const vec*>(start + r * start_stride)[v] : vec{};
#pragma GCC unroll DEPTH_UNROLL
    for (int k = 0; k < a.depth; k++, b += b_stride, a.data += a.depth_step)
#pragma GCC unroll 8
        for (int r = 0; r < ROWS; r++)
#pragma GCC unroll 8
            for (int v = 0; v < VECTORS; v++)
                sum[r][v] += a.data[r * a.row_step] * reinterpret_cast<const vec*>(b)[v];
#pragma GCC unroll 8
    for (int r = 0; r < ROWS; r++)
#pragma GCC unroll 8
        for (int v = 0; v < VECTORS; v++) reinterpret_cast<vec*>(c + r * c_stride)[v] = sum[r][v];
}

template <int VECTORS, int ROWS = std::min(8, (REGISTERS - 1) / VECTORS - 1)>
void panel(Factor a, Matrix b, Matrix start, Matrix c, int column, int row = 0) {
    for (; row + ROWS <= a.rows; row += ROWS) {
        Factor part = a;
        part.data += row * a.row_step;
        tile<ROWS, VECTORS>(part, &b.at(0, column), b.stride,
                            start.data ? &start.at(row, column) : nullptr, start.stride,
                            &c.at(row, column), c.stride);
    }
    if constexpr (ROWS > 1)
        if (row < a.rows) panel<VECTORS, ROWS - 1>(a, b, start, c, column, row);
}

inline thread_local double operations = 0;  // counts the products' arithmetic for the benchmark

// c = start + a b. `start` may be empty, c itself, or one row with stride 0.
inline void multiply(Factor a, Matrix b, Matrix c, Matrix start = {}) {
    operations += 2.0 * a.rows * a.depth * c.columns;
    constexpr int MAX_DEPTH = 112;  // keeps a panel of b in the first-level cache
    const int pieces = std::max(1, (a.depth + MAX_DEPTH - 1) / MAX_DEPTH);
    for (int piece = 0; piece < pieces; piece++, start = c) {
        const int first = a.depth * piece / pieces;
        Factor part = a;
        part.data += first * a.depth_step;
        part.depth = a.depth * (piece + 1) / pieces - first;
        for (int done = 0, left; (left = c.vectors() - done) > 0;) {
            int width = REGISTERS < 32 ? 2 : left % 4 == 0 ? 4 : left % 5 == 0 ? 5 : 3;
            width = std::min(width, left);
            auto run = width == 5   ? panel<5>
                       : width == 4 ? panel<4>
                       : width == 3 ? panel<3>
                       : width == 2 ? panel<2>
                                    : panel<1>;
            run(part, b.slice(first, part.depth), start, c, done * LANES, 0);
            done += width;
        }
    }
}

inline void add_product(Factor a, Matrix b, Matrix c) { multiply(a, b, c, c); }

// Calls `work(first, count)` for runs of at most MOST of `total` elements. `count` is a
// compile-time constant, so a run's loops unroll and its sums stay in registers.
template <int MOST, class Work>
__attribute__((always_inline)) inline void in_runs(int total, Work work, int first = 0) {
    for (; first + MOST <= total; first += MOST) work(first, std::integral_constant<int, MOST>{});
    if constexpr (MOST > 1)
        if (first < total) in_runs<MOST - 1>(total, work, first);
}

inline void add_column_sums(Matrix m, Matrix sums) {
    in_runs<6>(m.vectors(), [=](int first, auto count) {
        vec sum[count()];
        for (int v = 0; v < count; v++) sum[v] = sums[0][first + v];
        for (int r = 0; r < m.rows; r++)
            for (int v = 0; v < count; v++) sum[v] += m[r][first + v];
        for (int v = 0; v < count; v++) sums[0][first + v] = sum[v];
    });
}
