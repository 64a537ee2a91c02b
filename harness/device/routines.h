// The harness's own kernels: inputs, reference, comparison, eviction and controls. Each is a function of one item,
// with no header, shared memory or atomics, so that the same text runs on every GPU and in a loop on the CPU.
#ifndef WAVEGATE_ROUTINES_H
#define WAVEGATE_ROUTINES_H

#if defined(__CUDACC__)
#define ROUTINE __device__ inline
#define ROUTINE_EXP2 exp2f
#define ROUTINE_SQRT sqrtf
#else
#if defined(__HIP__)
#define ROUTINE __attribute__((device, always_inline)) inline
#else
#define ROUTINE __attribute__((always_inline)) inline
#endif
#define ROUTINE_EXP2 __builtin_exp2f
#define ROUTINE_SQRT __builtin_sqrtf
#endif

#define FOR_EACH_ROUTINE(X) X(Fill) X(Replicate) X(Gather) X(Multiply) X(Softmax) X(Compare) X(Read) X(Arithmetic)

namespace wavegate::routines {

using Index = long long;
using Bits = unsigned;

enum class Type : int { F32, F16, Bf16, Fp8Ocp, Fp8Fnuz, I8, I32 };

struct alignas(16) Word {
    Bits part[4];
};

ROUTINE float as_float(Bits bits) {
    return __builtin_bit_cast(float, bits);
}
ROUTINE Bits as_bits(float value) {
    return __builtin_bit_cast(Bits, value);
}
ROUTINE float magnitude(float value) {
    return value < 0 ? -value : value;
}
ROUTINE Index smaller(Index a, Index b) {
    return a < b ? a : b;
}
ROUTINE Index larger(Index a, Index b) {
    return a > b ? a : b;
}

struct Elements {
    void* data;
    Type type;

    ROUTINE int bytes() const {
        if (type == Type::F32 || type == Type::I32) return 4;
        return type == Type::F16 || type == Type::Bf16 ? 2 : 1;
    }

    ROUTINE Bits raw(Index at) const {
        if (bytes() == 4) return static_cast<const Bits*>(data)[at];
        return bytes() == 2 ? static_cast<const unsigned short*>(data)[at]
                            : static_cast<const unsigned char*>(data)[at];
    }

    ROUTINE void set_raw(Index at, Bits bits) const {
        if (bytes() == 4) static_cast<Bits*>(data)[at] = bits;
        if (bytes() == 2) static_cast<unsigned short*>(data)[at] = static_cast<unsigned short>(bits);
        if (bytes() == 1) static_cast<unsigned char*>(data)[at] = static_cast<unsigned char>(bits);
    }

    // The bits of the element as an f32, or as an i32 if it is an integer.
    ROUTINE Bits widened(Index at) const {
        const Bits bits = raw(at);
        if (type == Type::I8) return (bits ^ 0x80U) - 0x80U;
        if (type == Type::Bf16) return bits << 16U;
        if (type == Type::F16) {
            const Bits sign = (bits & 0x8000U) << 16U;
            const Bits rest = bits & 0x7fffU;
            if (rest < 0x400U) return sign | as_bits(static_cast<float>(rest) * 0x1p-24F);
            return sign | ((rest << 13U) + (rest >= 0x7c00U ? 0x70000000U : 0x38000000U));
        }
        if (bytes() == 4) return bits;
        // Fill makes only normal fp8 numbers, and no output is fp8.
        return ((bits & 0x80U) << 24U) | (((bits & 0x7fU) << 20U) + ((type == Type::Fp8Ocp ? 120U : 119U) << 23U));
    }
};

// 32-bit values, by batch, by an index that comes in tiles of eight, and by depth (the index that a product sums over).
inline constexpr int tile = 8;
struct Panel {
    Bits* data;
    Index batch_stride, tile_stride, depth_stride;

    ROUTINE Bits* at(Index batch, Index index, Index depth) const {
        return data + (batch * batch_stride) + (index / tile * tile_stride) + (depth * depth_stride) + (index % tile);
    }
};

// Seeded random values in (-scale, scale); any value for i8. One item per element.
struct Fill {
    Elements target;
    unsigned long long seed;
    float scale;

    ROUTINE void operator()(Index item) const {
        unsigned long long mixed = (seed + item) * 0x9e3779b97f4a7c15ULL;
        mixed = (mixed ^ (mixed >> 32U)) * 0xd6e8feb86659fd93ULL;
        mixed = (mixed ^ (mixed >> 32U)) * 0xd6e8feb86659fd93ULL;
        const auto random = static_cast<Bits>(mixed >> 40U);
        const Bits value = as_bits(((static_cast<float>(random) * 0x1p-23F) - 1) * scale);
        const Bits size = value & 0x7fffffffU;
        Bits bits = value;
        if (target.type == Type::Bf16) bits = value >> 16U;
        if (target.type == Type::F16)
            bits = size < 0x38800000U ? 0 : ((value >> 31U) << 15U) | ((size - 0x38000000U) >> 13U);
        if (target.type == Type::I8 || target.type == Type::I32) bits = (random % 255U) - 127U;
        // A sign, a mantissa and one of the four exponents under 1.
        if (target.type == Type::Fp8Ocp) bits = (random & 0x9fU) + (3U << 3U);
        if (target.type == Type::Fp8Fnuz) bits = (random & 0x9fU) + (4U << 3U);
        target.set_raw(item, bits);
    }
};

// Repeats the first copy of a rotating buffer. One item per word of a copy.
struct Replicate {
    Word* data;
    Index pitch, copies;

    ROUTINE void operator()(Index item) const {
        const Word word = data[item];
        for (Index copy = 1; copy < copies; ++copy) data[(copy * pitch) + item] = word;
    }
};

// Widens an operand into a panel, padding the last tile with zeros. One item per batch, depth and tile.
struct Gather {
    Elements source;
    Index offset, batch_stride, index_stride, depth_stride;
    Index count, depth;
    Panel target;

    ROUTINE void operator()(Index item) const {
        const Index tiles = (count + tile - 1) / tile;
        const Index first = item % tiles * tile;
        const Index level = item / tiles % depth;
        const Index batch = item / tiles / depth;
        const Index start = offset + (batch * batch_stride) + (level * depth_stride);
        Bits* values = target.at(batch, first, level);
        for (int i = 0; i < tile; ++i)
            values[i] = first + i < count ? source.widened(start + ((first + i) * index_stride)) : 0;
    }
};

// product(batch, j, i) = the sum over depth of left(batch, i, depth) * right(batch, j, depth).
// One item per 8 x 8 tile, in squares of 16 x 16 tiles so that neighbours share what they read.
struct Multiply {
    static constexpr Index square = 16;
    Panel left, right, product;
    Index rows, columns, depth;
    bool integer;

    ROUTINE void operator()(Index item) const {
        constexpr Index side = square * tile;
        const Index across = (columns + side - 1) / side;
        const Index down = (rows + side - 1) / side;
        const Index group = item / (square * square);
        const Index j = (group % across * side) + (item % square * tile);
        const Index i = (group / across % down * side) + (item / square % square * tile);
        if (i >= rows || j >= columns) return;
        if (integer) {
            sum_tile<Bits>(group / across / down, i, j);
        } else {
            sum_tile<float>(group / across / down, i, j);
        }
    }

    template <typename Number>
    ROUTINE void sum_tile(Index batch, Index i, Index j) const {
        struct alignas(16) Row {
            Number value[tile];
        };
        Row sums[tile] = {};
        const Bits* a = left.at(batch, i, 0);
        const Bits* b = right.at(batch, j, 0);
#if defined(__CUDACC__)
#pragma unroll 2  // hides the loads; more would need so many registers that only one block fits
#endif
        for (Index level = 0; level < depth; ++level, a += left.depth_stride, b += right.depth_stride) {
            const Row from_left = *reinterpret_cast<const Row*>(a);
            const Row from_right = *reinterpret_cast<const Row*>(b);
            for (int row = 0; row < tile; ++row) {
                for (int column = 0; column < tile; ++column) {
                    sums[row].value[column] += from_left.value[row] * from_right.value[column];
                }
            }
        }
        for (int row = 0; row < tile; ++row) *reinterpret_cast<Row*>(product.at(batch, j, i + row)) = sums[row];
    }
};

// What turns one row's sums into its expected values, and how far a result may stray from them.
struct RowScale {
    float factor, spread;
};

// Turns each row of scores into weights, in place and not yet normalised. One item per batch and row.
struct Softmax {
    Panel scores;
    RowScale* scales;  // the first row's
    Index scales_per_batch, rows, first_row;
    Index seq_q, seq_k, first_key, last_key, diagonal, window;
    bool causal;
    float log2_scale;

    ROUTINE void operator()(Index item) const {
        const Index query = (first_row + (item % rows)) % seq_q;
        const Index first = window > 0 ? larger(first_key, query + diagonal - window + 1) : first_key;
        const Index last = causal ? smaller(last_key, query + diagonal) : last_key;
        Bits* row = scores.at(item / rows, item % rows, 0);
        const Index step = scores.depth_stride;
        float peak = -3e38F;
        for (Index key = first; key <= last; ++key)
            peak = as_float(row[key * step]) > peak ? as_float(row[key * step]) : peak;
        float total = 0;
        float squares = 0;
        for (Index start = 0; start < seq_k; start += tile) {
            // Reading a few before writing any lets a GPU overlap the loads.
            float read[tile];
            for (int i = 0; i < tile; ++i)
                read[i] = start + i >= first && start + i <= last ? as_float(row[(start + i) * step]) : -3e38F;
            for (int i = 0; i < tile && start + i < seq_k; ++i) {
                const float weight = read[i] > -3e38F ? ROUTINE_EXP2((read[i] - peak) * log2_scale) : 0;
                row[(start + i) * step] = as_bits(weight);
                total += weight;
                squares += weight * weight;
            }
        }
        scales[(item / rows * scales_per_batch) + (item % rows)] =
            total > 0 ? RowScale{1 / total, ROUTINE_SQRT(squares) / total} : RowScale{0, 0};
    }
};

struct Mismatch {
    Index count, index;  // of the worst; it may lie outside the tensor
    float excess, got, expected;
};

// Checks every element, and that the gaps and guards still hold their poison. Each item reports its own worst.
struct Compare {
    static constexpr Index run = 8;
    Elements output, addend;
    Index batch, rows, columns, row_stride, batch_stride, guard, items;
    Panel sums;
    const RowScale* scales;  // null for a GEMM
    float alpha, beta, relative, absolute;
    Mismatch* mismatches;

    ROUTINE void operator()(Index item) const {
        const Index end = ((batch - 1) * batch_stride) + ((rows - 1) * row_stride) + columns + guard;
        Mismatch worst{};
        for (Index start = (item * run) - guard; start < end; start += items * run) {
            for (Index at = start; at < smaller(start + run, end); ++at) {
                const Mismatch found = check(at);
                const Index count = worst.count + found.count;
                if (found.excess > worst.excess) worst = found;
                worst.count = count;
            }
        }
        mismatches[item] = worst;
    }

    ROUTINE Mismatch check(Index at) const {
        const Index matrix = at / batch_stride;
        const Index row = (at - (matrix * batch_stride)) / row_stride;
        const Index column = at - (matrix * batch_stride) - (row * row_stride);
        if (at < 0 || matrix >= batch || row >= rows || column >= columns) {
            const bool poisoned = output.raw(at) == ~0U >> (32U - (8U * output.bytes()));
            return poisoned ? Mismatch{} : Mismatch{1, at, 3.2e38F, 0, 0};
        }
        const Bits sum = *sums.at(matrix, column, row);
        const Bits extra = beta != 0 ? addend.widened(at) : 0;
        if (output.type == Type::I32) {
            const auto expected = static_cast<int>((static_cast<int>(alpha) * sum) + (static_cast<int>(beta) * extra));
            const auto got = static_cast<int>(output.raw(at));
            const auto error = static_cast<float>(Index{got} - expected);
            return got == expected
                       ? Mismatch{}
                       : Mismatch{1, at, magnitude(error), static_cast<float>(got), static_cast<float>(expected)};
        }
        const RowScale scale = scales ? scales[(matrix * rows) + row] : RowScale{alpha, 1};
        const float expected = (scale.factor * as_float(sum)) + (beta * as_float(extra));
        const float got = as_float(output.widened(at));
        const float excess = magnitude(got - expected) - ((relative * magnitude(expected)) + (absolute * scale.spread));
        if (excess <= 0) return {};
        return {1, at, excess < 3e38F ? excess : 3e38F, got, expected};  // NaN fails both tests
    }
};

// Reads memory and keeps nothing. It evicts the cache without dirtying it, and is the bandwidth control.
// Stored baselines depend on its speed: never change it.
struct Read {
    static constexpr Index words_per_item = 8;
    const Word* data;
    Index items;
    Bits* sink;

    ROUTINE void operator()(Index item) const {
        Bits sum = 0;
        for (Index i = 0; i < words_per_item; ++i) {
            const Word word = data[item + (i * items)];
            sum += (word.part[0] + word.part[1]) + (word.part[2] + word.part[3]);
        }
        if (sum == 1) *sink = sum;  // never, but the compiler cannot know
    }
};

// The arithmetic control. Stored baselines depend on its speed: never change it.
struct Arithmetic {
    float factor;
    Bits* sink;

    ROUTINE void operator()(Index item) const {
        float chains[tile];
        for (int i = 0; i < tile; ++i) chains[i] = static_cast<float>((item & 63) + i);
        for (int step = 0; step < 2048; ++step) {
            for (float& chain : chains) chain = (chain * factor) + 1;
        }
        float sum = 0;
        for (const float chain : chains) sum += chain;
        if (sum < 0) *sink = 1;  // never, but the compiler cannot know
    }
};

}  // namespace wavegate::routines

#endif
