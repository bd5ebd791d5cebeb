// compiled_engine.py calls these entry points. They take many steps at once, with loss and AdamW.

#include "bag_of_words.hpp"
#include "dual.hpp"
#include "gru.hpp"
#include "lstm.hpp"
#include "srn.hpp"

#if defined(__SSE__)
#include <xmmintrin.h>
// Denormal numbers are a hundred times slower, and too small to matter.
struct FlushDenormals {
    unsigned before = _mm_getcsr();
    FlushDenormals() { _mm_setcsr(before | 0x8040); }
    ~FlushDenormals() { _mm_setcsr(before); }
};
#else
struct FlushDenormals {};
#endif

enum Family { SRN, ELMAN, GRU, MGU, LSTM, ATTENTION, DUAL, BAG_OF_WORDS };  // as in layouts.py
enum Mode { EVALUATE, GRADIENT, TRAIN };

// Mirrors _Job in compiled_engine.py. Python owns every array.
struct Job {
    Settings settings;
    const int *shapes, *tokens, *lengths, *meanings;
    float *targets, *loss_weights, *waves, *weights, *gradients, *first_moments, *second_moments;
    int64_t size;
};

static Tensor& encode(Tape& tape, const Job& job, Weights& weights, const Batch& batch) {
    const Settings& s = job.settings;
    const int features = s.rotary ? s.width / s.heads : s.width;
    const Matrix waves{job.waves, s.longest, features, padded(features)};
    switch (s.family) {
        case SRN:
        case ELMAN: return srn(tape, s, weights, batch, s.family == ELMAN);
        case GRU: return gated_network(tape, s, weights, batch, gru_cell<2>);
        case MGU: return gated_network(tape, s, weights, batch, gru_cell<1>);
        case LSTM: return gated_network(tape, s, weights, batch, lstm_cell);
        case BAG_OF_WORDS: return bag_of_words(tape, s, weights, batch);
        case ATTENTION: return transformer(tape, s, weights, batch, waves, self_attention);
        default: return transformer(tape, s, weights, batch, waves, dual_attention);
    }
}

// Computes the loss of z = σ(x) against the target a, as Engine in engine.py defines it. The
// gradient for x is 2 (z - a) z (1 - z) for the squared error, and z - a for the cross-entropy,
// which is ln(1 + e^x) - a x.
static void compare(Tape& tape, const Job& job, const Batch& batch, const int* rows, Tensor& logits,
                    float* sums) {
    const Settings& settings = job.settings;
    const int outputs = settings.outputs, count = batch.order.size();
    const Matrix targets{job.targets, 0, outputs, padded(outputs)}, x = logits.value;
    const Matrix real = tape.matrix(2, outputs), d = tape.sole_gradient(logits);
    const Matrix z = settings.cross_entropy ? d : x;
    each(real, [&](int r, int v) { real[r][v] = within(v, r ? settings.units : outputs); });
    each(z, [=](int r, int v) { z[r][v] = sigmoid(x[r][v]); });
    const float radius = settings.radius;
    for (int s = 0; s < count; s++) {
        const int row = rows[batch.order[s]], words = settings.every_word ? batch.lengths[s] : 1;
        const float weight = job.loss_weights[row];
        const float scale = (settings.cross_entropy ? 1.f : 2.f) / outputs / count * weight;
        const vec* a = targets[job.meanings[row]];
        vec loss{}, overlap{}, mass{};
        for (int t = 0; t < words; t++) {
            const int r = batch.starts[t] + s;
            overlap = mass = vec{};
            for (int v = 0; v < z.vectors(); v++) {
                const vec out = z[r][v], off = out - a[v], truth = out * real[1][v];
                const vec counts = larger(off, -off) < radius ? vec{} : real[0][v], error = off * counts;
                overlap += truth * a[v], mass += truth;
                if (settings.cross_entropy)
                    loss += counts * (softplus(x[r][v]) - a[v] * x[r][v]), d[r][v] = scale * error;
                else
                    loss += error * error, d[r][v] = scale * error * out * (1.f - out);
            }
        }
        float* own = sums + 3 * batch.order[s];
        own[0] = weight * (total(loss) / outputs), own[1] = total(overlap), own[2] = total(mass);
    }
}

// Four partial sums are kept, so that an addition need not wait for the previous one.
static vec sum_of_squares(const vec* x, int size) {
    vec parts[4] = {};
    in_runs<4>(size, [&](int first, auto count) {
        for (int i = 0; i < count; i++) parts[i] += x[first + i] * x[first + i];
    });
    return parts[0] + parts[1] + parts[2] + parts[3];
}

// Clips the gradient's norm, takes torch's AdamW step, and clears the gradient.
static void update(const Job& job, double rate, int64_t step) {
    float *__restrict w = job.weights, *__restrict g = job.gradients;
    float *__restrict m = job.first_moments, *__restrict v = job.second_moments;
    const long size = job.size;
    const float norm = std::sqrt(total(sum_of_squares((vec*)g, size / LANES)));
    const float clip = std::min(1.f, job.settings.clip_norm / (norm + 1e-6f));
    const float decay = 1 - rate * job.settings.weight_decay, stride = rate / (1 - std::pow(0.9, step));
    const float correction = 1 / std::sqrt(1 - std::pow(0.999, step));
    for (long i = 0; i < size; i++) {
        const float clipped = clip * g[i];
        m[i] += 0.1f * (clipped - m[i]);
        v[i] = 0.999f * v[i] + 0.001f * clipped * clipped;
        w[i] = decay * w[i] - stride * m[i] / (std::sqrt(v[i]) * correction + 1e-8f);
        g[i] = 0;
    }
}

static thread_local Tape tape;

extern "C" int lanes() { return LANES; }

// Dropout depends only on `seed` and the step's number, so a resumed run has no stream to restore.
extern "C" void run(const Job* job, int mode, const int* rows, int count, int batch_size,
                    const double* rates, int64_t steps_done, uint64_t seed, float* sums) {
    [[maybe_unused]] FlushDenormals flush;
    for (int first = 0; first < count; first += batch_size) {
        Batch batch(rows + first, std::min(batch_size, count - first), job->tokens, job->lengths,
                    job->settings.longest);
        const bool learning = mode != EVALUATE;
        const bool attends = job->settings.family == ATTENTION || job->settings.family == DUAL;
        if (!learning && !attends && !job->settings.every_word) batch.share_prefixes(tape);
        tape.reset(learning, learning ? job->settings.dropout : 0,
                   seed + uint64_t(++steps_done) * 0xD1342543DE82EF95);
        Weights weights{tape, job->weights, job->gradients, job->shapes};
        Tensor& logits = weights.affine(encode(tape, *job, weights, batch));
        compare(tape, *job, batch, rows + first, logits, sums + 3 * first);
        tape.backward();
        if (mode == TRAIN) update(*job, *rates++, steps_done);
    }
}

// The tests call this to check dropout alone. It overwrites `values` with the output, and
// `gradients` with the gradient of the input.
extern "C" void apply_dropout(float* values, float* gradients, int rows, int columns, float rate,
                              uint64_t seed) {
    tape.reset(true, rate, seed);
    Tensor &x = tape.tensor({values, rows, columns, padded(columns)}), &y = dropout(tape, x);
    y.gradient = {gradients, rows, columns, padded(columns)};
    tape.backward();
    each(x.value, [&](int r, int v) { x.value[r][v] = y.value[r][v]; });
}

extern "C" double operations_done() { return operations; }

// The benchmark calls this to time the matrix products alone.
extern "C" void repeat_product(int rows, int depth, int columns, int times) {
    tape.reset(false, 0, 0);
    const Matrix a = tape.zeros(rows, depth), b = tape.zeros(depth, columns);
    const Matrix c = tape.zeros(rows, columns);
    for (int i = 0; i < times; i++) multiply(plain(a), b, c);
}
