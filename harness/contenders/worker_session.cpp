#include "contenders/worker_session.h"

#include "model/value_json.h"

namespace wavegate {

Json contender_request(const Task& task, const std::string& config) {
    Json request;
    request["id"] = task.id;
    request["config"] = config;
    return request;
}

namespace {

TurnTime turn_time_in(const Json& reply) {
    return {optional_field<double>(reply, "time_ns").value_or(0), reply.at("elapsed_ns")};
}

}  // namespace

Json WorkerSession::ask_to_check(const char* action, const Task& task, Json request) {
    request["right_outputs"] = proofs_->right_outputs(task);
    Json reply = worker_->ask(action, std::move(request));
    proofs_->add_right_outputs(task, reply.at("right_outputs").get<std::set<uint64_t>>());
    return reply;
}

Readied WorkerSession::prepare(const Task& task, const std::string& config) {
    Json request = contender_request(task, config);
    request["proved_ns"] = proofs_->proved_ns(task, config);
    const Json reply = ask_to_check("prepare", task, std::move(request));
    return readied_[config] = {reply.at("rough_ns"), reply.at("method"),  reply.at("code"),
                               reply.at("verified"), reply.at("host_ns"), reply.at("workspace_bytes")};
}

TurnTime WorkerSession::turn(const Task& task, const std::string& config, int launches) {
    Json request = contender_request(task, config);
    request["launches"] = launches;
    return turn_time_in(worker_->ask("turn", std::move(request)));
}

TurnTime WorkerSession::host_turn(const Task& task, const std::string& config, int core) {
    Json request = contender_request(task, config);
    request["core"] = core;
    return turn_time_in(worker_->ask("host turn", std::move(request)));
}

void WorkerSession::recheck(const Task& task, const std::string& config) {
    const Readied& readied = readied_.at(config);
    Json request = contender_request(task, config);
    request["is_proved"] = proofs_->is_proved(task, config, readied.code);
    ask_to_check("recheck", task, std::move(request));
    proofs_->add_proved(task, config, readied);
}

void WorkerSession::release(const Task& task, const std::string& config) {
    worker_->ask("release", contender_request(task, config));
}

}  // namespace wavegate
