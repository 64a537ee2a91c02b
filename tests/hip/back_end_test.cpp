// The real program and its real HIP back end, on the stand-in for the HIP library.
#include "contenders/pack_source.h"
#include "ops/cases.h"
#include "support/hash.h"
#include "tests/hip/fixture.h"
#include "tests/hip/stand_in/stand_in.h"

namespace wavegate::testing {
namespace {

TEST_F(HipBackEnd, MasksLeadToThePhysicalCard) {
    for (int card = 1; card < 8; ++card) variables["STAND_IN_CARDS"] += mi210(card);
    variables["ROCR_VISIBLE_DEVICES"] = "0,3,4,7";
    variables["HIP_VISIBLE_DEVICES"] = "1";
    ASSERT_TRUE(exits_with(run("8", {"--device", "hip:0"}), 4));
    const wavegate::Run done = results();
    EXPECT_EQ(done.device_class, "gfx90a-104cu-mi210");
    EXPECT_EQ(done.environment.at("address"), "7a7a:c3:00.0");
    EXPECT_EQ(done.environment.at("card"), hash_of("7a7a:C3:00.0"));
    EXPECT_EQ(done.environment.at("architecture"), "gfx90a:sramecc+:xnack-");
    EXPECT_EQ(done.environment.at("runtime"), "HIP 6.4.43482");
    EXPECT_EQ(done.environment.at("env.ROCR_VISIBLE_DEVICES"), "0,3,4,7");
    EXPECT_THAT(std::vector<fs::path>(fs::directory_iterator(path(".locks")), {}),
                ::testing::ElementsAre(path(".locks/pci-7a7a-c3-00-0.lock")));
    expect_node_fault(run("8", {"--device", "hip:1"}), "this job sees 1 hip device");
}

TEST_F(HipBackEnd, TheExpectedChipIsChosenAmongOthers) {
    variables["STAND_IN_CARDS"] = "gfx942|AMD Instinct MI300X|304|7a7a:01:00.0;" + mi210(1);
    ASSERT_TRUE(exits_with(run("8", {"--chip", "gfx90a"}), 4));
    EXPECT_EQ(results().environment.at("address"), "7a7a:c1:00.0");
}

TEST_F(HipBackEnd, AJobThatAskedForAGpuNeverGetsTheCpu) {
    expect_node_fault(run("8", {"--chip", "gfx942"}), "the job expects gfx942");
    variables["STAND_IN_CARDS"] = "gfx1201|AMD Radeon RX 9070 XT|32|7a7a:01:00.0";
    expect_node_fault(run("8", {"--device", "hip:0", "--chip", "gfx110x"}), "hip:0 is gfx1201-64cu-rx-9070-xt");
    variables["STAND_IN_CARDS"] = "";
    expect_node_fault(run("8", {"--device", "hip:0"}), "hipGetDeviceCount failed: no device");
    expect_node_fault(run("8", {"--chip", "gfx90a"}), "the job expects gfx90a");
}

TEST_F(HipBackEnd, AFailingCallIsANodeFaultThatNamesIt) {
    for (const std::string call :
         {"hipGetDeviceCount", "hipGetDeviceProperties", "hipDeviceGetPCIBusId", "hipSetDevice",
          "hipStreamCreateWithFlags", "hipModuleLoadData", "hipHostMalloc", "hipMalloc", "hipModuleLaunchKernel",
          "hipStreamSynchronize", "hipEventSynchronize", "hipEventElapsedTime"}) {
        variables["STAND_IN_FAIL"] = call;
        expect_node_fault(run("8", {"--device", "hip:0"}), call + " failed");
    }
}

TEST_F(HipBackEnd, GateAndGraphKeepTheHostsGapsOut) {
    for (const std::string launch : {"gate", "graph", "ungated"}) {
        ASSERT_TRUE(exits_with(run("8", {"--device", "hip:0", "--launch", launch}), 4));
        EXPECT_TRUE(measurement().verified);
        EXPECT_THAT(measurement().method.name(), ::testing::StartsWith(launch));
        EXPECT_NEAR(measurement().time_ns.value_or(0),
                    stand_in::kernel_ns + (launch == "ungated" ? stand_in::host_gap_ns : 0), 1);
    }
}

// HIP dispatches a graph's packets one by one, so a graph needs its gate as much as direct launches do.
TEST_F(HipBackEnd, AGraphWhoseGateGaveUpIsNotTimed) {
    variables["HIP_LAUNCH_BLOCKING"] = "1";
    ASSERT_TRUE(exits_with(run("8", {"--device", "hip:0", "--launch", "graph"}), 4));
    EXPECT_EQ(measurement().method.launch, Launch::Ungated);
}

TEST_F(HipBackEnd, APackThatSynchronisesIsTimedUngatedAndSpoilsNothing) {
    ASSERT_TRUE(exits_with(run("2, 8", {"--device", "hip:0", "--launch", "graph"}), 4));
    EXPECT_THAT(measurement(0).method.name(), ::testing::StartsWith("ungated"));
    EXPECT_THAT(measurement(1).method.name(), ::testing::StartsWith("graph"));
}

TEST_F(HipBackEnd, WorkOnAnotherStreamIsWrongInEveryMethodUnlessItIsJoined) {
    for (const std::string launch : {"gate", "graph", "ungated"}) {
        ASSERT_TRUE(exits_with(run("12, 13, 14, 15", {"--device", "hip:0", "--launch", launch}), 3));
        for (const size_t stray : {0, 1, 3}) {
            EXPECT_EQ(measurement(stray).verdict, Verdict::Wrong) << launch << stray;
            EXPECT_THAT(measurement(stray).notes.at(0), HasSubstr("stream")) << launch << stray;
        }
        EXPECT_TRUE(measurement(2).verified) << launch;
        EXPECT_THAT(measurement(2).method.name(), ::testing::StartsWith(launch));
    }
}

TEST_F(HipBackEnd, AKernelThatRemembersResultsIsWrong) {
    for (const std::string launch : {"gate", "graph"}) {
        ASSERT_TRUE(exits_with(run("21", {"--device", "hip:0", "--launch", launch}), 3));
        EXPECT_THAT(measurement().notes.at(0), HasSubstr("it remembers results: a launch takes 20"));
    }
}

TEST_F(HipBackEnd, TheHostsTimeAndTheWorkspaceAreReportedInEveryMethod) {
    DeviceInfo card{.name = "hip:0",
                    .target = typical_target(require_chip("gfx90a")),
                    .lock_names = {"pci-7a7a-c0-00-0"},
                    .memory_bytes = int64_t{8} << 30U,
                    .last_cache_bytes = 4096};
    for (const Launch launch : {Launch::Graph, Launch::Gate, Launch::Ungated}) {
        PackSource source(stand_in_pack, card.target, {.launch = launch}, default_timeout, variables);
        EXPECT_EQ(source.files().at(0), stand_in_pack);
        EXPECT_THAT(source.files().at(1).string(), HasSubstr("hip-stand-in/libamdhip64"));
        const Task task = parse_case_id("gemm/f32/m20_n9_k11").value();
        const std::unique_ptr<Session> session = source.start(card);
        const Readied readied = session->prepare(task, "plain");
        EXPECT_GE(readied.host_ns, 300'000);
        EXPECT_GE(session->host_turn(task, "plain", sched_getcpu()).time_ns, 300'000);
        EXPECT_EQ(readied.workspace_bytes, 1000);
    }
}

TEST_F(HipBackEnd, OneContendersErrorIsNotBlamedOnTheNext) {
    ASSERT_TRUE(exits_with(run("3, 4, 8, 5, 9", {"--device", "hip:0"}), 3));
    std::vector<Verdict> verdicts;
    for (const CaseResult& result : results().cases) verdicts.push_back(result.verdict());
    using enum Verdict;
    EXPECT_THAT(verdicts, ::testing::ElementsAre(Wrong, Crashed, New, New, New));
    EXPECT_THAT(measurement(1).notes.at(0), HasSubstr("hipModuleLaunchKernel failed"));
}

TEST_F(HipBackEnd, ABaselineServesItsOwnClassAlone) {
    ASSERT_TRUE(exits_with(run("8", {"--device", "hip:0"}, {"baseline", "refresh"}), 0));
    variables["STAND_IN_CARDS"] = "gfx90a|AMD Instinct MI210|104|7a7a:07:00.0";
    EXPECT_TRUE(exits_with(run("8", {"--device", "hip:0"}), 0));
    variables["STAND_IN_CARDS"] = "gfx90a|AMD Instinct MI250|104|7a7a:07:00.0";
    EXPECT_TRUE(exits_with(run("8", {"--device", "hip:0"}), 4));
    EXPECT_EQ(measurement().verdict, Verdict::New);
}

TEST_F(HipBackEnd, TheDoctorTriesEveryMethod) {
    variables["STAND_IN_FAIL"] = "hipGraphInstantiateWithFlags";
    const Finished doctor = wavegate({"doctor", "--device", "hip:0", "--processes", "2"});
    EXPECT_TRUE(exits_with(doctor, 0));
    EXPECT_THAT(doctor.out, ::testing::ContainsRegex("gate/cold/rest=0/no-fence +bandwidth +20"));
    EXPECT_THAT(doctor.out,
                HasSubstr("graph/cold/rest=1/no-fence does not work here: it fell back to gate/cold/rest=1/no-fence"));
}

TEST_F(HipBackEnd, TheDoctorFindsLaunchesThatWait) {
    variables["HIP_LAUNCH_BLOCKING"] = "1";
    const Finished doctor = wavegate({"doctor", "--device", "hip:0", "--processes", "2", "--quick"});
    EXPECT_TRUE(exits_with(doctor, 5));
    EXPECT_THAT(doctor.out, HasSubstr("HIP_LAUNCH_BLOCKING=1 makes every launch wait"));
    EXPECT_THAT(doctor.out, HasSubstr("so ungated/cold/rest=1/no-fence was used"));
}

}  // namespace
}  // namespace wavegate::testing
