#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <functional>

#include "tenfill/monitor.hpp"
#include "tenfill/values.hpp"

namespace tenfill::python {

namespace nb = nanobind;

void bind_data(nb::module_& module);
void bind_cubes(nb::module_& module);
void bind_frames(nb::module_& module);
void bind_jobs(nb::module_& module);
void bind_models(nb::module_& module);

/// Runs `job` without the GIL, on a thread of its own. The calling thread meanwhile passes progress
/// to `show` and runs Python's signal handlers; an exception from either cancels the job.
///
/// The job's helper threads end with its own, so a later fork finds none running. Every call into
/// the library goes through here.
void run_apart(const std::function<void(Monitor&)>& job, nb::handle show = nb::none());

/// What `job` returns, by way of run_apart.
template <class Job>
auto apart(Job job) {
  std::optional<decltype(job())> result;
  run_apart([&](Monitor& /*monitor*/) { result = job(); });
  return std::move(*result);
}

/// A C-ordered array of float32 or float64.
using Numbers = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

/// The array's own memory, which the values keep alive.
[[nodiscard]] Values view_of(const Numbers& array);

/// A flat array over numbers that `owner` holds, and that nothing else reads.
template <class T, class Owner>
nb::object array_over(std::span<const T> numbers, Owner owner) {
  const nb::capsule keeper(new Owner(std::move(owner)),
                           [](void* kept) noexcept { delete static_cast<Owner*>(kept); });
  return nb::ndarray<nb::numpy, T>(const_cast<T*>(numbers.data()), {numbers.size()}, keeper).cast();
}

template <class T>
nb::object array_of(std::vector<T> numbers) {
  const std::span<const T> view(numbers);
  return array_over(view, std::move(numbers));
}

[[nodiscard]] inline nb::object array_of(const Values& values) {
  return values.visit([&](auto numbers) { return array_over(numbers, values); });
}

}  // namespace tenfill::python
