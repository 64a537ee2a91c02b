// Two contenders in turns, on a scripted device.
#include <gtest/gtest.h>

#include "measure/trial.h"
#include "tests/support/scripted_source.h"
#include "verdict/statistics.h"

namespace wavegate {
namespace {

using testing::Moment;
using testing::numbered_case;
using testing::scripted_device;
using testing::ScriptedSource;

const TurnPlan sixteen_sweeps{16, 16};

std::vector<Comparison> compare_in_turns(ScriptedSource& head, ScriptedSource& base, int cases, size_t devices = 1) {
    Trial trial{.sources = {&head, &base}, .devices = std::vector(devices, scripted_device())};
    for (int m = 1; m <= cases; ++m)
        trial.comparisons.push_back({numbered_case(m), {0, "plain"}, Contender{1, "plain"}, 0, {.limit = 0.01}});
    Progress silent;
    return run_trial(std::move(trial), silent).comparisons;
}

TEST(Round, AlternatesInRandomOrderWithOneLaunchCount) {
    ScriptedSource source;
    std::string order;
    source.time_ns = [&](const Moment& now) {
        if (!is_control(now.id) && now.turn >= 0) order += now.config;
        return now.config == "a" ? 10'000 : 15'000;
    };
    const auto results = Round({&source}, scripted_device(), 1)
                             .time(numbered_case(1), std::vector<Contender>{{0, "a"}, {0, "b"}}, sixteen_sweeps);
    std::set<std::string> pairs;
    for (size_t i = 0; i < order.size(); i += 2) pairs.insert(order.substr(i, 2));
    EXPECT_EQ(pairs, (std::set<std::string>{"ab", "ba"}));
    EXPECT_EQ(results[0].launches, 20);
    EXPECT_EQ(results[1].launches, 20);
}

TEST(Round, SwapsWhichProcessStartsFirst) {
    ScriptedSource one;
    ScriptedSource two;
    std::string warmed;  // the first to start runs the warm-up
    for (ScriptedSource* source : {&one, &two}) {
        source->time_ns = [&, letter = source == &one ? '1' : '2'](const Moment& now) {
            if (is_control(now.id) && now.turn < 0) warmed += letter;
            return 1e5;
        };
    }
    for (const int number : {0, 1, 2})
        Round({&one, &two}, scripted_device(), number).time(numbered_case(1), std::vector<Contender>{{}}, {});
    EXPECT_EQ(warmed, "212");
}

TEST(Round, WaitsOutADeviceThatStartsSlowly) {
    ScriptedSource source;
    source.time_ns = [](const Moment& now) {
        return (now.config == "quick" ? 95'000 : 100'000) * (now.age_ns < 150e6 ? 1.28 : 1);
    };
    for (const auto& contenders :
         {std::vector<Contender>{{0, "quick"}, {0, "plain"}}, std::vector<Contender>{{0, "plain"}, {0, "quick"}}}) {
        const auto results = Round({&source}, scripted_device(), 1).time(numbered_case(1), contenders, sixteen_sweeps);
        for (size_t i = 0; i < 2; ++i)
            EXPECT_EQ(process_time(results[i].samples), contenders[i].config == "quick" ? 95'000 : 100'000);
    }
}

TEST(Round, StartsTheOthersAgainAfterACrash) {
    ScriptedSource source;
    source.time_ns = [](const Moment& now) {
        if (now.config == "bad" && now.turn == 3) throw ContenderFailed({Verdict::Crashed, "boom", "", true});
        return now.process == 0 ? 1e5 : 2e5;
    };
    const auto results = Round({&source}, scripted_device(), 1)
                             .time(numbered_case(1), std::vector<Contender>{{0, "good"}, {0, "bad"}}, sixteen_sweeps);
    EXPECT_EQ(results[0].samples, std::vector<double>(16, 2e5));
    EXPECT_EQ(results[1].failure->reason, "boom");
}

TEST(InTurns, ABiasOfOnePairOfProcessesRaisesNoAlarm) {
    ScriptedSource head;
    ScriptedSource base;
    head.time_ns = [](const Moment& now) { return now.process == 0 ? 103'800 : 100'000; };
    const Measurement result = compare_in_turns(head, base, 1).front().result;
    EXPECT_EQ(result.verdict, Verdict::Same);
    EXPECT_EQ(result.samples.size(), 4) << "the screening sample is discarded, and four rounds settle it";
    EXPECT_NEAR(*result.change, 0, 1e-9);
}

TEST(InTurns, StraysThatCrowdTheFirstRoundsAreNoChange) {
    // Process 0 makes it a suspect. Round n is process n + 1.
    for (const std::set<int>& strays :
         {std::set{0, 2, 4}, std::set{0, 2, 4, 6}, std::set{0, 2, 4, 5}, std::set{0, 3, 5, 6}}) {
        for (const bool on_head : {true, false}) {
            ScriptedSource steady;
            ScriptedSource straying;
            straying.time_ns = [&](const Moment& now) { return strays.contains(now.process) ? 135'000 : 100'000; };
            const auto results =
                on_head ? compare_in_turns(straying, steady, 1) : compare_in_turns(steady, straying, 1);
            EXPECT_EQ(results.front().result.verdict, Verdict::Same) << strays.size() << on_head;
        }
    }
}

TEST(InTurns, ASecondScreeningOverrulesNothingThatTheFirstSaw) {
    const auto judge = [](std::function<double(const Moment&)> of_head, std::function<double(const Moment&)> of_base) {
        ScriptedSource head;
        ScriptedSource base;
        head.time_ns = std::move(of_head);
        base.time_ns = std::move(of_base);
        return compare_in_turns(head, base, 1).front().result;
    };
    const auto steady = [](const Moment&) { return 100'000; };
    // The base is as slow as the head in the two rounds after screening.
    const Measurement hidden = judge([](const Moment&) { return 102'000; },
                                     [](const Moment& now) { return now.process / 2 == 1 ? 102'000 : 100'000; });
    EXPECT_GT(hidden.samples.size(), 2);
    EXPECT_GT(hidden.could_miss, 0.02);
    const Measurement stalled = judge(
        [](const Moment& now) { return now.process != 2 && now.process != 3 && now.turn == 2 ? 1e6 : 1e5; }, steady);
    EXPECT_EQ(stalled.verdict, Verdict::Slower);
}

TEST(InTurns, TwoPercentIsFoundInNoiseAndOnlyWhereItIs) {
    ScriptedSource head;
    ScriptedSource base;
    base.seed = 2;
    head.noise_within = base.noise_within = 0.003;
    head.noise_between = base.noise_between = 0.002;
    head.time_ns = [](const Moment& now) { return now.id == numbered_case(7).id ? 102'000 : 100'000; };
    for (const Comparison& comparison : compare_in_turns(head, base, 40, 2)) {
        EXPECT_EQ(comparison.result.verdict,
                  comparison.task.id == numbered_case(7).id ? Verdict::Slower : Verdict::Same);
        EXPECT_GE(comparison.result.could_miss, 0.01);
    }
}

TEST(InTurns, TheNoiseOfTurnsSeldomCostsAFewCasesMoreRounds) {
    int only_screened = 0;
    for (unsigned seed = 0; seed < 50; ++seed) {
        ScriptedSource head;
        ScriptedSource base;
        head.seed = 2 * seed;
        base.seed = (2 * seed) + 1;
        head.noise_within = base.noise_within = 0.006;
        compare_in_turns(head, base, 12);
        only_screened += head.processes == 2 ? 1 : 0;
    }
    EXPECT_GE(only_screened, 50);
}

// Cases up to `changed` take `factor` times as long on the head.
std::vector<Comparison> compare_with_change(int cases, int changed, double factor,
                                            const std::optional<Waiver>& waiver = {}) {
    ScriptedSource head;
    ScriptedSource base;
    base.seed = 2;
    head.noise_between = base.noise_between = 0.002;
    Trial trial{.sources = {&head, &base}, .devices = {scripted_device()}};
    std::set<std::string> ids;
    for (int m = 1; m <= cases; ++m) {
        trial.comparisons.push_back({numbered_case(m), {0, "plain"}, Contender{1, "plain"}, 0, {.limit = 0.01}});
        trial.comparisons.back().result.waiver = waiver;
        if (m <= changed) ids.insert(numbered_case(m).id);
    }
    head.time_ns = [&](const Moment& now) { return ids.contains(now.id) ? 100'000 * factor : 100'000; };
    Progress silent;
    return run_trial(std::move(trial), silent).comparisons;
}

double mean_rounds(std::span<const Comparison> comparisons) {
    std::vector<double> rounds;
    for (const Comparison& one : comparisons) rounds.push_back(static_cast<double>(one.result.samples.size()));
    return mean(rounds);
}

TEST(InTurns, ManyChangesAreProvedInFewRoundsAndDrawInNoOtherCase) {
    for (const auto& [factor, verdict] : {std::pair{1.02, Verdict::Slower}, std::pair{0.98, Verdict::Faster}}) {
        const std::vector<Comparison> results = compare_with_change(300, 200, factor);
        for (size_t i = 0; i < results.size(); ++i)
            EXPECT_EQ(results[i].result.verdict, i < 200 ? verdict : Verdict::Same) << i;
        EXPECT_LT(mean_rounds(std::span(results).first(200)), 6);
    }
}

TEST(InTurns, WaivedSlowdownsMakeNoOtherEasierToProve) {
    const std::vector<Comparison> results = compare_with_change(300, 200, 1.02, Waiver{});
    EXPECT_GT(mean_rounds(std::span(results).first(200)), 8);
}

// As on an H200, where the side that allocates first runs some memory-bound cases 2.8 % faster.
class GoingFirstHelps : public ::testing::Test {
protected:
    Measurement judge(double slowdown) {
        base_.seed = 2;
        for (ScriptedSource* side : {&head_, &base_}) {
            side->noise_within = 0.003;
            side->noise_between = 0.001;
            side->time_ns = [this, side, slowdown](const Moment& now) {
                if (now.id != numbered_case(1).id) return 100'000.0;
                const bool went_first = first_.try_emplace(now.process, side).first->second == side;
                return 100'000 * (side == &head_ ? 1 + slowdown : 1) * (went_first ? 0.972 : 1);
            };
        }
        return compare_in_turns(head_, base_, 300).front().result;
    }

private:
    ScriptedSource head_, base_;
    std::map<int, const ScriptedSource*> first_;
};

TEST_F(GoingFirstHelps, AnUnchangedCaseIsTheSameAfterASecondScreening) {
    const Measurement result = judge(0);
    EXPECT_EQ(result.verdict, Verdict::Same);
    EXPECT_NEAR(*result.change, 0, 0.003);
    EXPECT_LT(result.interval->high, 0.01);
    EXPECT_EQ(result.samples.size(), 2);
}

TEST_F(GoingFirstHelps, TwoPercentIsStillProved) {
    const Measurement result = judge(0.02);
    EXPECT_EQ(result.verdict, Verdict::Slower);
    EXPECT_NEAR(*result.change, 0.02, 0.003);
}

TEST_F(GoingFirstHelps, ScreeningDoesNotClearASlowdownOfTheSameSize) {
    EXPECT_EQ(judge(0.029).verdict, Verdict::Slower);
}

// As on an H200, where each turn of some kernels falls on one of two speeds, 10 % apart.
Measurement judge_with_two_speeds(unsigned seed, double slow_share_of_head, double slowdown) {
    ScriptedSource head;
    ScriptedSource base;
    std::mt19937 random(seed);
    const auto script = [&](double slow_share, double factor) {
        return [&random, slow_share, factor](const Moment& now) {
            if (now.id != numbered_case(1).id) return 100'000.0;
            return factor * (std::bernoulli_distribution(slow_share)(random) ? 31'000 : 28'200);
        };
    };
    head.time_ns = script(slow_share_of_head, 1 + slowdown);
    base.time_ns = script(0.45, 1);
    return compare_in_turns(head, base, 20).front().result;
}

TEST(TwoSpeeds, AnUnchangedKernelIsTheSameAfterFewRounds) {
    size_t rounds = 0;
    for (unsigned seed = 0; seed < 20; ++seed) {
        const Measurement result = judge_with_two_speeds(seed, 0.45, 0);
        EXPECT_EQ(result.verdict, Verdict::Same) << seed;
        EXPECT_LE(result.samples.size(), 16) << seed;
        rounds += result.samples.size();
    }
    EXPECT_LE(rounds, 20 * 3);
}

TEST(TwoSpeeds, TwoPercentIsProved) {
    EXPECT_EQ(judge_with_two_speeds(1, 0.45, 0.02).verdict, Verdict::Slower);
}

TEST(TwoSpeeds, TheSlowOneComingMoreOftenIsASlowdownOfThatSize) {
    const Measurement result = judge_with_two_speeds(1, 0.75, 0);
    EXPECT_EQ(result.verdict, Verdict::Slower);
    EXPECT_NEAR(*result.change, 0.029, 0.006);
}

TEST(TwoSpeeds, ScreeningDoesNotClearACaseOnTurnsThatOnlyHappenToAgree) {
    ScriptedSource head;
    ScriptedSource base;
    // The means are equal and most pairs of turns are too, but the ratio's error is 0.8 %.
    head.time_ns = [](const Moment& now) { return now.turn % 5 == 1 ? 31'500 : 28'000; };
    base.time_ns = [](const Moment& now) { return now.turn % 5 == 3 ? 31'500 : 28'000; };
    compare_in_turns(head, base, 1);
    EXPECT_GT(head.processes, 2);
}

TEST(Round, GivesMoreTurnsOnlyToANoisyCaseAndAtMostEightTimesAsMany) {
    const auto turns_with = [](double noise) {
        ScriptedSource source;
        source.noise_within = noise;
        const TurnPlan plan{
            .most_cycles = 16, .seconds = 1, .error_in_limits = 0.2, .most_seconds = 8, .limit = {0.01}};
        Round round({&source}, scripted_device(), 1);
        return round.time(numbered_case(1), std::vector<Contender>{{}}, plan).front().samples.size();
    };
    EXPECT_EQ(turns_with(0.003), 16);
    EXPECT_NEAR(turns_with(0.015), 56, 25);
    EXPECT_EQ(turns_with(0.05), 128);
}

TEST(InTurns, AFailureOfTheRivalIsMarkedAsItsOwn) {
    ScriptedSource head;
    ScriptedSource base;
    base.build_failure = [](const BuildJob&) { return Failure{Verdict::Crashed, "does not compile"}; };
    EXPECT_TRUE(compare_in_turns(head, base, 1).front().rival_failed);
    EXPECT_FALSE(compare_in_turns(base, head, 1).front().rival_failed);
}

}  // namespace
}  // namespace wavegate
