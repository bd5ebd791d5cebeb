// h = relu(the sum of the words' embeddings so far + b). See networks/bag_of_words.py.
#pragma once

#include "batch.hpp"

// Overwrites x with the bias plus the sum of each sentence's rows up to and including each word.
inline Tensor& running_sum(Tape& tape, const Batch& batch, Tensor& x, Tensor& bias) {
    Tensor& y = tape.tensor(x.value);
    for (int t = 0; t < batch.positions(); t++) {
        const Matrix now = batch.at(y.value, t);
        const Matrix before = t ? batch.before(y.value, t) : Matrix{bias.value.data};
        each(now, [=](int r, int v) { now[r][v] += before[r][v]; });
    }
    tape.on_backward([&] {
        const Matrix d = x.gradient = y.gradient;
        for (int t = batch.positions() - 1; t > 0; t--) {
            const Matrix now = batch.at(d, t), before = batch.before(d, t);
            each(now, [=](int r, int v) { before[r][v] += now[r][v]; });
        }
        add_column_sums(batch.at(d, 0), bias.gradient);
    });
    return y;
}

// y = max(x, 0), written over x.
inline Tensor& relu(Tape& tape, Tensor& x) {
    Tensor& y = tape.tensor(x.value);
    each(y.value, [out = y.value](int r, int v) { out[r][v] = larger(out[r][v], vec{}); });
    tape.on_backward([&] {
        each(y.value, [out = y.value, d = x.gradient = y.gradient](int r, int v) {
            d[r][v] = out[r][v] > 0 ? d[r][v] : vec{};
        });
    });
    return y;
}

inline Tensor& bag_of_words(Tape& tape, const Settings& settings, Weights& weights,
                            const Batch& batch) {
    Tensor& words = dropout(tape, gather(tape, weights.next(), batch.words));
    Tensor& sums = running_sum(tape, batch, words, weights.next());
    return relu(tape, settings.every_word ? sums : gather(tape, sums, batch.last_tokens));
}
