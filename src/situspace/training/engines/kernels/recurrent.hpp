// The recurrent families share these functions.
#pragma once

#include "batch.hpp"

// Fills position t of `previous` with the states of position t - 1, or `start`. With these side
// by side, one product at the end gives the recurrent weights' gradient for all positions.
inline Matrix carry(const Batch& batch, Matrix states, Matrix previous, int t, float start = 0) {
    const Matrix to = batch.at(previous, t), from = t ? batch.before(states, t) : Matrix{};
    each(to, [=](int r, int v) { to[r][v] = t ? from[r][v] : splat(start); });
    return to;
}

// A cell gets each token's input product, which it may overwrite, and returns each token's state.
template <class Cell>
Tensor& gated_network(Tape& tape, const Settings& settings, Weights& weights, const Batch& batch,
                      Cell cell) {
    Tensor &embedding = weights.next(), &weight = weights.next(), &bias = weights.next();
    Tensor* states = &cell(tape, weights, batch,
                           embed_and_project(tape, embedding, batch.words, weight, bias));
    for (int layer = 1; layer < settings.layers; layer++)
        states = &cell(tape, weights, batch, weights.affine(*states));
    return settings.every_word ? *states : gather(tape, *states, batch.last_tokens);
}
