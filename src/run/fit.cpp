#include <fmt/format.h>

#include <chrono>

#include "core/gather.hpp"
#include "core/parallel.hpp"
#include "core/wording.hpp"
#include "run/repeats.hpp"
#include "select/validated_fit.hpp"
#include "tenfill/complete.hpp"

namespace tenfill {

void check_request(const Request& request) {
  const Method& method = find_method(request.method);
  (void)check_settings(request.settings, method.settings, method.name);
  if (request.threads < 0) {
    throw InputError(fmt::format("the number of threads is {}; it must be 1 or more, or 0 for all",
                                 request.threads));
  }
  if (!method.scales_out && (request.cluster->size() > 1 || request.checkpoint != nullptr)) {
    std::vector<std::string> able;
    for (const Method& each : methods()) {
      if (each.scales_out) able.push_back(each.name);
    }
    throw InputError(fmt::format("{} runs in one process and keeps no checkpoint; use {}",
                                 method.name, fmt::join(able, " or ")));
  }
}

void check_request(const Request& request, const Observations& data) {
  check_request(request);
  if (data.count() == 0) throw InputError("nothing is observed: every cell is missing");
}

std::unique_ptr<Model> fit(const Observations& data, const Request& request) {
  const auto start = std::chrono::steady_clock::now();
  check_request(request, data);
  const Method& method = find_method(request.method);
  const ThreadScope threads(request.threads);
  Monitor unwatched;
  const FitContext context{.monitor = request.monitor != nullptr ? *request.monitor : unwatched,
                           .seed = request.seed,
                           .effort = request.effort,
                           .cluster = request.cluster,
                           .checkpoint = request.checkpoint,
                           .unwanted = request.unwanted};
  auto model =
      validated_fit(method, data, check_settings(request.settings, method.settings, method.name),
                    context, request.validate);
  Summary& summary = model->summary;
  summary.fit_seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  summary.observed = total(data.count(), *request.cluster);
  summary.repeated = count_repeats(data, *request.cluster);
  if (summary.repeated > 0) {
    summary.notes.push_back(fmt::format("Cells are listed again in {}; all are used.",
                                        counted(summary.repeated, "observation")));
  }
  return model;
}

}  // namespace tenfill
