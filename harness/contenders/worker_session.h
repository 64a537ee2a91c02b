// A worker that has opened its device, as a session.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "contenders/proofs.h"
#include "contenders/timing_source.h"
#include "contenders/worker_client.h"

namespace wavegate {

nlohmann::json contender_request(const Task& task, const std::string& config);

class WorkerSession final : public Session {
public:
    WorkerSession(std::unique_ptr<WorkerClient> worker, std::shared_ptr<Proofs> proofs)
        : worker_(std::move(worker)), proofs_(std::move(proofs)) {}

    Readied prepare(const Task& task, const std::string& config) override;
    TurnTime turn(const Task& task, const std::string& config, int launches) override;
    TurnTime host_turn(const Task& task, const std::string& config, int core) override;
    void recheck(const Task& task, const std::string& config) override;
    void release(const Task& task, const std::string& config) override;

private:
    nlohmann::json ask_to_check(const char* action, const Task& task, nlohmann::json request);

    std::unique_ptr<WorkerClient> worker_;
    std::shared_ptr<Proofs> proofs_;
    std::map<std::string, Readied> readied_;  // by config
};

}  // namespace wavegate
