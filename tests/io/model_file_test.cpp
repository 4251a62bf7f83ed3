#include "tenfill/model_file.hpp"

#include <gtest/gtest.h>

#include "io/scratch.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

/// A model with something in every field.
SavedModel full_model() {
  SavedModel model{.index = {"user", "when:month"}, .value = "rating"};
  model.axes = {{.size = 2, .name = "user", .labels = {"ann", "\xe9ve"}, .ordered = false},
                {3, "when", {"2024-01", "2024-02", "2024-03"}, true, {12}, true, "month"}};
  model.state = {"outer", {2, 3}, {{"single", std::vector<float>{1.5F, -2}}}, {{"rows", {1, 0}}}};
  model.state.parts = {{"inner", {3}, {{"double", std::vector<double>{0.1}}}}};
  model.summary = {.method = "als", .shape = {2, 3}, .observed = 2, .iterations = 7};
  model.summary.settings = {{"a", true},
                            {"b", std::int64_t{3}},
                            {"c", 0.5},
                            {"d", std::string("word")},
                            {"e", std::vector{1.0, 2.0}}};
  model.summary.expected = Errors{0.9, 0.7};
  model.summary.history = {{.iteration = 1, .cost = 4}};
  model.summary.candidates = {{"als", {1, 0.8}, 1, "chosen"}};
  model.summary.notes = {"a note"};
  model.observed = Cells({{0, 1}, {2, 0}});
  return model;
}

std::string refusal_of(std::string_view bytes) {
  try {
    (void)model_from_bytes(bytes);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

using ModelFile = Scratch;

TEST_F(ModelFile, TheSampleOfVersion1OpensWhole) {
  const SavedModel read = read_model("tests/io/samples/fields-v1.model");
  EXPECT_TRUE(model_to_bytes(read) == model_to_bytes(full_model()));
  EXPECT_EQ(read.axes[0].labels[1], "\xe9ve");
  EXPECT_EQ(read.axes[1].bin, "month");
  EXPECT_EQ(read.state.array("single").precision(), Precision::float32);
  EXPECT_EQ(read.state.parts.at(0).array("double")[0], 0.1);
  EXPECT_EQ(read.summary.settings, full_model().summary.settings);
  EXPECT_EQ(read.observed.axis(1)[0], 2);
}

TEST_F(ModelFile, AnyChangedOrLostByteIsNoticed) {
  const std::string whole = model_to_bytes(full_model());
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 4;
    EXPECT_NE(refusal_of(changed).find("damaged"), std::string::npos) << at;
    EXPECT_NE(refusal_of(whole.substr(0, at)).find("damaged"), std::string::npos) << at;
  }
}

TEST_F(ModelFile, ANewerVersionIsNamed) {
  std::string bytes = model_to_bytes(full_model());
  bytes[8] = 99;
  EXPECT_NE(refusal_of(bytes).find("version 99"), std::string::npos);
}

TEST_F(ModelFile, AxesMustBeTheModelsOwn) {
  SavedModel model = full_model();
  model.axes[0].labels.pop_back();
  EXPECT_THROW((void)model_to_bytes(model), InputError);
}

}  // namespace
}  // namespace tenfill
