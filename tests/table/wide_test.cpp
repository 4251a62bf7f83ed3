#include <random>

#include "core/parallel.hpp"
#include "table/numbers.hpp"
#include "table/scratch.hpp"
#include "table/short_number.hpp"

namespace tenfill {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using WideText = TableFiles;

TEST_F(WideText, EveryWayOfSavingGivesTheSameNumbers) {
  for (const char* text : {
           "site,a,b\nx,1.5,1200\ny,,-4\nz,3,\n",
           "\uFEFFsite,a,b\r\nx,1.5,1200\r\ny,NA,-4\r\nz,3,#N/A",
           "site,a,b\rx,1.5,1200\ry,?,-4\rz,3,-\r",
           "site;a;b\nx;1,5;1.200\ny;null;-4\nz;3;n/a\n",
           "sep=;\nsite;a;b\nx;1,5;1\u00A0200\ny;;\u22124\nz;3;\n",
           "site\ta\tb\nx, the first\t1.5\t1,200\ny\t\t(4)\nz\t3\tNaN\n",
           "site a   b\n  x  1.5 1200\n  y  NA  -4\n  z  3   NA\n",
           "site|a|b\nx|15e-1|+1200\ny||4-\nz|3.0|\n",
           ("\"site\",\"a\",\"b\"\n\"x\n\"\"1\"\"\",\"1.5\",\"1,200\"\n\"y\",\"\",\"-4\"\n\"z\","
            "\"3\",\"\"\n"),
           "site, a, b\nx, 1.5, 1200\ny, , -4\nz, 3, \n",
           "Flow in May\n\nsite,a,b\nx,1.5,1200\n\ny,,-4\n  \nz,3,\n\n\n",
           "Report,,\n,,\nsite,a,b\nx,1.5,1200\n,,\ny,,-4\nz,3,\n,,\n,,\n",
           "# exported today\nStation,1234\nsite,a,b\n,mm,m3/s\nx,1.5,1200\ny,,-4\nz,3,\n",
           ",Values,\nsite,a,b\nx,1.5,1200\ny,,-4\nz,3,\nTotal,4.5,1196\n\nSource: a survey\n",
           "site,a,b,\nx,1.5,1200,\ny,,-4,\nz,3,,\n",
           ",a,b\n0,1.5,1200\n1,,-4\n2,3,\n",
           ",0,1\n0,1.5,1200\n1,,-4\n2,3,\n",
           "\"a\" \"b\"\n\"1\" 1.5 1200\n\"2\" NA -4\n\"3\" 3 NA\n",
           "sensor_id,a,b\n17,1.5,1200\n4,,-4\n9,3,\n",
           "country,2001,2002\nx,1.5,1200\ny,,-4\nz,3,\n",
           "site,a,b\nx,1.5%,$1200\ny,,-$4\nz,3%,\n",
           "1.5,1200\n,-4\n3,\n",
           "x,1.5,1200\ny,,-4\nz,3,\n",
           "```\n1.5,1200\nnan,-4\n3,nan\n```\n",
       }) {
    SCOPED_TRACE(text);
    const auto table = read(text);
    EXPECT_THAT(table->observations().shape(), ElementsAre(3, 2));
    EXPECT_THAT(numbers_of(*table), AreNumbers({1.5, 1200, kGap, -4, 3, kGap}));
    EXPECT_EQ(filled(*table, kGap), text);
  }
}

TEST_F(WideText, TinyTablesKeepAllTheirRows) {
  EXPECT_THAT(numbers_of(*read("1,2,3\n2,,6\n")), AreNumbers({1, 2, 3, 2, kGap, 6}));
  EXPECT_THAT(numbers_of(*read("1,,3")), AreNumbers({1, kGap, 3}));
  EXPECT_THAT(numbers_of(*read("a,b\n1,\n")), AreNumbers({1, kGap}));
  EXPECT_THAT(numbers_of(*read("a,b\n,\n1,2\n,\n3,4\n,\n")),
              AreNumbers({kGap, kGap, 1, 2, kGap, kGap, 3, 4, kGap, kGap}));
  EXPECT_THAT(numbers_of(*read("a\n1\n\n3\n\"\"\n\n")), AreNumbers({1, kGap, 3, kGap}));
  EXPECT_THAT(numbers_of(*read("level\n1,5\n\n3\n4,25\n")), AreNumbers({1.5, kGap, 3, 4.25}));
}

TEST_F(WideText, RowsThatAreSetAsideAreNamed) {
  EXPECT_THAT(read("s,a,b\nx,err,err\ny,2,\nz,3,4\nSum,5,4\n")->warnings(),
              ElementsAre(HasSubstr("line 2 is taken for units"), HasSubstr("\"Sum,5,4\"")));
  EXPECT_THAT(read("a,b\n1,2\n,\n,\n")->warnings(), ElementsAre(HasSubstr("bare separators")));
  EXPECT_THAT(read("A title\n\na,b\n1,2\n")->warnings(), ElementsAre());
}

TEST_F(WideText, TheHeaderCanBeSettled) {
  EXPECT_THAT(numbers_of(*read("5,7\n1,2\n3,\n", {.header = true})), AreNumbers({1, 2, 3, kGap}));
  EXPECT_EQ(read("0,1\n1.5,2.5\n3.5,\n")->observations().shape()[0], 2);
  EXPECT_EQ(read("0,1\n1.5,2.5\n3.5,\n", {.header = false})->observations().shape()[0], 3);
}

TEST_F(WideText, FillsLookLikeTheirColumn) {
  EXPECT_EQ(filled(*read("a;b\n100,25;\n;300\n900,50;900\n"), 1000.0 / 3),
            "a;b\n100,25;333\n333,33;300\n900,50;900\n");
  EXPECT_EQ(filled(*read("a,b\n\"1,5\",NA\nNA, 2\n\"4,5\", 6\n"), 2.25),
            "a,b\n\"1,5\",\"2,25\"\n\"2,25\", 2\n\"4,5\", 6\n");
  EXPECT_EQ(filled(*read("a,b\n$1.00,5%\n,\n$9.00,9%\n"), -2),
            "a,b\n$1.00,5%\n-$2.00,-2%\n$9.00,9%\n");
  EXPECT_EQ(filled(*read("a\n1.5e-20\nNA\n4.5e-20\n"), 1e-19 / 3),
            "a\n1.5e-20\n3.33e-20\n4.5e-20\n");
  EXPECT_EQ(filled(*read("a\n0.30000000000000004\nNA\n2.7\n"), 4.0 / 3),
            "a\n0.30000000000000004\n1.3333333\n2.7\n");
  EXPECT_EQ(filled(*read("a\n-5\nNA\n5\n"), -1e-9), "a\n-5\n0\n5\n");
}

TEST_F(WideText, BadInputIsNamedWithItsPlace) {
  EXPECT_THAT(refusal("a,b\n1,2\n3,oops\n5,6\n"),
              HasSubstr("line 3, column \"b\": \"oops\" is not a number"));
  EXPECT_THAT(refusal("s,b\nx,oops\ny,2\nz,6\n"), HasSubstr("line 2, column \"b\""));
  EXPECT_THAT(refusal("oops,2.5,7.5\n1,2,3\n4,5,6\n"), HasSubstr("line 1, column 1"));
  EXPECT_THAT(refusal("a,b\n1,2\n3,inf\n"), HasSubstr("infinite"));
  EXPECT_THAT(refusal("a,b,c\n1,2,3\n4,5\n6,7,8\n"), HasSubstr("line 3: the row is too short"));
  EXPECT_THAT(refusal("a,b,c\n1,2,3\n6,7,8\n4,5"), HasSubstr("line 4: the row is too short"));
  EXPECT_THAT(refusal("a,b\n1,2\n3,4,5\n6,7\n"), HasSubstr("line 3: the row is too long"));
  EXPECT_THAT(refusal("a,b\n1,2\n\"3,4\n5,6\n"), HasSubstr("line 3: a quote is opened"));
  EXPECT_THAT(refusal("a;b\n1,5;2\n2.5;4\n3,5;1\n"), HasSubstr("decimal comma"));
  EXPECT_THAT(refusal("a,b\n5%,1\n0.05,2\n"), HasSubstr("unit"));
  EXPECT_THAT(refusal("a,b\n1,-2\n", {.non_negative_for = "nmf"}),
              HasSubstr("-2 is negative, and nmf"));
  EXPECT_THAT(refusal("a,b\nx,y\n"), HasSubstr("no column holds numbers"));
  EXPECT_THAT(refusal(""), HasSubstr("empty"));
}

TEST_F(WideText, AnOpenDecimalMarkIsAskedFor) {
  const char* text = "a\tb\n1,234\t5\n987\t\n";
  EXPECT_THAT(refusal(text), HasSubstr("--decimal"));
  EXPECT_EQ(numbers_of(*read(text, {.decimal = '.'}))[0], 1234);
  EXPECT_EQ(numbers_of(*read(text, {.decimal = ','}))[0], 1.234);
}

TEST_F(WideText, RareCellsPastTheSampleAreStillUnderstood) {
  std::string text = "a;b;note\n";
  for (int row = 0; row < 30'000; ++row) text += row == 29'990 ? "2,5;1;checked\n" : "7;1;\n";
  const auto table = read(text);
  EXPECT_THAT(table->observations().shape(), ElementsAre(30'000, 2));
  EXPECT_EQ(numbers_of(*table)[2 * 29'990], 2.5);
}

TEST(ShortNumbers, AgreeWithTheGeneralParser) {
  std::mt19937 random(1);
  int taken = 0;
  for (int k = 0; k < 200'000; ++k) {
    std::string text(18, ' ');
    for (char& letter : text) letter = "01234567890123456789..,,-/:e\xFF"[random() % 29];
    const std::string_view field = std::string_view(text).substr(8 + random() % 10);
    const char mark = k % 2 == 0 ? '.' : ',';
    double quick = 0;
    double plain = 0;
    if (!table::parse_short(field, mark, quick)) continue;
    ++taken;
    ASSERT_TRUE(table::parse_plain(field, mark, plain)) << field;
    ASSERT_EQ(std::bit_cast<std::uint64_t>(quick), std::bit_cast<std::uint64_t>(plain)) << field;
  }
  EXPECT_GT(taken, 50'000);
}

TEST_F(WideText, ThreadsReadWhatOneThreadDoes) {
  const ThreadScope threads(2);
  const std::string filler(1000, 'x');
  for (const std::string& label : {filler, "\"a\n" + filler + ",0\n" + filler + "\""}) {
    std::string text = "label,a\n";
    std::vector<double> expected;
    while (text.size() < 5'000'000) {
      text +=
          label + "," + std::to_string(expected.size()) + (expected.size() == 7 ? "\n\n" : "\n");
      expected.push_back(static_cast<double>(expected.size()));
    }
    EXPECT_EQ(numbers_of(*read(text)), expected);
  }
}

TEST_F(WideText, OptionsChooseColumnsAndMissingCodes) {
  const char* text = "a,b,c\n1,-999.0,ERR\n4,5,6\n7,8,9\n";
  EXPECT_THAT(numbers_of(*read(text, {.missing = {"-999", "ERR"}, .skip_columns = {"A"}})),
              AreNumbers({kGap, kGap, 5, 6, 8, 9}));
  EXPECT_EQ(filled(*read(text, {.missing = {"-999"}, .columns = {"2"}}), 6),
            "a,b,c\n1,6,ERR\n4,5,6\n7,8,9\n");
  EXPECT_THAT(refusal(text, {.columns = {"d"}}), HasSubstr("one of \"a\", \"b\", \"c\""));
  EXPECT_THAT(numbers_of(*read("a,b\n1,2\n3,4\n", {.mask = file("0,1\n0,0\n")})),
              AreNumbers({1, kGap, 3, 4}));
}

TEST_F(WideText, OtherEncodingsAreNamedAndKept) {
  const char* text =
      "site,\xB0"
      "C\nS\xFC"
      "d,1\nOst,\nWest,300\n";
  EXPECT_THAT(refusal(text), HasSubstr("--encoding"));
  const auto table = read(text, {.encoding = "windows-1252"});
  EXPECT_EQ(table->observations().axes()[0].labels[0], "Süd");
  EXPECT_EQ(filled(*table, 2),
            "site,\xB0"
            "C\nS\xFC"
            "d,1\nOst,2\nWest,300\n");
  EXPECT_THAT(refusal(text, {.encoding = "klingon"}), HasSubstr("unknown"));
}

TEST_F(WideText, ASignWithinTheCellsIsNoSeparator) {
  for (const std::string answers : {"1;2;4;5;7", "a||b", "\"one;\ntwo; three\""}) {
    const auto table = read(table_of("name,answers,x", 12, [&](std::size_t row) {
      return fmt::format("n{},{},{}.5", row, answers, row);
    }));
    EXPECT_THAT(column_in(*table, 0, 2), ElementsAre(0.5, 1.5)) << answers;
  }
}

TEST_F(WideText, AnotherSeparatorKeepsTextColumns) {
  EXPECT_EQ(filled(*read("site;a\n\"x;1\";1.000,5\n=1+1;\nz;3\n"), 2.5, ".tsv"),
            "site\ta\nx;1\t1000.5\n'=1+1\t2.5\nz\t3\n");
}

}  // namespace
}  // namespace tenfill
