// The families share these building blocks. Each one records its backward pass.
#pragma once

#include "tape.hpp"

using Rows = std::vector<int>;

// y = x W + b
inline Tensor& linear(Tape& tape, Tensor& x, Tensor& weight, Tensor* bias = nullptr) {
    Tensor& y = tape.tensor(x.value.rows, weight.value.columns);
    multiply(plain(x.value), weight.value, y.value, bias ? Matrix{bias->value.data} : Matrix{});
    tape.on_backward([&, bias] {
        add_product(transposed(x.value), y.gradient, weight.gradient);
        if (bias) add_column_sums(y.gradient, bias->gradient);
        const Matrix before = x.gradient;
        multiply(plain(y.gradient), tape.transpose_of(weight),
                 before.data ? before : tape.sole_gradient(x), before);
    });
    return y;
}

// y[i] = x[rows[i]]
inline Tensor& gather(Tape& tape, Tensor& x, const Rows& rows) {
    Tensor& y = tape.tensor(rows.size(), x.value.columns);
    each(y.value, [from = x.value, to = y.value, at = rows.data()](int r, int v) {
        to[r][v] = from[at[r]][v];
    });
    tape.on_backward([&, rows] {
        each(y.value, [dx = tape.gradient(x), dy = y.gradient, at = rows.data()](int r, int v) {
            dx[at[r]][v] += dy[r][v];
        });
    });
    return y;
}

// The backward pass overwrites the gradient of x, so nothing else may use x.
inline Tensor& dropout(Tape& tape, Tensor& x) {
    if (tape.dropout == 0) return x;
    Tensor& y = tape.tensor(x.value.rows, x.value.columns);
    auto apply = [cells = tape.dropped(x.value.rows, x.value.columns),
                  scale = tape.kept_scale()](Matrix from, Matrix to) {
        each(from, [=](int r, int v) { to[r][v] = scale * from[r][v]; });
        for (auto [row, column] : cells) to.at(row, column) = 0;
    };
    apply(x.value, y.value);
    tape.on_backward([&, apply] { apply(y.gradient, x.gradient = y.gradient); });
    return y;
}

// y = x + branch, written over `branch`, which nothing else may use.
inline Tensor& add(Tape& tape, Tensor& x, Tensor& branch) {
    Tensor& y = tape.tensor(branch.value);
    each(y.value, [from = x.value, to = y.value](int r, int v) { to[r][v] += from[r][v]; });
    tape.on_backward([&] {
        branch.gradient = y.gradient;
        each(y.value, [dx = tape.gradient(x), dy = y.gradient](int r, int v) {
            dx[r][v] += dy[r][v];
        });
    });
    return y;
}

// y = gain (x - mean) / sqrt(variance + 1e-5) + bias, along each row
inline Tensor& layer_norm(Tape& tape, Tensor& x, Tensor& gain, Tensor& bias) {
    const Matrix in = x.value, normal = tape.matrix(in.rows, in.columns);
    const Matrix real = tape.matrix(1, in.columns), scales = tape.matrix(1, in.rows);
    Tensor& y = tape.tensor(in.rows, in.columns);
    const int vectors = in.vectors();
    const float share = 1.f / in.columns;
    const vec *g = gain.value[0], *b = bias.value[0];
    for (int v = 0; v < vectors; v++) real[0][v] = within(v, in.columns);
    // Two passes over the rows, so that one row's sums need not wait for another's.
    for (int r = 0; r < in.rows; r++) {
        vec sum{};
        for (int v = 0; v < vectors; v++) sum += in[r][v];
        const float mean = total(sum) * share;
        for (int v = 0; v < vectors; v++) normal[r][v] = (in[r][v] - mean) * real[0][v];
    }
    for (int r = 0; r < in.rows; r++) {
        vec squares{};
        for (int v = 0; v < vectors; v++) squares += normal[r][v] * normal[r][v];
        scales.data[r] = 1 / std::sqrt(total(squares) * share + 1e-5f);
    }
    each(in, [=, out = y.value](int r, int v) {
        out[r][v] = (normal[r][v] *= scales.data[r]) * g[v] + b[v];
    });
    tape.on_backward([=, &tape, &x, &y, &gain, &bias] {
        const Matrix dx = tape.gradient(x), dy = y.gradient;
        const Matrix means = tape.matrix(2, in.rows);  // the row means of g dy and of g dy normal
        vec *dg = gain.gradient[0], *db = bias.gradient[0];
        for (int r = 0; r < in.rows; r++) {
            vec sum{}, along{};
            for (int v = 0; v < vectors; v++) {
                const vec d = dy[r][v], both = d * normal[r][v];
                dg[v] += both, db[v] += d;
                sum += d * g[v], along += both * g[v];
            }
            means.at(0, r) = total(sum) * share, means.at(1, r) = total(along) * share;
        }
        each(dx, [=](int r, int v) {
            const vec centred = dy[r][v] * g[v] - means.at(0, r) - means.at(1, r) * normal[r][v];
            dx[r][v] += centred * scales.data[r] * real[0][v];
        });
    });
    return y;
}

// y = dropout(x Φ(x)), written over x. The two are fused because this is a step's widest matrix.
inline Tensor& gelu_dropout(Tape& tape, Tensor& x) {
    Tensor& y = tape.tensor(x.value);
    const Matrix out = y.value, slope = tape.matrix(out.rows, out.columns);
    each(out, [=, scale = tape.kept_scale()](int r, int v) {
        vec in = out[r][v], density, below = normal_cdf(in, density);
        out[r][v] = scale * in * below;
        slope[r][v] = scale * (below + in * density);
    });
    for (auto [row, column] : tape.dropped(out.rows, out.columns))
        out.at(row, column) = slope.at(row, column) = 0;
    tape.on_backward([&, slope] {
        each(slope, [=, d = x.gradient = y.gradient](int r, int v) { d[r][v] *= slope[r][v]; });
    });
    return y;
}

// y[i] = dropout(embedding[words[i]]) W + b. The product is taken once for each word of the
// vocabulary, and the few dropped terms are then taken out again.
inline Tensor& embed_and_project(Tape& tape, Tensor& embedding, const Rows& words, Tensor& weight,
                                 Tensor& bias) {
    Tensor& table = linear(tape, embedding, weight);
    Tensor& y = tape.tensor(words.size(), weight.value.columns);
    const Matrix e = embedding.value, w = weight.value, out = y.value;
    const auto cells = tape.dropped(out.rows, e.columns);
    const float scale = tape.kept_scale();
    const int vectors = out.vectors();
    each(out, [=, t = table.value, b = bias.value[0], at = words.data()](int r, int v) {
        out[r][v] = scale * t[at[r]][v] + b[v];
    });
    for (auto [row, column] : cells) {
        const float term = scale * e.at(words[row], column);
        for (int v = 0; v < vectors; v++) out[row][v] -= term * w[column][v];
    }
    tape.on_backward([=, &tape, &y, &table, &embedding, &weight, &bias] {
        const Matrix dy = y.gradient, dw = weight.gradient;
        each(dy, [=, dt = tape.gradient(table), at = words.data()](int r, int v) {
            dt[at[r]][v] += scale * dy[r][v];
        });
        add_column_sums(dy, bias.gradient);
        for (auto [row, column] : cells) {
            const float term = scale * e.at(words[row], column);
            vec along{};
            for (int v = 0; v < vectors; v++) {
                dw[column][v] -= term * dy[row][v];
                along += w[column][v] * dy[row][v];
            }
            embedding.gradient.at(words[row], column) -= scale * total(along);
        }
    });
    return y;
}
