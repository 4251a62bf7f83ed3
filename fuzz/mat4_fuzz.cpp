#include "harness.hpp"
#include "io/formats/mat4.hpp"

void tenfill::fuzz::test(std::string_view input) {
  for (const io::Offer& offer : io::mat4_matrices(file_of(input))) {
    if (offer.array.type.supported()) (void)io::decode(offer.array);
  }
}
