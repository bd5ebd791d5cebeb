// h = σ(x + h W + b). At the first word the SRN has σ(x), and the Elman network starts from
// h = 0.5. See networks/srn.py and networks/elman.py.
#pragma once

#include "recurrent.hpp"

inline Tensor& srn_cell(Tape& tape, Weights& weights, const Batch& batch, Tensor& x, bool elman) {
    Tensor &weight = weights.next(), &bias = weights.next();
    Tensor& h = tape.tensor(x.value.rows, x.value.columns);
    const Matrix previous = tape.matrix(x.value.rows, x.value.columns);
    for (int t = 0; t < batch.positions(); t++) {
        const Matrix in = batch.at(x.value, t), out = batch.at(h.value, t);
        const bool recurs = t || elman;
        if (recurs) multiply(plain(carry(batch, h.value, previous, t, 0.5f)), weight.value, out, in);
        each(out, [=, b = bias.value[0]](int r, int v) {
            out[r][v] = sigmoid(recurs ? out[r][v] + b[v] : in[r][v]);
        });
    }
    tape.on_backward([&, previous, elman] {
        const Matrix dx = x.gradient = h.gradient;
        for (int t = batch.positions() - 1; t >= 0; t--) {
            const Matrix d = batch.at(dx, t), out = batch.at(h.value, t);
            each(d, [=](int r, int v) { d[r][v] *= out[r][v] * (1.f - out[r][v]); });
            if (t) add_product(plain(d), tape.transpose_of(weight), batch.before(dx, t));
        }
        const Matrix recurring = elman ? dx : batch.later(dx);
        add_product(transposed(elman ? previous : batch.later(previous)), recurring, weight.gradient);
        add_column_sums(recurring, bias.gradient);
    });
    return h;
}

inline Tensor& srn(Tape& tape, const Settings& settings, Weights& weights, const Batch& batch,
                   bool elman) {
    Tensor* states = &dropout(tape, gather(tape, weights.next(), batch.words));
    for (int layer = 0; layer < settings.layers; layer++)
        states = &srn_cell(tape, weights, batch, *states, elman);
    return settings.every_word ? *states : gather(tape, *states, batch.last_tokens);
}
