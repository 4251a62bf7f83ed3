#include "ops/cells.hpp"

#include "kernels/field/vectors.hpp"
#include "ops/portable/launch.hpp"

namespace tenfill::ops {
namespace {

template <class Formula>
void run_on(const Backend* device, std::size_t count, const Formula& formula) {
  if (device == nullptr) return for_each_cell(count, formula);
  if (count > 0) device->run(formula, count);
}

}  // namespace

void fill(Floats& to, float value) {
  run_on(to.device(), to.size(), portable::Fill{to.address(), value});
}

Floats constant(const Backend* device, std::size_t size, float value) {
  Floats values(device, size);
  fill(values, value);
  return values;
}

void combine(Floats& to, double keep, double scale, const Floats& more) {
  run_on(to.device(), to.size(),
         portable::Combine{to.address(), static_cast<float>(keep), static_cast<float>(scale),
                           more.address()});
}

void multiply(Floats& to, const Floats& a, const Floats& b) {
  run_on(to.device(), a.size(), portable::Multiply{to.address(), a.address(), b.address()});
}

void add_product(Floats& to, const Floats& a, const Floats& b) {
  run_on(to.device(), a.size(), portable::AddProduct{to.address(), a.address(), b.address()});
}

void reciprocal(Floats& to, const Floats& from, double shift) {
  run_on(to.device(), to.size(),
         portable::Reciprocal{to.address(), from.address(), static_cast<float>(shift)});
}

void add_quotient(Floats& to, const Floats& a, const Floats& b, double shift, double scale) {
  run_on(to.device(), a.size(),
         portable::AddQuotient{to.address(), a.address(), b.address(), static_cast<float>(shift),
                               static_cast<float>(scale)});
}

void divide(Floats& to, const Floats& by, double shift, bool squared) {
  run_on(to.device(), to.size(),
         portable::Divide{to.address(), by.address(), static_cast<float>(shift), squared});
}

void square_root(Floats& to, const Floats& from) {
  run_on(to.device(), to.size(), portable::SquareRoot{to.address(), from.address()});
}

double dot(const Floats& a, const Floats& b) {
  if (a.device() == nullptr || a.size() == 0)
    return tenfill::dot({a.address(), a.size()}, {b.address(), b.size()});
  return a.device()->dot(a.address(), b.address(), a.size());
}

void gather(Floats& to, const Floats& from, const Array<Index>& at) {
  run_on(to.device(), at.size(), portable::Gather{to.address(), from.address(), at.address()});
}

Floats gathered(const Floats& from, const Array<Index>& at) {
  Floats values(from.device(), at.size());
  gather(values, from, at);
  return values;
}

void scatter(Floats& to, const Floats& from, const Array<Index>& at) {
  run_on(to.device(), at.size(), portable::Scatter{to.address(), from.address(), at.address()});
}

void add_noise(Floats& to, const Floats& variances, Noise noise, std::uint64_t key) {
  if (noise == Noise::signs) {
    run_on(to.device(), to.size(),
           portable::AddNoise<false>{to.address(), variances.address(), key});
  } else {
    run_on(to.device(), to.size(),
           portable::AddNoise<true>{to.address(), variances.address(), key});
  }
}

}  // namespace tenfill::ops
