// This is the pre-norm transformer encoder. See networks/attention.py.
#pragma once

#include "lanes.hpp"

// Holds one layer's inputs: the words that give queries (`asking`) and keys (`answering`).
struct Attending {
    Tape& tape;
    const Settings& settings;
    Weights& weights;
    Matrix waves;
    const Slots &queries, &keys;
    Pairs pairs;
    Tensor &asking, &answering;  // after layer normalisation
    Rows asking_rows, answering_rows;
    int outputs;

    Tensor& of_queries() { return to_lanes(tape, linear(tape, asking, weights.next()), asking_rows); }
    Tensor& of_keys() { return to_lanes(tape, linear(tape, answering, weights.next()), answering_rows); }
    Tensor& to_rows(Tensor& x, int features) {
        return from_lanes(tape, x, queries.rows, outputs, features);
    }
    int head_size() const { return settings.width / settings.heads; }

    Tensor& attention_weights() {
        Tensor &q = of_queries(), &k = of_keys();
        if (settings.rotary) {
            rotate(tape, q, queries, waves, settings.heads);
            rotate(tape, k, keys, waves, settings.heads);
        }
        Tensor& scores = inner_products(tape, pairs, q, k, settings.heads, head_size());
        return dropout(tape, softmax(tape, pairs, scores, keys, settings.heads));
    }
    Tensor& ordinary_heads(Tensor& attention, int heads) {
        Tensor& mixed = mix(tape, pairs, attention, of_keys(), heads, head_size());
        return weights.affine(to_rows(mixed, heads * head_size()));
    }
};

inline Tensor& self_attention(Attending& layer) {
    return layer.ordinary_heads(layer.attention_weights(), layer.settings.heads);
}

// Before the first layer a token is only its word and, with absolute positions, its position. So
// the first projections are taken once for each distinct input, to which `row_of` maps the tokens.
inline Tensor& distinct_inputs(Tape& tape, const Settings& settings, Tensor& embedding,
                               const Batch& batch, Matrix waves, Rows& row_of) {
    Rows seen(embedding.value.rows, -1), words, positions;
    for (int t = 0; t < batch.positions(); t++) {
        if (!settings.rotary) std::fill(seen.begin(), seen.end(), -1);
        for (int token = batch.starts[t]; token < batch.starts[t + 1]; token++) {
            const int word = batch.words[token];
            if (seen[word] < 0) seen[word] = words.size(), words.push_back(word), positions.push_back(t);
            row_of.push_back(seen[word]);
        }
    }
    Tensor& x = gather(tape, embedding, words);
    if (!settings.rotary) each(x.value, [&](int r, int v) { x.value[r][v] += waves[positions[r]][v]; });
    return x;
}

inline Tensor& transformer(Tape& tape, const Settings& settings, Weights& weights,
                           const Batch& batch, Matrix waves, Tensor& (*attend)(Attending&)) {
    const Slots all(batch, false, settings.causal), last(batch, true, settings.causal);
    Rows row_of;
    Tensor* x = &distinct_inputs(tape, settings, weights.next(), batch, waves, row_of);
    for (int layer = 0; layer < settings.layers; layer++) {
        // If only the last word's output is read, the top layer needs only that word's query.
        const bool top = layer == settings.layers - 1 && !settings.every_word;
        Rows kept = top ? batch.last_tokens : row_of;
        if (top) for (int& row : kept) row = row_of[row];
        const Slots& queries = top ? last : all;
        const Rows key_rows = all.through(row_of);
        Tensor& normal = weights.normalise(*x);
        Attending attending{tape, settings, weights, waves, queries, all,
                            {queries.slots, batch.positions()},
                            top ? gather(tape, normal, kept) : normal, normal,
                            top ? last.rows : key_rows, key_rows, int(kept.size())};
        if (top || layer == 0) x = &gather(tape, *x, kept);
        x = &add(tape, *x, dropout(tape, attend(attending)));
        Tensor& hidden = gelu_dropout(tape, weights.affine(weights.normalise(*x)));
        x = &add(tape, *x, dropout(tape, weights.affine(hidden)));
        std::iota(row_of.begin(), row_of.end(), 0);
    }
    return weights.normalise(*x);
}
