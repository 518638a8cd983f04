// Exposure fusion: Mertens, Kautz and Van Reeth, Pacific Graphics 2007, as OpenCV implements it.

#include <bracket.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/photo.hpp>

namespace {

using namespace bracket;

/// It shares the memory of a dense tensor of RGB bytes.
cv::Mat as_image(const Tensor& pixels) {
    return {static_cast<int>(pixels.size(0)), static_cast<int>(pixels.size(1)), CV_8UC3, pixels.data_ptr()};
}

class Fusion final : public CapturePolicy {
public:
    explicit Fusion(Parameters& parameters)
        : settings_(parameters),
          spacing_stops_(parameters.number("spacing", 2, {.low = 0, .high = 20},
                                           "Stops from the middle shot of the bracket to each of the others")) {}

    void prepare(Setup& setup) override { setup.exposures(); }

    Frames capture(Episode& episode) const override {
        // The bracket is centred by the histogram: around auto-exposure it would inherit the meter's mistake.
        ExposureSearch search(episode, settings_);
        Frames frames{search.first()};
        for (const double offset_stops : {-spacing_stops_, spacing_stops_}) {
            if (const auto frame = search.take(offset_stops)) frames.push_back(*frame);
        }
        return frames.size() == 1 ? frames : Frames{episode.compose(fuse(episode, frames))};
    }

private:
    static Tensor fuse(Episode& episode, const Frames& frames) {
        const auto middle = episode.pixels(frames.front()).contiguous();
        // Recorded captures of one scene may be cropped to slightly different sizes.
        std::vector<cv::Mat> images;
        for (const auto& frame : frames)
            cv::resize(as_image(episode.pixels(frame).contiguous()), images.emplace_back(), as_image(middle).size());
        // The weights are a product, so a monochrome camera's lack of saturation would zero them all.
        const bool has_colour = !middle.amax(2).equal(middle.amin(2));
        cv::Mat fused;
        cv::createMergeMertens(1, has_colour ? 1 : 0, 1)->process(images, fused);
        auto pixels = middle.clone();
        fused.convertTo(as_image(pixels), CV_8U, 255);
        return pixels;
    }

    ExposureSearch::Settings settings_;
    double spacing_stops_;
};

}  // namespace

BRACKET_PLUGIN("fusion", "Shoots a bracket of three around the best exposure, and fuses them into one frame", Fusion)
