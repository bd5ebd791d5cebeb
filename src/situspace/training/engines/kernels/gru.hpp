// h = (1 - update) h + update tanh(x + (reset h) U). See networks/gru.py and networks/mgu.py.
// The GRU has two gates. In the minimal gated unit one gate both resets and updates.
#pragma once

#include "recurrent.hpp"

template <int GATES>
Tensor& gru_cell(Tape& tape, Weights& weights, const Batch& batch, Tensor& x) {
    Tensor &gate_weight = weights.next(), &candidate_weight = weights.next();
    const int width = candidate_weight.value.rows, tokens = x.value.rows;
    const int update = (GATES - 1) * padded(width) / LANES;  // where that gate starts in a row
    Tensor& h = tape.tensor(tokens, width);
    const Matrix previous = tape.matrix(tokens, width), reset = tape.matrix(tokens, width);
    const Matrix gates = x.value.blocks(0, GATES, width), candidate = x.value.blocks(GATES, 1, width);
    for (int t = 0; t < batch.positions(); t++) {
        const Matrix old = carry(batch, h.value, previous, t), kept = batch.at(reset, t);
        const Matrix g = batch.at(gates, t), c = batch.at(candidate, t), out = batch.at(h.value, t);
        if (t) add_product(plain(old), gate_weight.value, g);
        each(g, [=](int r, int v) { g[r][v] = sigmoid(g[r][v]); });
        each(kept, [=](int r, int v) { kept[r][v] = g[r][v] * old[r][v]; });
        if (t) add_product(plain(kept), candidate_weight.value, c);
        each(out, [=](int r, int v) {
            c[r][v] = hyperbolic_tangent(c[r][v]);
            out[r][v] = old[r][v] + g[r][update + v] * (c[r][v] - old[r][v]);
        });
    }
    tape.on_backward([=, &tape, &batch, &x, &h, &gate_weight, &candidate_weight] {
        const Matrix dx = tape.gradient(x), through_reset = tape.matrix(batch.reaching(0), width);
        const Matrix d_gates = dx.blocks(0, GATES, width), d_candidate = dx.blocks(GATES, 1, width);
        for (int t = batch.positions() - 1; t >= 0; t--) {
            const Matrix g = batch.at(gates, t), c = batch.at(candidate, t);
            const Matrix dg = batch.at(d_gates, t), dc = batch.at(d_candidate, t);
            const Matrix old = batch.at(previous, t), dh = batch.at(h.gradient, t);
            each(dh, [=](int r, int v) {
                const vec z = g[r][update + v];
                dc[r][v] = dh[r][v] * z * (1.f - c[r][v] * c[r][v]);
                dg[r][update + v] = dh[r][v] * (c[r][v] - old[r][v]) * z * (1.f - z);
            });
            if (t == 0) break;
            const Matrix d_old = batch.before(h.gradient, t), dk = through_reset.slice(0, dh.rows);
            multiply(plain(dc), tape.transpose_of(candidate_weight), dk);
            each(dh, [=](int r, int v) {
                dg[r][v] += dk[r][v] * old[r][v] * g[r][v] * (1.f - g[r][v]);
                d_old[r][v] += dk[r][v] * g[r][v] + dh[r][v] * (1.f - g[r][update + v]);
            });
            add_product(plain(dg), tape.transpose_of(gate_weight), d_old);
        }
        add_product(transposed(batch.later(previous)), batch.later(d_gates), gate_weight.gradient);
        add_product(transposed(batch.later(reset)), batch.later(d_candidate),
                    candidate_weight.gradient);
    });
    return h;
}
