#include "core/report/figure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "core/report/text.hpp"

namespace bracket {
namespace {

std::string tooltip(std::string_view tip) { return tip.empty() ? "" : "<title>" + escape_xml(tip) + "</title>"; }

std::vector<std::string> wrapped(const std::string& text, std::size_t length) {
    std::vector<std::string> lines;
    for (std::string_view rest = text; !rest.empty();) {
        auto end = rest.size() <= length ? rest.size() : rest.rfind(' ', length);
        if (end == std::string_view::npos) end = std::min(rest.find(' '), rest.size());
        lines.push_back(shortened(rest.substr(0, end), length));
        rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    return lines;
}

}  // namespace

double Figure::width_of(std::string_view text) { return letter_px * static_cast<double>(length_of(text)); }

void Figure::text(double x, double y, std::string_view words, std::string_view anchor, std::string_view colour,
                  std::string_view attributes) {
    marks_ += std::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}' fill='{}' {}>{}</text>\n", x, y + 4, anchor,
                          colour, attributes, escape_xml(words));
}

void Figure::line(double x1, double y1, double x2, double y2, std::string_view colour, double width) {
    marks_ += std::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='{}' stroke-width='{}'/>\n", x1, y1, x2, y2,
                          colour, width);
}

void Figure::box(double x, double y, double width, double height, std::string_view colour, std::string_view tip) {
    marks_ += std::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' fill='{}'>{}</rect>\n", x, y,
                          width, height, colour, tooltip(tip));
}

void Figure::dot(double x, double y, std::string_view colour, bool is_filled, std::string_view tip) {
    marks_ +=
        std::format("<circle cx='{:.1f}' cy='{:.1f}' r='4' fill='{}' stroke='{}' stroke-width='1.5'>{}</circle>\n", x,
                    y, is_filled ? colour : "white", colour, tooltip(tip));
}

std::string Figure::svg(double width, double height) const {
    constexpr double margin = 12;
    constexpr double title_px = 40;
    width = std::max({width, 1.25 * width_of(title_), 420.0});
    double bottom = title_px + height + 6;
    std::string caption;
    for (const auto& paragraph : captions_) {
        for (const auto& words : wrapped(paragraph, static_cast<std::size_t>(width / 6))) {
            bottom += 15;
            caption += std::format("<text x='{}' y='{:.0f}'>{}</text>\n", margin, bottom, escape_xml(words));
        }
    }
    return std::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{0:.0f}' height='{1:.0f}' viewBox='0 0 {0:.0f} {1:.0f}' "
        "font-family='Helvetica, Arial, sans-serif' font-size='12' role='img' aria-label='{2}'>\n"
        "<rect width='100%' height='100%' fill='white'/>\n"
        "<text x='{3}' y='24' font-size='14' font-weight='bold' fill='{4}'>{2}</text>\n"
        "<g transform='translate({3} {5})'>\n{6}</g>\n<g font-size='11' fill='{7}'>\n{8}</g>\n</svg>\n",
        width + (2 * margin), bottom + margin, escape_xml(title_), margin, ink, title_px, marks_, faint, caption);
}

Axis Axis::linear(double low, double high, double from_px, double to_px) {
    if (high - low < 1e-9) high = low + 1;
    double step = std::pow(10, std::floor(std::log10((high - low) / 7)));
    for (const double factor : {2.0, 2.5, 2.0}) step *= (high - low) / step > 7 ? factor : 1;
    Axis axis(from_px, to_px);
    const auto first = std::llround(std::floor((low / step) + 1e-9));
    const auto last = std::max(std::llround(std::ceil((high / step) - 1e-9)), first + 1);
    for (auto tick = first; tick <= last; ++tick) axis.ticks_.push_back(static_cast<double>(tick) * step);
    return axis;
}

Axis Axis::for_times(double low, double high, double from_px, double to_px) {
    if (low <= 0 || high < 20 * low) return linear(0, high, from_px, to_px);
    Axis axis(from_px, to_px);
    axis.is_logarithmic_ = true;
    const auto factors = high > 1e4 * low ? std::vector{1.0} : std::vector{1.0, 3.0};
    for (auto power = std::llround(std::floor(std::log10(low))); axis.ticks_.empty() || axis.ticks_.back() < high;
         ++power) {
        for (const double factor : factors) {
            const double tick = factor * std::pow(10, power);
            if (tick <= low) axis.ticks_.clear();
            if (axis.ticks_.empty() || axis.ticks_.back() < high) axis.ticks_.push_back(tick);
        }
    }
    return axis;
}

double Axis::operator()(double value) const {
    const auto scaled = [&](double plain) { return is_logarithmic_ ? std::log(plain) : plain; };
    const double low = scaled(ticks_.front());
    return std::lerp(from_px_, to_px_, (scaled(value) - low) / (scaled(ticks_.back()) - low));
}

std::string_view series_colour(std::size_t index) {
    constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                 "#e69f00", "#56b4e9", "#000000", "#882255"};
    return colours.at(index % colours.size());
}

}  // namespace bracket
