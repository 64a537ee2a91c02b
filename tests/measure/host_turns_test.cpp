// How many pairs of host turns two rivals get, and what those are taken to show.
#include "measure/host_turns.h"

#include <gtest/gtest.h>

#include "verdict/judge.h"

namespace wavegate {
namespace {

HostTurns start_with(double head_ns, double base_ns, double kernel_ns = 1e5, int least_pairs = 1) {
    return {{.rough_ns = kernel_ns, .host_ns = head_ns},
            {.rough_ns = kernel_ns, .host_ns = base_ns},
            default_host_limit,
            least_pairs};
}

int pairs_until_done(HostTurns turns, double head_ns, double base_ns) {
    int pairs = 1;
    for (; turns.wants_more(); ++pairs) turns.add({head_ns, 1e6}, {base_ns, 1e6});
    return pairs;
}

TEST(HostTurns, GoOnOnlyWhileARiseIsInDoubt) {
    EXPECT_EQ(pairs_until_done(start_with(5000, 5000), 5000, 5000), 1) << "no slow wake-up hides 2 µs";
    EXPECT_EQ(pairs_until_done(start_with(50'000, 50'000), 50'000, 50'000), 3);
    EXPECT_EQ(pairs_until_done(start_with(63'000, 50'000), 63'000, 50'000), 24);
    EXPECT_EQ(pairs_until_done(start_with(100'000, 50'000), 100'000, 50'000), 6);
}

TEST(HostTurns, ALongKernelGetsMoreIfEitherSideLooksSlowOrItIsASuspect) {
    EXPECT_FALSE(start_with(50'000, 50'000, 2e6).wants_more());
    EXPECT_TRUE(start_with(50'000, 70'000, 2e6).wants_more());
    EXPECT_TRUE(start_with(70'000, 50'000, 2e6).wants_more());
    EXPECT_EQ(pairs_until_done(start_with(50'000, 50'000, 2e6, 8), 50'000, 50'000), 8);
}

TEST(HostTurns, NeitherAWanderingHostNorOneInterruptionIsARise) {
    HostTurns turns = start_with(50'000, 50'000);
    for (const double both : {95'000, 100'000, 90'000, 45'000, 120'000, 60'000}) turns.add({both, 0}, {both, 0});
    EXPECT_DOUBLE_EQ(turns.ratio(), 1);
    turns.add({5e6, 0}, {50'000, 0});
    EXPECT_LT(turns.ratio(), 1.05);
}

}  // namespace
}  // namespace wavegate
