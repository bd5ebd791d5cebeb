// A family's forward pass is given the settings, the weights and a packed batch.
#pragma once

#include <numeric>

#include "layers.hpp"

// Mirrors _Settings in compiled_engine.py.
struct Settings {
    int family, width, layers, heads, rotary, causal, reach, outputs, units, longest;
    int cross_entropy, every_word;
    float dropout, clip_norm, weight_decay, radius;
};

// Hands out the weight matrices in the order of layouts.py.
struct Weights {
    Tape& tape;
    float *values, *gradients;
    const int* shapes;

    Tensor& next() {
        const int rows = *shapes++, columns = *shapes++, stride = padded(columns);
        Tensor& t = tape.tensor({values, rows, columns, stride}, {gradients, rows, columns, stride});
        values += rows * stride, gradients += rows * stride;
        return t;
    }
    Tensor& affine(Tensor& x) {
        Tensor& weight = next();
        return linear(tape, x, weight, &next());
    }
    Tensor& normalise(Tensor& x) {
        Tensor& gain = next();
        return layer_norm(tape, x, gain, next());
    }
};

// A batch sorts its sentences longest first, and stores their words position by position, without
// padding. So the sentences that reach a position are always the first ones.
struct Batch {
    Rows order, lengths;       // for each sentence: its place as given, and its length
    Rows starts;               // for each position: its first token; then the number of tokens
    Rows words, last_tokens;

    Batch(const int* rows, int count, const int* tokens, const int* all_lengths, int longest)
        : order(count) {
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.begin(), order.end(),
                         [&](int a, int b) { return all_lengths[rows[a]] > all_lengths[rows[b]]; });
        for (int place : order) lengths.push_back(all_lengths[rows[place]]);
        for (int t = 0; t < lengths[0]; t++) {
            starts.push_back(words.size());
            for (int s = 0; s < count && lengths[s] > t; s++)
                words.push_back(tokens[long(rows[order[s]]) * longest + t]);
        }
        starts.push_back(words.size());
        for (int s = 0; s < count; s++) last_tokens.push_back(starts[lengths[s] - 1] + s);
    }

    // Keeps one token for each distinct prefix. This suits a forward pass that reads from left to
    // right without dropout, and whose output is taken only at the last word.
    void share_prefixes(Tape& tape) {
        Rows distinct, firsts, reached(order.size(), -1);  // the last token of each sentence so far
        for (int t = 0; t < positions(); t++) {
            firsts.push_back(distinct.size());
            for (int s = 0; s < reaching(t); s++) {
                const int word = words[starts[t] + s], end = distinct.size();
                int token = firsts[t];
                while (token < end && (distinct[token] != word || parents[token] != reached[s])) token++;
                if (token == end) distinct.push_back(word), parents.push_back(reached[s]);
                reached[s] = token;
            }
        }
        firsts.push_back(distinct.size());
        words = distinct, starts = firsts, last_tokens = reached, scratch = &tape;
    }

    int positions() const { return lengths[0]; }
    int reaching(int t) const { return starts[t + 1] - starts[t]; }
    // `at` gives the rows of position t, `before` the same sentences' rows one position earlier,
    // and `later` the rows of all positions but the first.
    Matrix at(Matrix m, int t) const { return m.slice(starts[t], reaching(t)); }
    Matrix before(Matrix m, int t) const {
        if (!scratch) return m.slice(starts[t - 1], reaching(t));
        const Matrix copy = scratch->matrix(reaching(t), m.columns);
        each(copy, [=, from = &parents[starts[t]]](int r, int v) { copy[r][v] = m[from[r]][v]; });
        return copy;
    }
    Matrix later(Matrix m) const { return m.slice(starts[1], starts.back() - starts[1]); }

private:
    Rows parents;  // with shared prefixes, the token before each token
    Tape* scratch = nullptr;
};
