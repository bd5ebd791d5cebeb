// In dual attention, the second half of the heads is relational. See networks/dual.py.
#pragma once

#include "attention.hpp"

// Returns one head's weighted mean of each relation, and then its weight on each relative position.
inline Tensor& pool_relations(Tape& tape, const Pairs& pairs, Tensor& weights, int head,
                              Tensor& relations, int count, int reach) {
    Tensor& y = tape.tensor(tape.zeros(pairs.queries.size(), padded(count + 2 * reach + 1) * LANES));
    const Matrix w = weights.value, in = relations.value, out = y.value;
    const int span = pairs.span;
    auto symbol = [=](int i, int j) {
        return count + reach + std::clamp(j - pairs.queries[i].position, -reach, reach);
    };
    pairs.each(1, [&](int i, int, int, int j) {
        const vec weight = w[i][head * span + j];
        out[i][symbol(i, j)] += weight;
        for (int r = 0; r < count; r++) out[i][r] += weight * in[i][r * span + j];
    });
    tape.on_backward([=, &tape, &weights, &relations, &y] {
        const Matrix dw = tape.gradient(weights), dr = tape.gradient(relations), dy = y.gradient;
        pairs.each(1, [&](int i, int, int, int j) {
            vec sum = dy[i][symbol(i, j)];
            for (int r = 0; r < count; r++) {
                sum += dy[i][r] * in[i][r * span + j];
                dr[i][r * span + j] += dy[i][r] * w[i][head * span + j];
            }
            dw[i][head * span + j] += sum;
        });
    });
    return y;
}

inline Tensor& dual_attention(Attending& layer) {
    Tape& tape = layer.tape;
    const int heads = layer.settings.heads, reach = layer.settings.reach;
    Tensor& attention = layer.attention_weights();
    Tensor* sum = &layer.ordinary_heads(attention, heads / 2);
    Tensor &q = layer.of_queries(), &k = layer.of_keys();
    Tensor& relations = inner_products(tape, layer.pairs, q, k, heads, layer.head_size() / 2);
    for (int head = heads / 2; head < heads; head++) {
        Tensor& pooled = pool_relations(tape, layer.pairs, attention, head, relations, heads, reach);
        Tensor& value = linear(tape, layer.to_rows(pooled, heads + 2 * reach + 1), layer.weights.next());
        sum = &add(tape, *sum, linear(tape, value, layer.weights.next()));
    }
    return *sum;
}
