// Reverse-mode differentiation: each operation computes its value and records its backward pass.
#pragma once

#include <cmath>
#include <cstring>
#include <deque>
#include <functional>
#include <vector>

#include "matrix.hpp"

// Padding columns may hold any value, but their weights and gradients are always zero.
struct Tensor {
    Matrix value, gradient, transpose;  // the last two are empty until they are needed
};

class Tape {
public:
    float dropout = 0;

    void reset(bool differentiate, float dropout_rate, uint64_t seed) {
        recording = differentiate, dropout = dropout_rate, random_state = seed;
        chunk = used = 0;
        tensors.clear();
        steps.clear();
    }

    // Memory comes from chunks that every step reuses.
    Matrix matrix(int rows, int columns) {
        const size_t size = size_t(rows) * padded(columns) / LANES;
        while (chunk < chunks.size() && used + size > chunks[chunk].size()) chunk++, used = 0;
        if (chunk == chunks.size()) chunks.emplace_back(std::max(size, size_t(1 << 20) / LANES));
        used += size;
        return {reinterpret_cast<float*>(chunks[chunk].data() + used - size), rows, columns,
                padded(columns)};
    }
    Matrix zeros(int rows, int columns) {
        Matrix m = matrix(rows, columns);
        std::memset(m.data, 0, sizeof(float) * rows * m.stride);
        return m;
    }
    Tensor& tensor(Matrix value, Matrix gradient = {}) {
        return tensors.emplace_back(Tensor{value, gradient, {}});
    }
    Tensor& tensor(int rows, int columns) { return tensor(matrix(rows, columns)); }

    // Returns the gradient for the caller to add to. It starts at zero.
    Matrix gradient(Tensor& t) {
        if (!t.gradient.data) t.gradient = zeros(t.value.rows, t.value.columns);
        return t.gradient;
    }
    // Returns an uninitialised gradient to overwrite, for a tensor that is used only once.
    Matrix sole_gradient(Tensor& t) { return t.gradient = matrix(t.value.rows, t.value.columns); }

    Matrix transpose_of(Tensor& t) {
        if (t.transpose.data) return t.transpose;
        const Matrix from = t.value, to = matrix(padded(from.columns), from.rows);
        each(to.slice(0, from.vectors()), [=](int across, int down) {
            vec square[LANES];
            for (int i = 0, row = down * LANES; i < LANES; i++, row++)
                square[i] = row < from.rows ? from[row][across] : vec{};
            transpose(square);
            for (int i = 0; i < LANES; i++) to[across * LANES + i][down] = square[i];
        });
        return t.transpose = to.slice(0, from.columns);
    }

    template <class Step>
    void on_backward(Step step) {
        if (recording) steps.emplace_back(std::move(step));
    }
    void backward() {
        for (auto step = steps.rbegin(); step != steps.rend(); ++step) (*step)();
    }

    // Dropout removes few entries, so `dropped` draws the geometric gaps between them.
    struct Cell {
        int row, column;
    };
    std::vector<Cell> dropped(int rows, int columns) {
        std::vector<Cell> cells;
        if (dropout == 0) return cells;
        const float scale = 1 / std::log1p(-dropout);
        auto gap = [&] { return long(std::min(std::log(uniform()) * scale, 1e15f)); };
        for (long at = gap(); at < long(rows) * columns; at += 1 + gap())
            cells.push_back({int(at / columns), int(at % columns)});
        return cells;
    }
    float kept_scale() const { return 1 / (1 - dropout); }

private:
    float uniform() {  // SplitMix64, in (0, 1]
        uint64_t z = random_state += 0x9E3779B97F4A7C15;
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
        z = (z ^ z >> 27) * 0x94D049BB133111EB;
        return float(((z ^ z >> 31) >> 40) + 1) * 0x1p-24f;
    }

    struct alignas(sizeof(vec)) Slot {
        float lanes[LANES];
    };
    std::vector<std::vector<Slot>> chunks;
    size_t chunk = 0, used = 0;
    std::deque<Tensor> tensors;
    std::vector<std::function<void()>> steps;
    bool recording = false;
    uint64_t random_state = 0;
};
