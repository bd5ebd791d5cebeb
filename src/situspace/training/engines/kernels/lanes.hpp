// Attention is computed with one sentence in each lane of a SIMD vector.
//
// Heads are too narrow to fill vectors, but sentences are many. A group of LANES sentences is
// aligned at the last word, and each of its positions is a slot: a row with a vector for each
// feature. Only relative positions matter here, so the alignment changes no result.
#pragma once

#include "batch.hpp"

struct Slots {
    struct Slot {
        int position, first_key, keys;  // the keys are the slots of the same group
    };
    std::vector<Slot> slots;
    Rows rows;  // for each slot and lane, a row of some matrix, or -1 where there is no word

    // The slots cover all words, with tokens as rows. With `last_only`, they cover only the last
    // words, with sentences as rows.
    Slots(const Batch& batch, bool last_only, bool causal) {
        const int sentences = batch.lengths.size();
        for (int first = 0, key = 0; first < sentences; key += batch.lengths[first], first += LANES) {
            const int longest = batch.lengths[first];
            for (int position = last_only ? longest - 1 : 0; position < longest; position++) {
                slots.push_back({position, key, causal ? position + 1 : longest});
                for (int s = first; s < first + LANES; s++) {
                    const int t = s < sentences ? position - longest + batch.lengths[s] : -1;
                    rows.push_back(t < 0 ? -1 : last_only ? s : batch.starts[t] + s);
                }
            }
        }
    }
    int size() const { return slots.size(); }
    Rows through(const Rows& map) const {
        Rows mapped = rows;
        for (int& row : mapped) row = row < 0 ? -1 : map[row];
        return mapped;
    }
};

inline void spread(Matrix m, const Rows& rows, Matrix lanes) {
    for (int slot = 0; slot < lanes.rows; slot++)
        for (int v = 0; v < m.vectors(); v++) {
            const int* row = &rows[slot * LANES];
            vec square[LANES];
            for (int i = 0; i < LANES; i++) square[i] = row[i] < 0 ? vec{} : m[row[i]][v];
            transpose(square);
            for (int i = 0; i < LANES; i++) lanes[slot][v * LANES + i] = square[i];
        }
}

inline void collect(Matrix lanes, const Rows& rows, Matrix m) {
    for (int slot = 0; slot < lanes.rows; slot++)
        for (int v = 0; v < m.vectors(); v++) {
            const int* row = &rows[slot * LANES];
            vec square[LANES];
            for (int i = 0; i < LANES; i++) square[i] = lanes[slot][v * LANES + i];
            transpose(square);
            for (int i = 0; i < LANES; i++)
                if (row[i] >= 0) m[row[i]][v] += square[i];
        }
}

inline Tensor& to_lanes(Tape& tape, Tensor& x, const Rows& rows) {
    Tensor& y = tape.tensor(rows.size() / LANES, padded(x.value.columns) * LANES);
    spread(x.value, rows, y.value);
    tape.on_backward([&, rows] { collect(y.gradient, rows, tape.gradient(x)); });
    return y;
}

inline Tensor& from_lanes(Tape& tape, Tensor& x, const Rows& rows, int count, int features) {
    Tensor& y = tape.tensor(tape.zeros(count, features));
    collect(x.value, rows, y.value);
    tape.on_backward([&, rows] { spread(y.gradient, rows, tape.sole_gradient(x)); });
    return y;
}

// Applies rotary positions in place: each pair of features turns by the angle of its position.
// A row of `waves` holds the sine and cosine for each pair of a head.
inline void rotate(Tape& tape, Tensor& x, const Slots& slots, Matrix waves, int heads) {
    auto turn = [=, slots = slots.slots](Matrix m, float direction) {
        for (int i = 0; i < m.rows; i++)
            for (int c = 0; c < waves.columns; c += 2) {
                const float sine = direction * waves.at(slots[i].position, c);
                const float cosine = waves.at(slots[i].position, c + 1);
                for (int head = 0; head < heads; head++) {
                    vec *pair = m[i] + head * waves.columns + c, a = pair[0], b = pair[1];
                    pair[0] = a * cosine - b * sine, pair[1] = a * sine + b * cosine;
                }
            }
    };
    turn(x.value, 1);
    tape.on_backward([&x, turn] { turn(x.gradient, -1); });
}

// Lists the pairs of a query and a key. A query's row has `span` entries for each head.
struct Pairs {
    std::vector<Slots::Slot> queries;
    int span;

    Tensor& tensor(Tape& tape, int heads) const {
        return tape.tensor(tape.zeros(queries.size(), heads * span * LANES));
    }
    // Calls `work(query, key, head, entry)` for each pair and head.
    template <class Work>
    void each(int heads, Work work) const {
        for (int i = 0, count = queries.size(), cells = span; i < count; i++)
            for (int j = 0, keys = queries[i].keys, first = queries[i].first_key; j < keys; j++)
                for (int head = 0; head < heads; head++) work(i, first + j, head, head * cells + j);
    }
};

inline vec dot(const vec* a, const vec* b, int size) {
    vec sum{};
    for (int c = 0; c < size; c++) sum += a[c] * b[c];
    return sum;
}

// Three passes serve both q·k and the weighted sums, forwards and backwards. Each keeps a run of
// one query's features in registers while it goes through the keys.
template <class Work>
inline void each_run(const Pairs& pairs, int heads, int size, Work work) {
    for (int i = 0, queries = pairs.queries.size(); i < queries; i++)
        for (int head = 0; head < heads; head++)
            in_runs<6>(size, [&](int first, auto count) {
                work(i, pairs.queries[i], head * pairs.span, head * size + first, count);
            });
}

// cells[i, j] += scale a[i]·b[j]
inline void add_dots(const Pairs& pairs, int heads, int size, float scale, Matrix a, Matrix b,
                     Matrix cells) {
    each_run(pairs, heads, size, [=](int i, Slots::Slot query, int cell, int at, auto count) {
        vec own[count()];
        for (int c = 0; c < count; c++) own[c] = scale * a[i][at + c];
        for (int j = 0; j < query.keys; j++) {
            vec sum = cells[i][cell + j];
            for (int c = 0; c < count; c++) sum += own[c] * b[query.first_key + j][at + c];
            cells[i][cell + j] = sum;
        }
    });
}

// a[i] += scale Σj cells[i, j] b[j]
inline void add_to_queries(const Pairs& pairs, int heads, int size, float scale, Matrix a, Matrix b,
                           Matrix cells) {
    each_run(pairs, heads, size, [=](int i, Slots::Slot query, int cell, int at, auto count) {
        vec sum[count()] = {};
        for (int j = 0; j < query.keys; j++)
            for (int c = 0; c < count; c++) sum[c] += cells[i][cell + j] * b[query.first_key + j][at + c];
        for (int c = 0; c < count; c++) a[i][at + c] += scale * sum[c];
    });
}

// b[j] += scale Σi cells[i, j] a[i]
inline void add_to_keys(const Pairs& pairs, int heads, int size, float scale, Matrix a, Matrix b,
                        Matrix cells) {
    each_run(pairs, heads, size, [=](int i, Slots::Slot query, int cell, int at, auto count) {
        vec own[count()];
        for (int c = 0; c < count; c++) own[c] = scale * a[i][at + c];
        for (int j = 0; j < query.keys; j++) {
            const vec weight = cells[i][cell + j];
            for (int c = 0; c < count; c++) b[query.first_key + j][at + c] += weight * own[c];
        }
    });
}

// q·k / sqrt(size), for each head
inline Tensor& inner_products(Tape& tape, const Pairs& pairs, Tensor& q, Tensor& k, int heads,
                              int size) {
    Tensor& y = pairs.tensor(tape, heads);
    const Matrix a = q.value, b = k.value, out = y.value;
    const float scale = 1 / std::sqrt(float(size));
    add_dots(pairs, heads, size, scale, a, b, out);
    tape.on_backward([=, &tape, &q, &k, &y] {
        add_to_queries(pairs, heads, size, scale, tape.gradient(q), b, y.gradient);
        add_to_keys(pairs, heads, size, scale, a, tape.gradient(k), y.gradient);
    });
    return y;
}

// Overwrites x with its softmax over the keys that hold a word.
inline Tensor& softmax(Tape& tape, const Pairs& pairs, Tensor& x, const Slots& keys, int heads) {
    Tensor& y = tape.tensor(x.value);
    const Matrix out = y.value, present = tape.matrix(1, keys.rows.size());
    for (int cell = 0; cell < present.columns; cell++) present.data[cell] = keys.rows[cell] >= 0;
    for (int i = 0; i < out.rows; i++)
        for (int head = 0, count = pairs.queries[i].keys; head < heads; head++) {
            const vec* there = present[0] + pairs.queries[i].first_key;
            vec *p = out[i] + head * pairs.span, top = p[count - 1], sum = splat(1e-30f);
            for (int j = 0; j < count; j++) top = there[j] > 0 ? larger(top, p[j]) : top;
            for (int j = 0; j < count; j++) sum += p[j] = there[j] * exponential(p[j] - top);
            sum = 1.f / sum;
            for (int j = 0; j < count; j++) p[j] *= sum;
        }
    tape.on_backward([=, &x, &y] {
        const Matrix dx = x.gradient = y.gradient;
        for (int i = 0; i < out.rows; i++)
            for (int head = 0, count = pairs.queries[i].keys; head < heads; head++) {
                vec *p = out[i] + head * pairs.span, *d = dx[i] + head * pairs.span;
                const vec mean = dot(p, d, count);
                for (int j = 0; j < count; j++) d[j] = p[j] * (d[j] - mean);
            }
    });
    return y;
}

// Returns the attention-weighted sum of the values, for each of the first `heads` heads.
inline Tensor& mix(Tape& tape, const Pairs& pairs, Tensor& weights, Tensor& values, int heads,
                   int size) {
    Tensor& y = tape.tensor(tape.zeros(pairs.queries.size(), values.value.columns));
    const Matrix w = weights.value, in = values.value, out = y.value;
    add_to_queries(pairs, heads, size, 1, out, in, w);
    tape.on_backward([=, &tape, &weights, &values, &y] {
        add_dots(pairs, heads, size, 1, y.gradient, in, tape.gradient(weights));
        add_to_keys(pairs, heads, size, 1, y.gradient, tape.gradient(values), w);
    });
    return y;
}
