#include "tenfill/error.hpp"
#include "tenfill/synth.hpp"

// Stands in until the library has the generator.
namespace tenfill {

const std::vector<std::string>& synth_kinds() {
  static const std::vector<std::string> none;
  return none;
}
const std::vector<std::string>& synth_gaps() { return synth_kinds(); }
Synthetic synthesize(const SynthOptions&) { throw InputError("this build has no generator"); }

}  // namespace tenfill
