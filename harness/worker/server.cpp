#include "worker/server.h"

#include <fcntl.h>

#include <array>
#include <cstdio>
#include <map>
#include <new>
#include <system_error>

#include "model/failure.h"
#include "model/value_json.h"
#include "ops/cases.h"
#include "support/child.h"
#include "support/text.h"
#include "worker/check_identity.h"
#include "worker/interpreter.h"
#include "worker/runner.h"

namespace wavegate {
namespace {

// A thread that finds no room for its stack fails with EAGAIN.
bool is_out_of_memory(const std::exception& error) {
    if (const auto* system = dynamic_cast<const std::system_error*>(&error))
        return system->code() == std::errc::not_enough_memory ||
               system->code() == std::errc::resource_unavailable_try_again;
    return dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
}

class Server {
public:
    explicit Server(const Interpreter* interpreter) : interpreter_(interpreter) {
        fcntl(channel_descriptor, F_SETFD, FD_CLOEXEC);
    }

    void serve() {
        while (const auto line = read_line()) {
            const Json reply = answer_or_explain(Json::parse(*line));
            std::fflush(nullptr);  // so that what the pack printed goes with this reply
            send(reply);
        }
    }

private:
    std::optional<std::string> read_line() const {
        std::string line;
        std::array<char, 4096> block{};
        // The parent sends nothing more until it has its answer.
        while (!line.ends_with('\n')) {
            const ssize_t count = read(channel_.get(), block.data(), block.size());
            if (count == 0 || (count < 0 && errno != EINTR)) return std::nullopt;
            if (count > 0) line.append(block.data(), count);
        }
        return line;
    }

    void send(const Json& message) const { channel_.write_all(json_line(message) + '\n'); }

    Patiently patiently() {
        return [this](const std::function<void()>& work) {
            const auto announce = [this](int change) {
                Json message;
                message["patience"] = change;
                send(message);
            };
            announce(1);
            work();
            announce(-1);  // after an exception, the reply that follows ends the wait
        };
    }

    static std::string in_case(const Json& request) {
        return request.contains("id") ? " in " + request.value("id", "") : "";
    }

    Json answer_or_explain(const Json& request) {
        Json reply;
        try {
            return answer(request.at("do"), request);
        } catch (const ContenderFailed& failed) {
            reply["failure"] = to_string(failed.failure.verdict);
            reply["reason"] = failed.what();
        } catch (const InputError& error) {
            reply["input_error"] = error.what();
        } catch (const NodeFault& fault) {
            reply["node_fault"] = fault.what();
        } catch (const std::exception& error) {
            if (is_out_of_memory(error)) {
                reply["node_fault"] = "the host ran out of memory" + in_case(request) + "; give the job more";
                return reply;
            }
            reply["failure"] = to_string(Verdict::Crashed);
            reply["reason"] = error.what();
        }
        return reply;
    }

    Json answer(const std::string& action, const Json& request) {
        Json reply = Json::object();
        const std::string id = request.value("id", "");
        const std::string config = request.value("config", "");
        if (action == "devices") {
            reply["devices"] = describe(request.at("name"));
        } else if (action == "load") {
            const PackLibrary& library = pack_.emplace(load(request), request.at("target"), patiently()).library();
            reply["name"] = library.table.name;
            reply["backends"] = library.table.backends;
            reply["hash"] = library.hash;
            reply["files"] = library.files;
            reply["environment"] = library.environment;
            reply["ops"] = pack_->own_op_names();
        } else if (action == "describe") {
            const Case problem = pack_.value().describe(id);
            reply = {{"id", problem.id},       {"fields", problem.fields}, {"brief", problem.brief},
                     {"flops", problem.flops}, {"bytes", problem.bytes},   {"unsupported", problem.unsupported}};
        } else if (action == "offer") {
            const Case problem = pack_.value().case_of(id);
            reply["configs"] = pack_->configs(problem);
            reply["default"] = pack_->default_config(problem);
            reply["check"] = check_of(problem);
        } else if (action == "build") {
            if (auto built = pack_.value().build(pack_->case_of(id), config, request.at("wait"))) {
                const auto compiled = interpreter_ ? interpreter_->add_compiled_kernels(built->code)
                                                   : Interpreter::Compiled{built->code_objects};
                reply["code"] = built->code;
                reply["code_objects"] = compiled.files;
                reply["unseen"] = compiled.unseen;
            }
        } else if (action == "open") {
            runner_.emplace(pack_.value(), request.at("device"), request.at("method"), patiently());
        } else if (action == "prepare") {
            Readied readied = runner_.value().prepare(id, config, earlier(request));
            if (interpreter_ && readied.verified) interpreter_->add_compiled_kernels(readied.code);
            reply["rough_ns"] = readied.rough_ns;
            reply["method"] = readied.method;
            reply["code"] = readied.code;
            reply["verified"] = readied.verified;
            reply["host_ns"] = readied.host_ns;
            reply["workspace_bytes"] = readied.workspace_bytes;
            reply["right_outputs"] = runner_->right_outputs();
        } else if (action == "turn" || action == "host turn") {
            const TurnTime turn = action == "turn" ? runner_.value().turn(id, config, request.at("launches"))
                                                   : runner_.value().host_turn(config, request.at("core"));
            reply["time_ns"] = turn.time_ns;
            reply["elapsed_ns"] = turn.elapsed_ns;
        } else if (action == "recheck") {
            runner_.value().recheck(id, config, earlier(request));
            reply["right_outputs"] = runner_->right_outputs();
        } else if (action == "release") {
            runner_.value().release(config);
        } else {
            throw InputError("the worker does not know '" + action + "'; it belongs to another build of wavegate");
        }
        return reply;
    }

    static Runner::Earlier earlier(const Json& request) {
        return {request.at("right_outputs").get<std::set<uint64_t>>(), request.value("proved_ns", 0.0),
                request.value("is_proved", false)};
    }

    const std::string& check_of(const Case& problem) {
        if (has_builtin_op(problem) || checks_.contains(problem.id)) return checks_[problem.id];
        patiently()([&] { checks_[problem.id] = check_identity(pack_->op_of(problem), problem, pack_->target()); });
        return checks_[problem.id];
    }

    PackLibrary load(const Json& request) const {
        const fs::path path = request.at("path").get<std::string>();
        return interpreter_ ? interpreter_->load(path, request.at("target"), request.at("has_device"))
                            : open_pack_library(path);
    }

    static std::vector<DeviceInfo> describe(const std::string& name) {
        return name.starts_with("cpu") ? std::vector{describe_cpu(name)} : describe_gpus(name);
    }

    const Interpreter* interpreter_;
    Descriptor channel_{channel_descriptor};
    std::optional<Pack> pack_;
    std::optional<Runner> runner_;
    std::map<std::string, std::string> checks_;  // by case, as each takes a run of the reference
};

}  // namespace

void serve_parent(const Interpreter* interpreter) {
    Server(interpreter).serve();
}

}  // namespace wavegate
