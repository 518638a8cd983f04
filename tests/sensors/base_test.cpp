#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <hwy/targets.h>

#include <map>
#include <numeric>
#include <set>

#include "sensors/pixel/read_row.hpp"
#include "tests/support/support.hpp"

namespace bracket::test {
namespace {

constexpr int draws = 1'000'000;
constexpr double level = 0.0004;  // For each of 25 tests, so 0.01 for all.
constexpr int row_px = 1001;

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

/// Gives the pixels of one row after another, at one DN for each electron.
auto pixels(RowReading row) {
    row.full_well_e = row.white_dn = 65535;
    row.dn_per_e = 1;
    return [row, values = std::vector<std::uint16_t>(row_px), count = 0]() mutable {
        if (count % row_px == 0) {
            row.noise = Random(1).at(count / row_px);
            row.pattern = Random(2).at(count / row_px);
            read_row(row, std::vector<float>(row_px).data(), values.data(), row_px);
        }
        return values[count++ % row_px];
    };
}

}  // namespace

TEST_CASE("Shot noise passes a chi-square test on both sides of the change of algorithm, with every instruction set") {
    for (const auto target : {HWY_AVX3, HWY_AVX2, HWY_SSE2}) {
        hwy::SetSupportedTargetsForTest(0);
        if ((hwy::SupportedTargets() & target) == 0) continue;
        hwy::SetSupportedTargetsForTest(target);
        for (const float mean : {0.1F, 1.F, 10.F, poisson_switch_e - 0.01F, poisson_switch_e, 100.F, 1e4F}) {
            CAPTURE(hwy::TargetName(target), mean);
            CHECK(p_value(pixels({.dark_e = mean}), [&](int count) { return cdf(boost::math::poisson(mean), count); }) >
                  level);
        }
    }
    hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("The chi-square test rejects a rounded normal that poses as Poisson") {
    CHECK(p_value(pixels({.read_noise_dn = 4, .offset_dn = 16}),
                  [](int count) { return cdf(boost::math::poisson(16), count); }) < 1e-9);
}

TEST_CASE("Normal values, and the first draws of neighbouring streams, have the right distribution") {
    const auto rounded_normal = [](int value) { return cdf(boost::math::normal(100, 10), value + 0.5); };
    CHECK(p_value(pixels({.read_noise_dn = 10, .offset_dn = 100}), rounded_normal) > level);
    CHECK(p_value(pixels({.dsnu_dn = 10, .offset_dn = 100}), rounded_normal) > level);
    Random random(2);
    CHECK(p_value([&] { return 100.5 + (10 * random.normal()); }, rounded_normal) > level);
    int stream = 0;
    CHECK(p_value([&] { return Random(3).at(stream++).below(100); }, [](int value) { return (value + 1) / 100.0; }) >
          level);
}

TEST_CASE("The noise of a pixel is independent of its neighbours") {
    auto next = pixels({.read_noise_dn = 100, .offset_dn = 1000});
    std::vector<double> noise(draws);
    for (auto& value : noise) value = (next() - 1000) / 100.0;
    for (const int lag : {1, 2, 3, 4, 8, 16, 64, row_px - 1, row_px, row_px + 1}) {
        CAPTURE(lag);
        const double correlation =
            std::inner_product(noise.begin() + lag, noise.end(), noise.begin(), 0.0) / (draws - lag);
        CHECK_THAT(correlation, WithinAbs(0, 4 / std::sqrt(draws)));
    }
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
    CHECK_THAT(unknown_name("class", "monarch", {"conch", "monarch butterfly"}),
               ContainsSubstring("mean 'monarch butterfly'"));
    CHECK(unknown_name("light", "l1", {"sun"}) == "unknown light 'l1'. (known: sun)");
}

}  // namespace bracket::test
