#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <map>
#include <set>

#include "sensors/base/random.hpp"
#include "tests/support/support.hpp"

namespace bracket::test {
namespace {

constexpr int draws = 1'000'000;
constexpr double level = 0.001;  // For each of about ten tests, so about 0.01 for all.

/// Pearson's test of whole numbers against a distribution function. Cells are pooled until they expect 20.
template <typename Draw, typename Distribution>
double p_value(Draw draw, Distribution up_to) {
    std::map<int, int> counts;
    for (int i = 0; i < draws; ++i) ++counts[static_cast<int>(std::floor(draw()))];
    double statistic = 0;
    int cells = 0;
    double covered = 0;
    int seen = 0;
    for (const auto& [value, count] : counts) {
        seen += count;
        const bool last = value == counts.rbegin()->first;
        const double reached = last ? draws : draws * up_to(value);
        if (!last && (reached - covered < 20 || draws - reached < 20)) continue;
        statistic += std::pow(seen - (reached - covered), 2) / (reached - covered);
        ++cells;
        covered = reached;
        seen = 0;
    }
    return cdf(complement(boost::math::chi_squared(cells - 1), statistic));
}

}  // namespace

TEST_CASE("Poisson counts pass a chi-square test on both sides of the change of algorithm") {
    const float mean = GENERATE(0.1F, 1.F, 10.F, Random::poisson_switch - 0.01F, Random::poisson_switch, 100.F, 1e4F);
    CAPTURE(mean);
    Random random(1);
    CHECK(p_value([&] { return random.poisson(mean, random.normal_pair().first); },
                  [&](int count) { return cdf(boost::math::poisson(mean), count); }) > level);
}

TEST_CASE("The chi-square test rejects a rounded normal that poses as Poisson") {
    Random random(1);
    CHECK(p_value([&] { return std::max(0.F, 16.5F + (4 * random.normal_pair().first)); },
                  [](int count) { return cdf(boost::math::poisson(16), count); }) < 1e-9);
}

TEST_CASE("Normal values, and the first draws of neighbouring streams, have the right distribution") {
    Random random(2);
    CHECK(p_value([&] { return 10 * random.normal_pair().second; },
                  [](int tenths) { return cdf(boost::math::normal(), (tenths + 1) / 10.0); }) > level);
    int stream = 0;
    CHECK(p_value([&] { return Random(3).at(stream++).below(100); }, [](int value) { return (value + 1) / 100.0; }) >
          level);
}

TEST_CASE("A random stream depends on each part of its name, and on their order") {
    const std::set keys{Random(0).key(),
                        Random(1).key(),
                        Random(0).at(0).key(),
                        Random(0).at(1).key(),
                        Random(1).at(0).key(),
                        Random(0).at(0).at(1).key(),
                        Random(0).at(1).at(0).key(),
                        Random(0).at("a").at("b").key(),
                        Random(0).at("ab").key()};
    CHECK(keys.size() == 9);
}

TEST_CASE("Exposures are read as photographers type them") {
    for (const auto* text : {"1/50", "1/50s", " 1 / 50 s", "0.02", "20ms", "20 MS", "20000us", "20000µs"})
        CHECK(parse_shutter_s(text) == 0.02);
    CHECK(parse_shutter_s("0\"4") == 0.4);
    CHECK(parse_shutter_s("2\"") == 2);
    for (const auto* text : {"5.6", "f/5.6", "F5.6"}) CHECK(parse_f_number(text) == 5.6);
    CHECK(parse_iso("ISO 400") == 400);
    for (const auto* text : {"", "0", "-1/-60", "1/0", "nan", "inf", "0,5", "1/60/2", "fast"})
        CHECK_THROWS_AS(parse_shutter_s(text), InputError);
}

TEST_CASE("An unknown name is answered with the nearest one") {
    CHECK(edit_distance("kitten", "sitting") == 3);
    CHECK(edit_distance("lnes", "Lens") == 1);
    CHECK_THAT(unknown_name("plugin", "zer0", {"lens", "zero-shot", "zero"}),
               ContainsSubstring("did you mean 'zero'?"));
}

}  // namespace bracket::test
