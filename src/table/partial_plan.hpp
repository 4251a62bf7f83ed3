#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "table/plan.hpp"

namespace tenfill::table {

/// Plans a frame as if it lacked the rising rows `aside`, which then pass through. A warning says
/// that the first one `cause`.
[[nodiscard]] std::unique_ptr<Plan> plan_without_rows(
    Frame frame, std::span<const std::size_t> aside, std::string_view cause,
    const std::function<std::unique_ptr<Plan>(Frame)>& plan);

}  // namespace tenfill::table
