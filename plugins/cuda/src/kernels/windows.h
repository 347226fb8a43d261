// What the attributes of convolution and pooling have in common.
#pragma once

#include "base/context.h"
#include "scalar/axes.h"

namespace tfcore::gpu {

// The lists have an entry for each axis of an image, in the op's own order.
class Windows {
 public:
  explicit Windows(Attrs attrs) : padding_(attrs.String("padding")) {
    const std::string format = attrs.String("data_format");
    if (format != "NHWC" && format != "NCHW")
      Fail(TF_UNIMPLEMENTED, {"the format ", format, " is not supported"});
    channel_axis = format == "NCHW" ? 1 : 3;
    strides = List(attrs, "strides", 4, 1);
    if (attrs.Has("dilations")) dilations = List(attrs, "dilations", 4, 1);
    if (padding_ == "EXPLICIT") paddings = List(attrs, "explicit_paddings", 8, 0);
    for (const int64_t axis : {0, channel_axis}) {
      TFC_REQUIRE(paddings[2 * axis] == 0 && paddings[2 * axis + 1] == 0,
                  "explicit_paddings must be 0 for the batch and the channels, but is ", paddings);
    }
  }

  // The limit keeps the arithmetic on positions clear of overflow.
  static Dims List(Attrs attrs, const char* name, int count, int least) {
    Dims values = attrs.Ints(name);
    bool is_valid = RankOf(values) == count;
    for (const int64_t value : values) is_valid = is_valid && value >= least && value <= INT32_MAX;
    TFC_REQUIRE(is_valid, name, " must be ", count, " 32-bit integers of at least ", least,
                ", but is ", values);
    return values;
  }

  WindowAxis Along(int64_t axis, int64_t input, int64_t size) const {
    TFC_REQUIRE(input < int64_t{1} << 62 && size <= INT32_MAX, "axis ", axis, " is too long");
    WindowAxis window{
        size, strides[axis], dilations[axis], paddings[2 * axis], paddings[2 * axis + 1], input};
    window.Fit(padding_ == "SAME");
    TFC_REQUIRE(window.output >= 0, "the window spans ", window.Extent(), " positions along axis ",
                axis, ", but the padded input has only ", input + window.before + window.after);
    return window;
  }

  int channel_axis;
  Dims strides, dilations = {1, 1, 1, 1}, paddings = Dims(8);

 private:
  std::string padding_;
};

}  // namespace tfcore::gpu
