#include "kernels/matrix.hpp"

#include <array>
#include <cmath>

#include "kernels/every_target.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

template <class T>
class Matrices : public testing::Test {};
using MatrixTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(Matrices, MatrixTypes);

template <class T>
void check_product(Random& random, std::size_t m, std::size_t n, std::size_t k) {
  const bool turn_a = random.below(2) == 1;
  const bool turn_b = random.below(2) == 1;
  const double keep = random.below(2) == 1 ? 0.5 : 0;
  const auto a = random_numbers<T>(random, m * k);
  const auto b = random_numbers<T>(random, k * n);
  auto c = random_numbers<T>(random, m * (n + 1));
  const auto before = c;
  const MatrixView<const T> left{a.data(), turn_a ? k : m, turn_a ? m : k};
  const MatrixView<const T> right{b.data(), turn_b ? n : k, turn_b ? k : n};
  if (keep == 0) c[0] = NAN;
  multiply<T>(left, turn_a ? Transpose::yes : Transpose::no, right,
              turn_b ? Transpose::yes : Transpose::no, {c.data(), m, n, n + 1}, -2, keep);
  for (std::size_t i = 0; i < m; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      double sum = keep * before[i * (n + 1) + j];
      for (std::size_t l = 0; l < k; ++l) {
        sum -= 2.0 * (turn_a ? left(l, i) : left(i, l)) * (turn_b ? right(j, l) : right(l, j));
      }
      ASSERT_NEAR(c[i * (n + 1) + j], sum, kRounding<T>) << m << " " << n << " " << k;
    }
    ASSERT_EQ(c[i * (n + 1) + n], before[i * (n + 1) + n]);
  }
}

TYPED_TEST(Matrices, ProductsMatchPlainLoops) {
  on_every_target([] {
    Random random(1);
    for (int draw = 0; draw < 120; ++draw) {
      check_product<TypeParam>(random, 1 + random.below(20), 1 + random.below(90),
                               random.below(12));
    }
    for (const auto& [m, n, k] : {std::array<std::size_t, 3>{15, 400, 300}, {700, 7, 260}}) {
      check_product<TypeParam>(random, m, n, k);
    }
  });
}

template <class T>
std::vector<T> positive_matrix(Random& random, std::size_t n) {
  const auto root = random_numbers<T>(random, n * n);
  std::vector<T> matrix(n * n);
  multiply<T>({root.data(), n, n}, Transpose::no, {root.data(), n, n}, Transpose::yes,
              {matrix.data(), n, n}, 1.0 / n);
  for (std::size_t i = 0; i < n; ++i) matrix[i * n + i] += T{0.25};
  return matrix;
}

/// Expects a·bᵀ = c, for rows of length n.
template <class T>
void expect_product(const std::vector<T>& a, const std::vector<T>& b, const std::vector<T>& c,
                    std::size_t n) {
  for (std::size_t at = 0; at < c.size(); ++at) {
    const std::size_t cols = b.size() / n;
    double sum = 0;
    for (std::size_t k = 0; k < n; ++k) sum += a[at / cols * n + k] * b[at % cols * n + k];
    ASSERT_NEAR(sum, c[at], kRounding<T>) << n;
  }
}

template <class T>
std::vector<T> identity_matrix(std::size_t n) {
  std::vector<T> identity(n * n, 0);
  for (std::size_t i = 0; i < n; ++i) identity[i * n + i] = 1;
  return identity;
}

TYPED_TEST(Matrices, CholeskyFactorsSolvesAndInverts) {
  using T = TypeParam;
  on_every_target([] {
    Random random(2);
    for (const std::size_t n : {1, 5, 12, 13, 32, 53}) {
      const auto matrix = positive_matrix<T>(random, n);
      auto lower = matrix;
      ASSERT_TRUE(cholesky<T>({lower.data(), n, n}));
      expect_product(lower, lower, matrix, n);
      for (const std::size_t count : {1, 19, 270}) {
        const auto given = random_numbers<T>(random, count * n);
        auto solved = given;
        cholesky_solve<T>({lower.data(), n, n}, {solved.data(), count, n});
        expect_product(solved, matrix, given, n);
      }
      auto inverse = matrix;
      ASSERT_TRUE(invert_positive<T>({inverse.data(), n, n}));
      expect_product(inverse, matrix, identity_matrix<T>(n), n);
    }
  });
}

TYPED_TEST(Matrices, CholeskyRefusesWhatIsNotPositive) {
  for (const TypeParam corner : {TypeParam{1}, TypeParam{NAN}}) {
    std::array<TypeParam, 4> matrix = {1, 2, 2, corner};
    EXPECT_FALSE(cholesky<TypeParam>({matrix.data(), 2, 2}));
  }
}

TYPED_TEST(Matrices, EigenvectorsAreOrthonormalSortedAndRight) {
  using T = TypeParam;
  on_every_target([] {
    Random random(3);
    for (const std::size_t n : {1, 2, 3, 17, 50}) {
      for (const auto& matrix : {positive_matrix<T>(random, n), identity_matrix<T>(n),
                                 std::vector<T>(n * n, 0), std::vector<T>(n * n, T{-0.125})}) {
        auto vectors = matrix;
        std::vector<T> values(n);
        symmetric_eigen<T>({vectors.data(), n, n}, values);
        EXPECT_TRUE(std::is_sorted(values.rbegin(), values.rend()));
        expect_product(vectors, vectors, identity_matrix<T>(n), n);
        auto stretched = vectors;
        for (std::size_t at = 0; at < n * n; ++at) stretched[at] *= values[at / n];
        expect_product(vectors, matrix, stretched, n);
      }
    }
  });
}

TEST(Eigenproblem, GivesTheSameValuesPastTheSizeWhereLapackTakesOver) {
  Random random(6);
  const std::size_t n = 350;
  auto doubles = positive_matrix<double>(random, n);
  std::vector<float> floats(doubles.begin(), doubles.end());
  std::vector<double> by_lapack(n);
  std::vector<float> ours(n);
  symmetric_eigen<double>({doubles.data(), n, n}, by_lapack);
  symmetric_eigen<float>({floats.data(), n, n}, ours);
  for (std::size_t i = 0; i < n; ++i) ASSERT_NEAR(ours[i], by_lapack[i], 1e-5);
  EXPECT_NEAR(std::abs(floats[0]), std::abs(doubles[0]), 1e-3);
}

TEST(Eigenproblem, RefusesWhatIsNotFinite) {
  std::array<double, 4> matrix = {1, 0, 0, INFINITY};
  std::array<double, 2> values{};
  EXPECT_THROW(symmetric_eigen<double>({matrix.data(), 2, 2}, values), FitError);
}

TEST(Orthonormalise, CopesWithDependentRows) {
  std::vector<double> rows = {3, 4, 0, 6, 8, 0};
  orthonormalise({rows.data(), 2, 3});
  expect_product(rows, rows, identity_matrix<double>(2), 3);
  EXPECT_NEAR(std::abs(rows[0]), 0.6, 1e-15);
}

}  // namespace
}  // namespace tenfill
