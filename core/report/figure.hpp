#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bracket {

/// An SVG drawing that stands alone: it carries its own title, caption and styles. Lengths are pixels, and the origin
/// lies under the title.
class Figure {
public:
    static constexpr double letter_px = 6.6;  ///< a generous mean width, since no font is at hand to measure
    static constexpr std::string_view ink = "#1f2933";
    static constexpr std::string_view faint = "#616e7c";
    static constexpr std::string_view rule = "#e4e7eb";

    Figure(std::string title, std::string caption) : title_(std::move(title)), captions_{std::move(caption)} {}

    static double width_of(std::string_view text);

    /// `y` is the middle of the line, and `anchor` is start, middle or end.
    void text(double x, double y, std::string_view words, std::string_view anchor = "middle",
              std::string_view colour = ink, std::string_view attributes = "");
    void line(double x1, double y1, double x2, double y2, std::string_view colour, double width = 1);
    void box(double x, double y, double width, double height, std::string_view colour, std::string_view tip = "");
    void dot(double x, double y, std::string_view colour, bool is_filled, std::string_view tip = "");
    void note(std::string words) { captions_.push_back(std::move(words)); }

    [[nodiscard]] std::string svg(double width, double height) const;

private:
    std::string title_;
    std::vector<std::string> captions_;
    std::string marks_;
};

/// Maps values to pixels, over a range that is widened to round numbers.
class Axis {
public:
    static Axis linear(double low, double high, double from_px, double to_px);
    /// Logarithmic if the values are positive and far apart, and otherwise linear from zero.
    static Axis for_times(double low, double high, double from_px, double to_px);

    [[nodiscard]] double operator()(double value) const;
    [[nodiscard]] const std::vector<double>& ticks() const { return ticks_; }
    [[nodiscard]] bool is_logarithmic() const { return is_logarithmic_; }

private:
    Axis(double from_px, double to_px) : from_px_(from_px), to_px_(to_px) {}

    double from_px_;
    double to_px_;
    bool is_logarithmic_ = false;
    std::vector<double> ticks_;
};

/// Okabe and Ito's colours and Tol's wine, which colour-blind readers can tell apart. They repeat after eight.
std::string_view series_colour(std::size_t index);

}  // namespace bracket
