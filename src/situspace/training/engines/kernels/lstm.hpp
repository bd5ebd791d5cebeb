// c = f c + i g; h = o tanh(c). See networks/lstm.py.
#pragma once

#include "recurrent.hpp"

inline Tensor& lstm_cell(Tape& tape, Weights& weights, const Batch& batch, Tensor& x) {
    Tensor& weight = weights.next();
    const int width = weight.value.rows, tokens = x.value.rows, n = padded(width) / LANES;
    Tensor& h = tape.tensor(tokens, width);
    const Matrix previous = tape.matrix(tokens, width), cells = tape.matrix(tokens, width);
    const Matrix squashed = tape.matrix(tokens, width), empty = tape.zeros(batch.reaching(0), width);
    for (int t = 0; t < batch.positions(); t++) {
        const Matrix gates = batch.at(x.value, t), c = batch.at(cells, t), s = batch.at(squashed, t);
        const Matrix old = t ? batch.before(cells, t) : empty, out = batch.at(h.value, t);
        if (t) add_product(plain(carry(batch, h.value, previous, t)), weight.value, gates);
        each(out, [=](int r, int v) {
            vec &i = gates[r][v], &f = gates[r][n + v], &g = gates[r][2 * n + v];
            i = sigmoid(i), f = sigmoid(f), g = hyperbolic_tangent(g);
            c[r][v] = f * old[r][v] + i * g;
        });
        each(out, [=](int r, int v) {
            vec& o = gates[r][3 * n + v];
            o = sigmoid(o), s[r][v] = hyperbolic_tangent(c[r][v]);
            out[r][v] = o * s[r][v];
        });
    }
    tape.on_backward([=, &tape, &batch, &x, &h, &weight] {
        // Each gate's gradient takes the gate's place.
        const Matrix dx = x.gradient = x.value, d_cell = tape.zeros(batch.reaching(0), width);
        for (int t = batch.positions() - 1; t >= 0; t--) {
            const Matrix d = batch.at(dx, t), dh = batch.at(h.gradient, t);
            const Matrix s = batch.at(squashed, t), old = t ? batch.before(cells, t) : empty;
            each(dh, [=](int r, int v) {
                const vec i = d[r][v], f = d[r][n + v], g = d[r][2 * n + v], o = d[r][3 * n + v];
                const vec dc = d_cell[r][v] + dh[r][v] * o * (1.f - s[r][v] * s[r][v]);
                d[r][v] = dc * g * i * (1.f - i);
                d[r][n + v] = dc * old[r][v] * f * (1.f - f);
                d[r][2 * n + v] = dc * i * (1.f - g * g);
                d[r][3 * n + v] = dh[r][v] * s[r][v] * o * (1.f - o);
                d_cell[r][v] = dc * f;
            });
            if (t) add_product(plain(d), tape.transpose_of(weight), batch.before(h.gradient, t));
        }
        add_product(transposed(batch.later(previous)), batch.later(dx), weight.gradient);
    });
    return h;
}
