// h = σ(x + h W + b), and σ(x) at the first word. See networks/srn.py.
#pragma once

#include "recurrent.hpp"

inline Tensor& srn_cell(Tape& tape, Weights& weights, const Batch& batch, Tensor& x) {
    Tensor &weight = weights.next(), &bias = weights.next();
    Tensor& h = tape.tensor(x.value.rows, x.value.columns);
    const Matrix previous = tape.matrix(x.value.rows, x.value.columns);
    for (int t = 0; t < batch.positions(); t++) {
        const Matrix in = batch.at(x.value, t), out = batch.at(h.value, t);
        if (t) multiply(plain(carry(batch, h.value, previous, t)), weight.value, out, in);
        each(out, [=, b = bias.value[0]](int r, int v) {
            out[r][v] = sigmoid(t ? out[r][v] + b[v] : in[r][v]);
        });
    }
    tape.on_backward([&, previous] {
        const Matrix dx = x.gradient = h.gradient;
        for (int t = batch.positions() - 1; t >= 0; t--) {
            const Matrix d = batch.at(dx, t), out = batch.at(h.value, t);
            each(d, [=](int r, int v) { d[r][v] *= out[r][v] * (1.f - out[r][v]); });
            if (t) add_product(plain(d), tape.transpose_of(weight), batch.before(dx, t));
        }
        add_product(transposed(batch.later(previous)), batch.later(dx), weight.gradient);
        add_column_sums(batch.later(dx), bias.gradient);
    });
    return h;
}

inline Tensor& srn(Tape& tape, const Settings& settings, Weights& weights, const Batch& batch) {
    Tensor* states = &dropout(tape, gather(tape, weights.next(), batch.words));
    for (int layer = 0; layer < settings.layers; layer++)
        states = &srn_cell(tape, weights, batch, *states);
    return gather(tape, *states, batch.last_tokens);
}
