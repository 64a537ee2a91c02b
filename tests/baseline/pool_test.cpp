// The nightly on a pool of cards: builds in turns for the code, and stored timings for the environment.
#include <fmt/format.h>

#include "tests/baseline/pool.h"

namespace wavegate::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

TEST_F(Pool, AHundredCardsThatDifferByFivePercentAreGreen) {
    card_spread = 0.05;
    ASSERT_EQ(refresh(), ExitCode::Passed);
    for (int card = 1; card <= 100; ++card) {
        use_card(card);
        if (card > 70) commit();
        ASSERT_EQ(night(), ExitCode::Passed) << card << ": " << headline_text();
        EXPECT_EQ(summarise(run).counts[Verdict::Same], size_t{case_count});
    }
}

TEST_F(Pool, ShowsACardsDifferenceAsTheCardsAndTakesNoTurnsForTheSameCode) {
    refresh();
    use_card(1);
    node_factor = [&](const std::string& id) { return id == first ? 1.046 : 1.0; };
    EXPECT_EQ(night(), ExitCode::Passed);
    EXPECT_EQ(result().cause, Causes{Cause::Card});
    EXPECT_NEAR(*result().drift, 0.046, 0.004);
    EXPECT_TRUE(result().baseline_samples.empty());
    EXPECT_THAT(run.notes, Contains(HasSubstr("another card's")));

    use_card(0);
    EXPECT_EQ(night(), ExitCode::Slower);
}

TEST_F(Pool, TwoPercentIsRedOnACardThatIsFourPercentFaster) {
    refresh();
    use_card(1);
    node_factor = [](const std::string&) { return 0.96; };
    commit(1.02);
    EXPECT_EQ(night(), ExitCode::Slower);
    EXPECT_EQ(summarise(run).counts[Verdict::Slower], 1U);
    EXPECT_EQ(result().cause, Causes{Cause::Code});
    EXPECT_NEAR(*result().change, 0.02, 0.002);
    EXPECT_NEAR(*result().drift, -0.04, 0.004);
    EXPECT_THAT(headline_text(), HasSubstr("limit 1 %"));
}

TEST_F(Pool, ALargeOrBroadDifferenceOnAnotherCardIsANodeFault) {
    refresh();
    use_card(1);
    node_factor = [&](const std::string& id) { return id == first ? 1.4 : 1.0; };
    EXPECT_EQ(night(), ExitCode::NodeFault);
    EXPECT_EQ(result().verdict, Verdict::Same);
    node_factor = [](const std::string& id) { return is_control(id) ? 1.0 : 1.1; };
    EXPECT_EQ(night(), ExitCode::NodeFault);
    EXPECT_THAT(run.node_fault, HasSubstr("the whole matrix"));
    node_factor = [](const std::string& id) { return is_control(id) ? 1.2 : 1.0; };
    EXPECT_EQ(night(), ExitCode::NodeFault);
}

TEST_F(Pool, ADriverThatCostsTenPercentIsRedOnAnyCardAndAHarmlessOneIsNot) {
    card_spread = 0.02;
    refresh();
    environment()["driver"] = "7.0";
    for (int card = 0; card < 8; ++card) {
        use_card(card);
        if (card == 4) commit();
        node_factor = [](const std::string& id) { return is_control(id) ? 1.0 : 1.1; };
        EXPECT_EQ(night(), ExitCode::Slower) << card;
        EXPECT_EQ(result().cause, Causes{Cause::Environment}) << card;
        EXPECT_THAT(result().differences, Contains("driver 6.2 → 7.0"));
        node_factor = [](const std::string&) { return 1.0; };
        EXPECT_EQ(night(), ExitCode::Passed) << card << ": " << headline_text();
    }
}

TEST_F(Pool, ACardsOwnEarlierTimingShowsASmallerLossOfNewSoftware) {
    refresh();
    use_card(1);
    node_factor = [](const std::string&) { return 0.96; };
    EXPECT_EQ(night(), ExitCode::Passed);
    environment()["torch"] = "2.12";
    node_factor = [&](const std::string& id) { return id == first ? 0.96 * 1.05 : 0.96; };
    EXPECT_EQ(night(), ExitCode::Slower);
    EXPECT_EQ(result().cause, Causes{Cause::Environment});
    EXPECT_NEAR(*result().change, 0.05, 0.005);
}

TEST_F(Pool, FiveRefreshesThatLoseALittleEachEndRed) {
    card_spread = 0.05;
    refresh();
    const double figure = entry().timing.time_ns;
    std::vector<ExitCode> codes;
    for (int week = 1; week <= 5; ++week) {
        use_card(week);
        commit(std::pow(1.006, week));
        codes.push_back(refresh());
        if (week == 1) {
            EXPECT_NEAR(entry().debt, 0.006, 0.001);
        }
    }
    EXPECT_EQ(codes.front(), ExitCode::Passed);
    EXPECT_EQ(codes.back(), ExitCode::Slower);
    EXPECT_EQ(night(), ExitCode::Slower);
    EXPECT_NEAR(*result().change, 0.03, 0.003);
    EXPECT_EQ(entry().timing.time_ns, figure);

    commit();
    EXPECT_EQ(refresh(), ExitCode::Passed);
    EXPECT_NEAR(entry().debt, 0, 0.002);
}

TEST_F(Pool, FiftyRefreshesOfUnchangedCodeCarryNoDebt) {
    card_spread = 0.05;
    job.matrix.cases.resize(4);
    refresh();
    const Baseline before = baselines.fallback;
    for (int week = 1; week <= 50; ++week) {
        use_card(week % 7);
        if (week % 2 == 0) commit();
        ASSERT_EQ(refresh(), ExitCode::Passed) << week;
    }
    std::set<std::string> builds;
    for (const auto& [id, stored] : baselines.fallback.cases) {
        EXPECT_EQ(stored.debt, 0) << id;
        EXPECT_EQ(stored.timing.time_ns, before.cases.at(id).timing.time_ns) << id;
        builds.insert(stored.timing.build);
    }
    EXPECT_EQ(builds.size(), 1U);
}

TEST_F(Pool, ARefreshOfSomeCasesHidesNoLossOfTheOthers) {
    refresh();
    commit(1.02);
    job.selection.filter = "m2_";
    EXPECT_EQ(refresh(), ExitCode::Passed);
    job.selection = {};
    EXPECT_EQ(night(), ExitCode::Slower);
}

TEST_F(Pool, AGainOnAnotherCardBecomesTheStandard) {
    refresh();
    use_card(1);
    node_factor = [](const std::string&) { return 1.04; };
    commit(0.9);
    EXPECT_EQ(refresh(), ExitCode::Passed);
    EXPECT_NEAR(entry().timing.time_ns, 90'000, 200);
    commit(0.92);
    EXPECT_EQ(night(), ExitCode::Slower);
}

TEST_F(Pool, WithNoBaselineBuildStoredTimingsDecideAndTheHeadlineSaysSo) {
    refresh();
    builds_are_kept = false;
    EXPECT_EQ(night(), ExitCode::Passed);
    EXPECT_THAT(headline_text(), Not(HasSubstr("no baseline build")));
    commit(1.02);
    EXPECT_EQ(night(), ExitCode::Passed);
    EXPECT_THAT(headline_text(), HasSubstr("no baseline build"));
    EXPECT_THAT(run.notes, Contains(HasSubstr("no longer builds")));
    commit(1.05);
    EXPECT_EQ(night(), ExitCode::Slower);
}

TEST_F(Pool, ABaselineBuildThatNowCrashesLeavesTheStoredTimingToDecide) {
    ScriptedSource& base = commit();
    refresh();
    base.time_ns = [](const Moment& now) {
        return is_control(now.id) ? 100'000.0 : throw ContenderFailed(Verdict::Crashed, "no such symbol");
    };
    commit(1.05);
    EXPECT_EQ(night(), ExitCode::Slower);
    EXPECT_EQ(summarise(run).counts[Verdict::Same], size_t{case_count - 1});
    EXPECT_THAT(run.notes, Contains(HasSubstr("no such symbol")));
}

TEST_F(Pool, APackThatCompilesOnlyWhenItPreparesIsKnownByItsFile) {
    const auto compile_late = [](ScriptedSource& build) -> ScriptedSource& {
        build.built_code = build.code;
        build.code.kernels = {{"kernel"}};
        return build;
    };
    ScriptedSource& base = compile_late(commit());
    refresh();
    use_card(1);
    node_factor = [&](const std::string& id) { return id == first ? 1.05 : 1.0; };
    EXPECT_EQ(night(), ExitCode::Passed);
    compile_late(commit(1.02));
    EXPECT_EQ(night(), ExitCode::Slower);
    EXPECT_NEAR(*result().change, 0.02, 0.002);

    job.source = &base;
    base.code.source = "what a new compiler made of it";
    node_factor = [&](const std::string& id) { return id == first ? 1.1 : 1.0; };
    EXPECT_EQ(night(), ExitCode::Slower);
}

TEST_F(Pool, AFinishedRunCanBeAccepted) {
    refresh();
    use_card(1);
    commit(1.02);
    ASSERT_EQ(night(), ExitCode::Slower);
    run.cases.resize(1);
    accept_into_baselines(run, {first}, {"ci", "why", true}, {}, baselines);
    use_card(2);
    EXPECT_EQ(night(), ExitCode::Passed);
    commit(1.04);
    EXPECT_EQ(night(), ExitCode::Slower);
}

TEST_F(Pool, HostTimeFailsACaseOnlyOverBothPartsOfItsLimit) {
    refresh();
    commit().host_ns = 4500;
    EXPECT_EQ(night(), ExitCode::Passed);
    EXPECT_NEAR(result().host_ns, 4500, 1e-6);
    commit().host_ns = 33'000;
    EXPECT_EQ(night(), ExitCode::Slower);
    EXPECT_THAT(result().notes.front(), HasSubstr("slower on the host"));
    job.host_limit = {20, 2000};
    EXPECT_EQ(night(), ExitCode::Passed);
}

TEST_F(Pool, AHostThatIsSlowAtSomeWakeUpsNeitherCostsRoundsNorHidesARise) {
    // Where few wake-ups are fast, one side alone often meets one.
    for (const double share : {0.4, 0.85}) {
        const auto on_busy_host = [&](ScriptedSource& build, double host_ns) -> ScriptedSource& {
            build.host_ns = host_ns;
            build.slow_wake_ups = share;
            return build;
        };
        on_busy_host(commit(), 50'000);
        refresh();
        int caught = 0;
        for (int i = 0; i < 20; ++i) {
            const ScriptedSource& head = on_busy_host(commit(), 50'000);
            EXPECT_EQ(night(), ExitCode::Passed);
            EXPECT_EQ(head.processes, 2) << "only screening, in both orders";
            on_busy_host(commit(), 70'000);
            night();
            caught += static_cast<int>(std::ranges::count(run.cases, Verdict::Slower, &CaseResult::verdict));
        }
        EXPECT_GE(caught, 0.98 * 20 * case_count) << share;
    }
}

TEST_F(Pool, StallsOfOneSideAreASlowdownAndThoseOfBothAreNoise) {
    const auto stall_every = [](ScriptedSource& build, int period, int phase) {
        build.time_ns = [=, steady = build.time_ns](const Moment& now) {
            return steady(now) * (!is_control(now.id) && now.turn % period == phase ? 10 : 1);
        };
    };
    ScriptedSource& base = commit();
    refresh();
    stall_every(commit(), 3, 2);
    EXPECT_EQ(night(), ExitCode::Slower);
    EXPECT_GT(*result().change, 1);
    stall_every(base, 3, 1);
    EXPECT_EQ(night(), ExitCode::Passed) << headline_text();
}

TEST_F(Pool, MostCasesThatStallInOneTurnOfTenDoNotPass) {
    refresh();
    int passed = 0;
    for (int i = 0; i < 10; ++i) {
        ScriptedSource& head = commit();
        head.time_ns = [i, steady = head.time_ns](const Moment& now) {
            std::minstd_rand random(
                std::hash<std::string>()(fmt::format("{} {} {} {}", i, now.process, now.id, now.turn)));
            return steady(now) * (!is_control(now.id) && std::bernoulli_distribution(0.1)(random) ? 1.5 : 1);
        };
        EXPECT_EQ(night(), ExitCode::Slower);
        passed += static_cast<int>(std::ranges::count(run.cases, Verdict::Same, &CaseResult::verdict));
    }
    EXPECT_LT(passed, 10 * case_count / 2);
}

// Each process is 35 % slow on each case with this probability.
void add_strays(ScriptedSource& build, double probability, size_t seed) {
    build.time_ns = [=, steady = build.time_ns](const Moment& now) {
        std::minstd_rand random(std::hash<std::string>()(fmt::format("{} {} {}", seed, now.process, now.id)));
        return steady(now) * (!is_control(now.id) && std::bernoulli_distribution(probability)(random) ? 1.35 : 1);
    };
}

TEST_F(Pool, StrayProcessesOfBothSidesLeaveNoNightUnjudged) {
    for (int m = case_count + 1; m <= 50; ++m) job.matrix.cases.push_back({numbered_case(m)});
    ScriptedSource& base = commit();
    refresh();
    add_strays(base, 0.05, 1);
    add_strays(commit(), 0.05, 2);
    int green = 0;
    for (int i = 0; i < 20; ++i) green += night() == ExitCode::Passed ? 1 : 0;
    EXPECT_GE(green, 18);
}

TEST_F(Pool, StrayProcessesOfTheHeadAloneAreNotGreen) {
    refresh();
    add_strays(commit(), 0.25, 2);
    EXPECT_EQ(night(), ExitCode::Slower);
}

TEST_F(Pool, ACaseThatARefreshRefusedIsNotNewForEver) {
    ScriptedSource& build = commit();
    build.time_ns = [&](const Moment& now) { return now.id == first && now.process % 8 == 3 ? 135'000.0 : 100'000.0; };
    EXPECT_EQ(refresh(), ExitCode::NotJudged);
    EXPECT_EQ(night(), ExitCode::NotJudged);
    EXPECT_THAT(result().notes, Contains(HasSubstr("refused it")));
    commit();
    EXPECT_EQ(refresh(), ExitCode::Passed);
    EXPECT_EQ(night(), ExitCode::Passed);
}

}  // namespace
}  // namespace wavegate::testing
