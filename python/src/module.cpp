#include <system_error>

#include "bindings.hpp"
#include "select/refusals.hpp"
#include "tenfill/version.hpp"

namespace {

void translate_system_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, nanobind::make_tuple(error.code().value(), error.what()).ptr());
  }
}

}  // namespace

// nanobind itself turns InputError into ValueError.
NB_MODULE(_native, module) {
  using namespace tenfill;
  const nanobind::exception<FitError> registered(module, "FitError", PyExc_RuntimeError);
  const nanobind::exception<TooFewCells> few(module, "TooFewCellsError", PyExc_ValueError);
  const nanobind::exception<NoSuchCandidate> none(module, "NoSuchCandidateError", PyExc_ValueError);
  nanobind::register_exception_translator(translate_system_error);
  module.def("version", &version);
  python::bind_data(module);
  python::bind_cubes(module);
  python::bind_frames(module);
  python::bind_jobs(module);
  python::bind_models(module);
}
